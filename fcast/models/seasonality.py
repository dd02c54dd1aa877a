"""Classical seasonal decomposition of every series of a panel at once. Gaps are passed over."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fcast.errors import ModelError
from fcast.models.gaps import carry_forward, row_means
from fcast.panel import Bools, Floats, Ints

_NORMAL_95TH_PERCENTILE = 1.6448536269514722
_PASSES_OVER_GAPS = 3


@dataclass(frozen=True)
class Placing:
    """Where each series has its first value, and its mean absolute value.

    Kernels get series divided by that scale, so that the unit of measure changes nothing.
    """

    firsts: Ints
    scales: Floats

    @classmethod
    def of(cls, values: Floats) -> Self:
        sizes = row_means(np.abs(values))
        return cls(np.isnan(values).argmin(axis=1), np.where(sizes > 0, sizes, 1.0))

    def scaled(self, values: Floats) -> Floats:
        """Rounded to 33 bits, as a search could magnify the last, which depend on the unit."""
        ratios = np.divide(values, self.scales[:, None], order="C")
        shifted = ratios * (2**20 + 1)
        rounded: Floats = shifted - (shifted - ratios)
        return rounded


def require_season(kind: str, season: int) -> None:
    """Refuse a kind of season that was asked for by name, where the data has no season."""
    if season == 1 and kind not in ("auto", "none"):
        raise ModelError(
            f"`seasonal: {kind}` needs a season, and this data has none: "
            "set the dataset's `season`, or remove the option"
        )


def count_present(values: Floats) -> Ints:
    counts: Ints = np.count_nonzero(~np.isnan(values), axis=1)
    return counts


def completed(y: Floats, season: int) -> Floats:
    """One series from its first value on. A gap takes the last cycle's value, or else the last."""
    return carry_forward(carry_forward(y[np.isnan(y).argmin() :], season))


def straight_lines(values: Floats) -> tuple[Floats, Floats]:
    """Each series' least-squares line: its value one period before column 0, and its slope."""
    times = np.where(np.isnan(values), np.nan, np.arange(1.0, values.shape[1] + 1))
    middle = row_means(times)
    times -= middle[:, None]
    slopes = row_means(times * values) / np.maximum(row_means(times * times), 1e-9)
    return row_means(values) - slopes * middle, slopes


def is_seasonal(values: Floats, season: int) -> Bools:
    """Whether the autocorrelation at the season's lag is significant at 10%, given two cycles."""
    counts = count_present(values)
    if season < 2 or values.shape[1] < 2 * season:
        return np.zeros(len(values), np.bool_)
    centred = np.nan_to_num(values - row_means(values)[:, None])
    products = _lagged_products(centred, season)
    # A gap takes away more pairs than values, which would pass for a weaker correlation.
    gappy = _has_gaps(values)
    pairs = _lagged_products(1.0 - np.isnan(values[gappy]), season)
    products[:, gappy] *= (counts[gappy] - np.arange(season + 1)[:, None]) / np.maximum(pairs, 1)
    # The floor keeps the rounding errors of a constant series from passing as a season.
    correlations = products[1:] / np.maximum(products[0], 1e-20)
    variances = (1 + 2 * np.sum(correlations[:-1] ** 2, axis=0)) / np.maximum(counts, 1)
    significant: Bools = np.abs(correlations[-1]) > _NORMAL_95TH_PERCENTILE * np.sqrt(variances)
    return significant & (counts >= 2 * season)


def seasonal_indices(values: Floats, season: int, multiplicative: bool) -> Floats:
    """Each phase's mean departure from a centred moving average. Column 0 has phase 0."""
    indices = _indices_about(_centred_average(values, season), values, season, multiplicative)
    # Beside a gap the average spans part of a cycle, so it is taken again without the season.
    gappy = _has_gaps(values)
    for _ in range(_PASSES_OVER_GAPS if gappy.any() else 0):
        some, pattern = values[gappy], repeated(indices[gappy], values.shape[1])
        trend = _centred_average(_departures(some, pattern, multiplicative), season)
        indices[gappy] = _indices_about(trend, some, season, multiplicative)
    return indices


def repeated(indices: Floats, stop: int) -> Floats:
    """The index of each column before `stop`."""
    return indices[:, np.arange(stop) % indices.shape[1]]


def _has_gaps(values: Floats) -> Bools:
    """Whether a value is missing after each series' first."""
    gappy: Bools = count_present(values) < values.shape[1] - np.isnan(values).argmin(axis=1)
    return gappy


def _departures(values: Floats, base: Floats, multiplicative: bool) -> Floats:
    return values / np.where(base > 0, base, np.nan) if multiplicative else values - base


def _indices_about(trend: Floats, values: Floats, season: int, multiplicative: bool) -> Floats:
    departures = _departures(values, trend, multiplicative)
    padded = np.pad(departures, ((0, 0), (0, -values.shape[1] % season)), constant_values=np.nan)
    cycles = padded.reshape(len(values), padded.shape[1] // season, season)
    indices = np.nan_to_num(row_means(cycles), nan=float(multiplicative))
    means = indices.mean(axis=1, keepdims=True)
    centred: Floats = indices / np.where(means > 0, means, 1) if multiplicative else indices - means
    return centred


def _lagged_products(values: Floats, season: int) -> Floats:
    """By lag, from 0 to the season, and series."""
    length = values.shape[1]
    lags = range(season + 1)
    return np.array([np.einsum("st,st->s", values[:, k:], values[:, : length - k]) for k in lags])


def _centred_average(values: Floats, season: int) -> Floats:
    """Over one cycle of the values present; NaN within half a cycle of a series' ends."""
    present, half, length = ~np.isnan(values), season // 2, values.shape[1]
    running = np.zeros((2, len(values), length + 1))
    np.cumsum([np.nan_to_num(values), present], axis=2, out=running[:, :, 1:])
    cycles = running[:, :, season:] - running[:, :, :-season]
    totals, counts = cycles if season % 2 else cycles[:, :, 1:] + cycles[:, :, :-1]
    trend = np.full(values.shape, np.nan)
    trend[:, half : length - half] = totals / np.where(counts > 0, counts, np.nan)
    columns = np.arange(length)
    firsts, stops = present.argmax(axis=1), length - present[:, ::-1].argmax(axis=1)
    inside = (columns >= firsts[:, None] + half) & (columns < stops[:, None] - half)
    return np.where(inside, trend, np.nan)
