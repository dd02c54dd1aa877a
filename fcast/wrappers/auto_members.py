"""The models that `auto` consults. They follow from the data's shape, and from nothing else."""

from typing import Any

import numpy as np

from fcast.panel import Bools, Panel

_Options = dict[str, Any]
Members = dict[str, _Options]
"""Options by name."""

_LONG_SEASON = 24
_FEWEST_VALUES_FOR_NETWORKS = 1000
_MOST_RECENT_LAGS = 200

_ETS: _Options = {"type": "ets", "damped": True, "average": True}
_THETA: _Options = {"type": "theta", "variant": "dynamic_optimised"}
_ARIMA: _Options = {"type": "auto_arima", "covariates": []}
_NETWORK: _Options = {
    "type": "mlp",
    "engine": "native",
    "scope": "global",
    "pad": True,
    "covariates": [],
    "static": [],
    "scale": "change",
    "loss": "absolute_error",
    "hidden_layer_sizes": [128, 128],
    "batch_size": 256,
    "learning_rate_init": 0.003,
    "max_iter": 20,
    "max_steps": 2000,
}
_WIDE_NETWORK = _NETWORK | {
    "hidden_layer_sizes": [256, 256],
    "learning_rate_init": 0.002,
    "max_steps": 4000,
}
_REGRESSION: _Options = {
    "type": "ar",
    "scope": "global",
    "pad": True,
    "static": [],
    "scale": "standard",
}
# Models of the mean, since the median of sparse demand is zero.
_FOR_SPARSE: Members = {
    "ses": {"type": "ses", "alpha": 0.15},
    "sba": {"type": "croston", "variant": "sba"},
    "tsb": {"type": "tsb"},
    "ets": {"type": "ets", "trend": "none", "average": True, "restrained": False},
}

EVERY_KIND = (_ETS, _THETA, _ARIMA | {"mstl": [2]}, _NETWORK, _REGRESSION, _FOR_SPARSE["tsb"])
"""Building these imports all that any member needs."""


def is_sparse(history: Panel) -> Bools:
    """Which series are demand with at least half zeros."""
    values = history.values
    mostly_zero: Bools = (values == 0).sum(axis=1) >= np.maximum((values > 0).sum(axis=1), 1)
    return mostly_zero & ~(values < 0).any(axis=1)


def choose(history: Panel, steps: int, sparse: bool, covariates: list[str] | None) -> Members:
    """The members for series that are all `sparse`, or all dense."""
    members = dict(_FOR_SPARSE) if sparse else _statistical(history)
    if not sparse and np.count_nonzero(~np.isnan(history.values)) >= _FEWEST_VALUES_FOR_NETWORKS:
        members |= _networks(history, steps)
    if covariates != [] and (history.known or history.past):
        members |= _with_covariates(history, covariates)
    return members


def _with_covariates(history: Panel, names: list[str] | None) -> Members:
    seasonal = history.season < _LONG_SEASON
    members = {"arima with covariates": _ARIMA | {"covariates": names, "seasonal": seasonal}}
    if history.n_series > 1:
        members["pooled regression"] = _REGRESSION | {"covariates": names}
    return members


def _statistical(history: Panel) -> Members:
    season, seasons = history.season, _seasons(history)
    if season < _LONG_SEASON:
        members: Members = {"ets": _ETS, "theta": _THETA, "arima": _ARIMA}
    else:
        members = {
            "ets": _ETS,
            "theta": _THETA,
            "mstl ets": _ETS | {"mstl": [season]},
            "seasonal naive": {"type": "seasonal_naive"},
        }
    if season >= _LONG_SEASON or len(seasons) > 1:
        members["mstl arima"] = _ARIMA | {"mstl": seasons}
    if len(seasons) > 1:
        members["two-season ets"] = _ETS | {"mstl": seasons}
    return members


def _networks(history: Panel, steps: int) -> Members:
    lowest = np.nanmin(history.values)
    logs = ["log"] if lowest > 0 else ["log1p"] if lowest == 0 else []
    if history.season >= _LONG_SEASON:
        wide = _WIDE_NETWORK | {"lags": _lags(history, steps, 4)}
        return {
            "change network": wide,
            "seasonal network": wide | {"transform": [*logs, "seasonal_diff"]},
        }
    by_level = {"scale": "level", "loss": "smape"} if logs else {"scale": "standard"}
    return {
        "level network": _NETWORK | by_level | {"lags": _lags(history, steps, 1)},
        "change network": _NETWORK | {"lags": _lags(history, steps, 4)},
        "log network": _NETWORK | {"lags": _lags(history, steps, 3), "transform": logs},
    }


def _seasons(history: Panel) -> list[int]:
    """The season and, given two cycles, the calendar's next: days make weeks, and weeks years."""
    season = history.season
    longer = 365 if season == 7 else 7 * season if season % 24 == 0 else None
    return [season, longer] if longer and history.n_periods >= 2 * longer else [season]


def _lags(history: Panel, steps: int, spans: int) -> list[int]:
    """The latest few horizons or seasons, and the steps ahead as they were a season before."""
    recent = min(spans * max(steps, history.season, 4), _MOST_RECENT_LAGS)
    earlier = [lag for s in _seasons(history) for lag in range(max(s - steps, 0) + 1, s + 1)]
    return sorted({*range(1, recent + 1), *earlier})
