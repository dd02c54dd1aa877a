"""`ses`, `holt_winters` and `ets` by statsmodels. It needs complete series, so gaps are filled."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.tsa.exponential_smoothing.ets import ETSModel
from statsmodels.tsa.holtwinters import ExponentialSmoothing

from fcast.errors import ModelError
from fcast.models.protocol import Setup, normal_forecast
from fcast.models.seasonality import completed
from fcast.models.smoothing import ets_forms
from fcast.models.smoothing.ets_forms import Form
from fcast.outcome import Finding
from fcast.panel import Floats, Forecast, Future, Panel
from fcast.spec.models.smoothing import EtsOptions, HoltWintersOptions, SesOptions

_WORDS = {"N": None, "A": "add", "Ad": "add", "M": "mul"}
_WEIGHTS = ("smoothing_level", "smoothing_trend", "smoothing_seasonal", "damping_trend")
_STATES = ("initial_level", "initial_trend", "initial_seasonal")


@dataclass(frozen=True)
class FittedHoltWinters:
    form: Form
    weights: dict[str, float]
    states: dict[str, Any]

    def forecast(self, history: Panel, future: Future) -> Forecast:
        with warnings.catch_warnings(action="ignore"):
            return Forecast(self._smooth(history).forecast(future.steps)[None])

    def one_step(self, history: Panel) -> Floats:
        with warnings.catch_warnings(action="ignore"):
            return _right_aligned(self._smooth(history).fittedvalues, history)

    def explain(self) -> list[Finding]:
        weights = [Finding("parameter", *weight) for weight in self.weights.items()]
        return [Finding("chosen", "form", str(self.form)), *weights]

    def _smooth(self, history: Panel) -> Any:
        model = ExponentialSmoothing(
            completed(history.y, history.season),
            initialization_method="known",
            **_parts(self.form, history.season),
            **self.states,
        )
        return model.fit(optimized=False, **self.weights)


class HoltWinters:
    def __init__(self, options: SesOptions | HoltWintersOptions) -> None:
        self.options = options
        alpha, beta, gamma, phi = (getattr(options, name, None) for name in ets_forms.WEIGHTS)
        # statsmodels weighs the departure from the old level, not the new.
        gamma = None if gamma is None or alpha is None else gamma * (1 - alpha)
        self.given = dict(zip(_WEIGHTS, (alpha, beta, gamma, phi), strict=True))

    def fit(self, history: Panel, setup: Setup) -> FittedHoltWinters:
        (form,) = _possible_forms(self.options, history)
        y = completed(history.y, history.season)
        with warnings.catch_warnings(action="ignore"):
            found = ExponentialSmoothing(y, **_parts(form, history.season)).fit(**self.given).params
        found["initial_seasonal"] = found["initial_seasons"]
        weights = {name: float(found[name]) for name in form.among(_WEIGHTS)}
        return FittedHoltWinters(form, weights, {name: found[name] for name in form.among(_STATES)})


@dataclass(frozen=True)
class FittedEts:
    """`members` holds each form with its share and its parameters."""

    members: list[tuple[Form, float, Floats]]
    setup: Setup

    def forecast(self, history: Panel, future: Future) -> Forecast:
        results = self._smooth(history)
        shares = np.array([share for _, share, _ in self.members])
        paths = np.array([result.forecast(future.steps) for result in results])
        points = shares @ paths
        if not self.setup.probabilities:
            return Forecast(points[None])
        own = np.array([self._variances(result, future.steps) for result in results])
        deviations = np.sqrt(shares @ (own + (paths - points) ** 2))
        return normal_forecast(points, deviations, self.setup.probabilities)

    def one_step(self, history: Panel) -> Floats:
        shares = np.array([share for _, share, _ in self.members])
        fitted = np.array([result.fittedvalues for result in self._smooth(history)])
        return _right_aligned(shares @ fitted, history)

    def explain(self) -> list[Finding]:
        return [form.finding(share) for form, share, _ in self.members]

    def _smooth(self, history: Panel) -> list[Any]:
        with warnings.catch_warnings(action="ignore"):
            return [_ets_model(form, history).smooth(found) for form, _, found in self.members]

    def _variances(self, result: Any, steps: int) -> Any:
        seeded = np.random.default_rng(self.setup.seed)
        return result.get_prediction(result.nobs, result.nobs + steps - 1, rng=seeded).var_pred_mean


class Ets:
    def __init__(self, options: EtsOptions) -> None:
        self.options = options

    def fit(self, history: Panel, setup: Setup) -> FittedEts:
        forms = _possible_forms(self.options, history)
        with warnings.catch_warnings(action="ignore"):
            results = [_ets_model(form, history).fit(disp=False) for form in forms]
            # A perfect fit has an infinite likelihood.
            likelihoods = np.minimum([result.llf for result in results], 1e12)
        sizes = np.array([form.n_parameters(history.season) for form in forms])
        scores = ets_forms.aicc(likelihoods, sizes, np.array(results[0].nobs))
        (shares,) = ets_forms.weights(scores[None], self.options.average).tolist()
        if not any(shares):
            raise ModelError(f"{forms[0]} has no stable fit")
        fits = zip(forms, shares, results, strict=True)
        return FittedEts([(f, share, np.asarray(r.params)) for f, share, r in fits if share], setup)


def _possible_forms(options: ets_forms.SmoothingOptions, history: Panel) -> list[Form]:
    forms = ets_forms.candidates(options, history.season)
    refusals = [form.refusal(history.y, history.season) for form in forms]
    if all(refusals):
        raise ModelError(refusals[0])
    return [form for form, refusal in zip(forms, refusals, strict=True) if not refusal]


def _parts(form: Form, season: int) -> dict[str, Any]:
    return {
        "trend": _WORDS[form.trend],
        "damped_trend": form.trend == "Ad",
        "seasonal": _WORDS[form.seasonal],
        "seasonal_periods": season if form.seasonal != "N" else None,
    }


def _ets_model(form: Form, history: Panel) -> Any:
    # Its prediction intervals need an index.
    y = pd.Series(completed(history.y, history.season))
    return ETSModel(y, error=_WORDS[form.error], **_parts(form, history.season))


def _right_aligned(fitted: Floats, history: Panel) -> Floats:
    return np.pad(fitted, (history.n_periods - len(fitted), 0), constant_values=np.nan)[None]
