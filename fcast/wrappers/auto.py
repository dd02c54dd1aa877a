"""`auto`: one committee of models for the dense series, and another for the sparse ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fcast.models.protocol import Setup, explained
from fcast.outcome import Finding
from fcast.panel import Floats, Forecast, Future, Ints, Panel
from fcast.spec.models.auto import AutoOptions
from fcast.spec.models.catalog import parse_model
from fcast.wrappers import auto_members
from fcast.wrappers.auto_committee import Committee, CommitteeFit
from fcast.wrappers.build import build


@dataclass(frozen=True)
class AutoFit:
    """`groups` holds each committee with the rows that it serves."""

    groups: Sequence[tuple[Ints, CommitteeFit]]
    n_quantiles: int

    def forecast(self, history: Panel, future: Future) -> Forecast:
        points = np.empty((history.n_series, future.steps))
        quantiles = np.empty((*points.shape, self.n_quantiles))
        for rows, committee in self.groups:
            points[rows], quantiles[rows] = committee.forecast(
                history.take(rows), future.take(rows)
            )
        forecast = Forecast(points, quantiles if self.n_quantiles else None)
        return explained(forecast, "too short: it has no value before the origin")

    def one_step(self, history: Panel) -> Floats:
        points = np.empty(history.values.shape)
        for rows, committee in self.groups:
            points[rows] = committee.one_step(history.take(rows))
        return points

    def explain(self) -> list[Finding]:
        return [finding for _, committee in self.groups for finding in committee.explain()]


class Auto:
    def __init__(self, options: AutoOptions) -> None:
        self.covariates = options.covariates
        # Which members serve depends on the data, but no fit should be timed importing one.
        for member in auto_members.EVERY_KIND:
            build(parse_model(member))

    def fit(self, history: Panel, setup: Setup) -> AutoFit:
        sparse = auto_members.is_sparse(history)
        groups = [
            (rows, self._committee(history.take(rows), setup, kind))
            for kind in (False, True)
            if len(rows := np.flatnonzero(sparse == kind))
        ]
        return AutoFit(groups, len(setup.probabilities))

    def _committee(self, history: Panel, setup: Setup, sparse: bool) -> CommitteeFit:
        members = auto_members.choose(history, setup.steps, sparse, self.covariates)
        models = {name: build(parse_model(member)) for name, member in members.items()}
        return Committee(models, squared=sparse).fit(history, setup)
