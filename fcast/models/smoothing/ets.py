"""The native `ets`, `holt_winters` and `ses`: one recursion, fitted to a whole panel."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fcast.kernels.ets import LEVEL
from fcast.models.protocol import Setup, normal_forecast
from fcast.models.seasonality import Placing
from fcast.models.smoothing import ets_forms
from fcast.models.smoothing.ets_forms import WEIGHTS, SmoothingOptions
from fcast.models.smoothing.ets_search import Estimates, Search
from fcast.outcome import Finding
from fcast.panel import Floats, Forecast, Future, Labels, Panel


@dataclass(frozen=True)
class FittedEts:
    ids: Labels
    placing: Placing
    members: Sequence[Estimates]
    failures: Mapping[int, str]
    probabilities: tuple[float, ...]

    def forecast(self, history: Panel, future: Future) -> Forecast:
        points, deviations = self._mix(
            history, future.steps, future.steps, bool(self.probabilities)
        )
        forecast = normal_forecast(points, deviations, self.probabilities)
        return replace(forecast, failures=self.failures)

    def one_step(self, history: Panel) -> Floats:
        return self._mix(history, 0, history.n_periods, spread=False)[0]

    def explain(self) -> list[Finding]:
        found = [finding for member in self.members for finding in self._findings(member)]
        return sorted(found, key=lambda finding: finding.series)

    def _mix(self, history: Panel, steps: int, columns: int, spread: bool) -> tuple[Floats, Floats]:
        """The mean and the standard deviation of the weighted mixture of the members."""
        values, scales = self.placing.scaled(history.values), self.placing.scales[:, None]
        paths = [
            m.project(values, self.placing.firsts, steps, columns, spread) for m in self.members
        ]
        mean, variance = np.zeros((2, len(values), columns))
        for member, (forecasts, _) in zip(self.members, paths, strict=True):
            mean[member.rows] += member.weight[:, None] * forecasts
        for member, (forecasts, own) in zip(self.members, paths, strict=True) if spread else ():
            apart = (forecasts - mean[member.rows]) ** 2
            variance[member.rows] += member.weight[:, None] * (own + apart)
        mean[list(self.failures)] = np.nan
        return mean * scales, np.sqrt(variance) * scales

    def _findings(self, member: Estimates) -> Iterator[Finding]:
        used = [(name, WEIGHTS.index(name)) for name in member.form.among(WEIGHTS)]
        ids, parameters = self.ids[member.rows].tolist(), member.parameters[:, :LEVEL].tolist()
        for series, share, values in zip(ids, member.weight.tolist(), parameters, strict=True):
            yield member.form.finding(share, series)
            if share == 1:
                yield from (Finding("parameter", name, values[at], series) for name, at in used)


class Ets:
    def __init__(self, options: SmoothingOptions) -> None:
        self.options = options

    def fit(self, history: Panel, setup: Setup) -> FittedEts:
        forms, season = ets_forms.candidates(self.options, history.season), history.season
        placing = Placing.of(history.values)
        given = [getattr(self.options, name, None) for name in WEIGHTS]
        restrained = getattr(self.options, "restrained", False)
        restrained = len(forms) > 1 if restrained is None else restrained
        search = Search(placing.scaled(history.values), placing.firsts, season, given, restrained)
        fits = [search.fit(form) for form in forms]
        scores = np.full((history.n_series, len(forms)), np.inf)
        for column, fit in enumerate(fits):
            size = np.array(fit.form.n_parameters(season))
            scores[fit.rows, column] = ets_forms.aicc(
                fit.log_likelihood, size, search.counts[fit.rows]
            )
        shares = ets_forms.weights(scores, getattr(self.options, "average", False))
        members = [
            replace(fit, weight=share[fit.rows]).take(share[fit.rows] > 0)
            for fit, share in zip(fits, shares.T, strict=True)
            if share.any()
        ]
        failures = {
            row: forms[0].refusal(history.values[row], season) or f"{forms[0]} has no stable fit"
            for row in np.flatnonzero(~shares.any(axis=1)).tolist()
        }
        return FittedEts(history.ids, placing, members, failures, setup.probabilities)
