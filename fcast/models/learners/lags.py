"""Which earlier periods a learner reads."""

import numpy as np

from fcast.errors import ModelError
from fcast.models.seasonality import count_present
from fcast.panel import Floats, Ints
from fcast.spec.models.learners import LearnerOptions

_LONG_SEASON = 60
_NEAR_LAGS = 14


def choose_lags(options: LearnerOptions, scores: Floats, season: int) -> Ints:
    """The lags that the options ask for, rising. `scores` are the series' z-scores."""
    if options.lags is None:
        lengths = count_present(scores)
        lags = _usual_lags(int(lengths.max()), season, options.most_correlated or 1)
        if options.most_correlated is None:
            return _affordable(lags, lengths, season, options.windows_per_lag)
    elif isinstance(options.lags, int):
        lags = np.arange(1, options.lags + 1)
    else:
        lags = np.unique(options.lags)
    if options.most_correlated is None:
        return lags
    if lags[-1] >= scores.shape[1]:
        raise ModelError(f"too short: {scores.shape[1]} periods cannot show lag {lags[-1]}")
    strengths = np.array([abs(_correlation(scores[:, lag:], scores[:, :-lag])) for lag in lags])
    return np.sort(lags[np.argsort(-strengths, kind="stable")[: options.most_correlated]])


def _usual_lags(longest: int, season: int, at_least: int) -> Ints:
    """A season and one more, which shows the change since last season; within half the history."""
    lags = np.arange(1, max(min(max(season + 1, 4), longest // 2), at_least) + 1)
    if season > _LONG_SEASON:
        return lags[(lags <= max(_NEAR_LAGS, at_least)) | (lags >= season - 1)]
    return lags


def _affordable(lags: Ints, lengths: Ints, season: int, windows_per_lag: int) -> Ints:
    """Drop lags until each has its windows: the furthest first, but the seasonal ones last."""
    kept = sorted(lags.tolist(), key=lambda lag: (lag not in (1, season, season + 1), lag))
    while kept[1:] and np.maximum(lengths - max(kept), 0).sum() < windows_per_lag * len(kept):
        kept.pop()
    return np.sort(kept)


def _correlation(later: Floats, earlier: Floats) -> float:
    """Pearson's r over the pairs that are present; 0 where it is undefined."""
    present = ~np.isnan(later + earlier)
    later, earlier = later[present], earlier[present]
    if len(later) < 3 or not np.ptp(later) or not np.ptp(earlier):
        return 0.0
    return float(np.corrcoef(later, earlier)[0, 1])
