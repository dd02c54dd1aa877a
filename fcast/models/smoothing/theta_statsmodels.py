"""`theta` as statsmodels estimates it.

Its results cannot be given newer data, so the estimates go into the native recursion, which
forecasts the same from them.
"""

import warnings

import numpy as np
from statsmodels.tsa.forecasting.theta import ThetaModel

from fcast.errors import ModelError
from fcast.models.protocol import Setup
from fcast.models.seasonality import Placing, completed, require_season
from fcast.models.smoothing import theta
from fcast.panel import Panel


class Theta(theta.Theta):
    def fit(self, history: Panel, setup: Setup) -> theta.FittedTheta:
        season = history.season
        require_season(self.seasonal, season)
        if refusals := self.refusals(history):
            raise ModelError(refusals[0])
        placing = Placing.of(history.values)
        y = completed(placing.scaled(history.values)[0], season)
        adjust = self.seasonal != "none" and 2 <= season <= len(y) // 2
        method = "auto" if self.seasonal == "none" else self.seasonal
        with warnings.catch_warnings(action="ignore"):
            found = ThetaModel(
                y, period=season, deseasonalize=adjust, use_test=method == "auto", method=method
            ).fit()
            cycle = found.forecast_components(season)["seasonal"].to_numpy()
        multiplicative = found.model.method.startswith("mul") and np.ptp(cycle) > 0
        indices = np.roll(cycle, history.n_periods) * (np.ptp(cycle) > 0)
        adjustment = theta.Adjustment(indices[None], np.array([multiplicative]))
        adjusted = adjustment.remove(placing.scaled(history.values))[0]
        slope, alpha = found.params
        # This intercept makes the drift start at 0, as it does in statsmodels.
        parameters = np.array([[alpha, adjusted[placing.firsts[0]], 0.5, -slope, slope]])
        variance = theta.error_variance(adjusted[None], placing, False, parameters)
        estimates = False, parameters, variance
        return theta.FittedTheta(
            history.ids, placing, adjustment, *estimates, {}, setup.probabilities
        )
