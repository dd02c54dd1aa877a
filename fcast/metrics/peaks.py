"""Whether a forecast turns when the series does.

These metrics read paths: at horizon 1 consecutive origins make one path, and otherwise each
origin has its own. A term stands at the last period that it reads, so that a window which stops
early holds nothing from beyond its end.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fcast.metrics.sample import Sample
from fcast.panel import Bools, Floats
from fcast.spec.metrics import MetricOptions

_LONGEST_SHIFT = 6


class _Paths:
    """A sample by path and period, with NaN where a period was not scored."""

    def __init__(self, sample: Sample) -> None:
        self._shape = sample.present.shape
        self._places = sample.periods[:, 0] - sample.periods[0, 0]
        self._joined = self._shape[2] == 1
        self.actual = self._lay_out(np.where(sample.present, sample.actual, np.nan))
        self.forecast = self._lay_out(np.where(sample.present, sample.forecast, np.nan))

    def as_term(self, values: NDArray[Any]) -> NDArray[Any]:
        """Values that end at the paths' last period, by series, origin and step."""
        term = np.zeros(self.actual.shape, values.dtype)
        term[:, term.shape[1] - values.shape[1] :] = values
        return (term[:, self._places] if self._joined else term).reshape(self._shape)

    def _lay_out(self, values: Floats) -> Floats:
        if not self._joined:
            return values.reshape(-1, self._shape[2])
        path = np.full((len(values), self._places[-1] + 1), np.nan)
        path[:, self._places] = values[..., 0]
        return path


def turns(paths: Floats) -> tuple[Bools, Bools]:
    """Which inner points lie strictly above both neighbours, and which strictly below."""
    before, middle, after = paths[..., :-2], paths[..., 1:-1], paths[..., 2:]
    return (middle > before) & (middle > after), (middle < before) & (middle < after)


def similarity_terms(sample: Sample, metric: MetricOptions) -> tuple[Bools, Bools]:
    """The actual peaks that the forecast has too, and all actual peaks."""
    paths = _Paths(sample)
    return _matched(paths, paths.actual, paths.forecast, metric.tolerance or 0)


def precision_terms(sample: Sample, metric: MetricOptions) -> tuple[Bools, Bools]:
    """The forecast's peaks that came true, and all of its peaks."""
    paths = _Paths(sample)
    return _matched(paths, paths.forecast, paths.actual, metric.tolerance or 0)


def _matched(paths: _Paths, own: Floats, other: Floats, tolerance: int) -> tuple[Bools, Bools]:
    (highs, lows), (other_highs, other_lows) = turns(own), turns(other)
    hits = (highs & _widened(other_highs, tolerance)) | (lows & _widened(other_lows, tolerance))
    return paths.as_term(hits), paths.as_term(highs | lows)


def _widened(marks: Bools, periods: int) -> Bools:
    near = marks.copy()
    for shift in range(1, min(periods, marks.shape[1]) + 1):
        near[:, shift:] |= marks[:, :-shift]
        near[:, :-shift] |= marks[:, shift:]
    return near


def lag_terms(sample: Sample, _: MetricOptions) -> Iterator[NDArray[Any]]:
    """Where each path moves; then, for shifts 0, 1, -1, 2..., the errors, squared too, and pairs.

    Shifts stay within a third of a path, and under a season, where they would repeat.
    """
    paths = _Paths(sample)
    for values in (paths.actual, paths.forecast):
        yield paths.as_term(np.abs(np.diff(values)) > 0)
    season = sample.training.season
    limit = min(_LONGEST_SHIFT, paths.actual.shape[1] // 3, season // 2 or _LONGEST_SHIFT)
    for shift in _shifts(2 * limit + 1):
        late, early = np.s_[:, abs(shift) :], np.s_[:, : -abs(shift) or None]
        ours, theirs = (late, early) if shift > 0 else (early, late)
        errors = paths.forecast[ours] - paths.actual[theirs]
        paired = ~np.isnan(errors)
        errors[~paired] = 0
        yield from map(paths.as_term, (errors, errors**2, paired))


def best_lag(actual_moves: Floats, forecast_moves: Floats, *by_shift: Floats) -> Floats:
    """The shift at which the errors vary least, so that a steady bias does not pass for a lag."""
    errors, squares, pairs = (np.array(by_shift[first::3]) for first in range(3))
    # A sliver of the bias is kept, to tell shifts apart along a straight line.
    mismatch = squares / pairs - (1 - 1e-6) * (errors / pairs) ** 2
    best = np.where(pairs >= 2, mismatch, np.inf).argmin(axis=0)
    defined = (actual_moves > 0) & (forecast_moves > 0) & (pairs[0] >= 3)
    return np.where(defined, np.array(_shifts(len(pairs)))[best], np.nan)


def _shifts(count: int) -> list[int]:
    return [(place + 1) // 2 * (1 if place % 2 else -1) for place in range(count)]
