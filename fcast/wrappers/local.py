"""Lifting a model of one series to a panel. One series' failure never touches another."""

import logging
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fcast.errors import ModelError
from fcast.models.protocol import Failed, Fitted, Model, Setup
from fcast.outcome import Curve, Finding
from fcast.panel import Floats, Forecast, Future, Labels, Panel

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LocalFit:
    ids: Labels
    fits: list[Fitted]
    delay: int

    def forecast(self, history: Panel, future: Future) -> Forecast:
        points = np.full((history.n_series, future.steps), np.nan)
        quantiles = None
        failures = {}
        for row, fitted in enumerate(self.fits):
            series, ahead = history.series(row, self.delay), future.take(slice(row, row + 1))
            try:
                forecast = fitted.forecast(series, ahead)
            except Exception as error:
                forecast = _failure(error).forecast(series, ahead)
            points[row] = forecast.points
            if forecast.quantiles is not None:
                if quantiles is None:
                    quantiles = np.full((*points.shape, forecast.quantiles.shape[-1]), np.nan)
                quantiles[row] = forecast.quantiles
            if forecast.failures:
                failures[row] = forecast.failures[0]
        return Forecast(points, quantiles, failures)

    def one_step(self, history: Panel) -> Floats:
        result = np.full(history.values.shape, np.nan)
        for row, fitted in enumerate(self.fits):
            series = history.series(row, self.delay)
            try:
                result[row, history.starts[row] :] = fitted.one_step(series)
            except Exception as error:
                _failure(error)
        return result

    def explain(self) -> Sequence[Finding | Curve]:
        return [
            replace(finding, series=series)
            for series, fitted in zip(self.ids.tolist(), self.fits, strict=True)
            for finding in fitted.explain()
        ]


@dataclass(frozen=True)
class Local:
    model: Model

    def fit(self, history: Panel, setup: Setup) -> LocalFit:
        observed = np.sum(~np.isnan(history.values), axis=1)
        fits: list[Fitted] = []
        for row, series in enumerate(history.ids.tolist()):
            # Seeded by id, so that neither sharding nor order changes a result.
            own = replace(setup, seed=zlib.crc32(series.encode(), setup.seed) >> 1)
            try:
                if not observed[row]:
                    raise ModelError("too short: it has no value before the origin")
                fits.append(self.model.fit(history.series(row, setup.delay), own))
            except Exception as error:
                fits.append(_failure(error))
        return LocalFit(history.ids, fits, setup.delay)


def _failure(error: Exception) -> Failed:
    """Libraries reject awkward series with all sorts of errors; each fails its series alone."""
    if isinstance(error, MemoryError | ImportError):
        raise error
    if isinstance(error, ModelError):
        return Failed(str(error))
    _log.error("A series failed.", exc_info=error)
    return Failed(f"{type(error).__name__}: {error}")
