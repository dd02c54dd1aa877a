"""The parts of a structural model, and the state space system that they add up to.

Every deviation here is in units of the series' own standard deviation.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.linalg import block_diag

from fcast.kernels.bsts_gibbs import SLAB, Priors
from fcast.kernels.bsts_states import FIXED, System
from fcast.panel import Floats, Ints

REGRESSION = "regression"
Seasonal = Literal["dummy", "trigonometric", "none"]


@dataclass(frozen=True)
class Block:
    """Some states of a `component`. `shocks` names the variance behind each, or is None for it.

    `scales` gives each such name's prior scale, and `initial` the first states' prior deviations.
    """

    component: str
    transition: Floats
    loadings: Floats
    shocks: Sequence[str | None]
    scales: dict[str, float]
    initial: Sequence[float]


@dataclass(frozen=True)
class Structure:
    """Which parts a model has. `drifting` gives the columns whose coefficients wander.

    `periods` is the length of the training history, which sets how steep a first slope can be.
    """

    trend: Literal["linear", "level", "none"]
    seasonal: Seasonal
    season: int
    harmonics: int
    order: int
    drifting: dict[str, int]
    periods: int

    def blocks(self, x: Floats) -> list[Block]:
        """`x` holds the regressors, with a row for each period that the system is to span."""
        blocks = [_autoregression(self.order)] if self.order else []
        blocks.append(_trend(self.trend, self.periods))
        if self.seasonal == "dummy":
            blocks.append(_dummy_season(self.season))
        if self.seasonal == "trigonometric":
            blocks += [_wave(self.season, harmonic + 1) for harmonic in range(self.harmonics)]
        return blocks + [_drift(name, x[:, column]) for name, column in self.drifting.items()]

    def static(self, x: Floats) -> Floats:
        """The regressors whose coefficients do not drift."""
        return np.ascontiguousarray(np.delete(x, list(self.drifting.values()), axis=1))


def scales_of(blocks: Sequence[Block]) -> dict[str, float]:
    """The prior scale of each of the model's deviations, in the order of its variances."""
    return {"noise": 1.0} | {name: scale for b in blocks for name, scale in b.scales.items()}


def components_of(blocks: Sequence[Block]) -> tuple[list[str], Ints]:
    """The components' names, the regression last, and the one that each state adds to."""
    names = list(dict.fromkeys([*(block.component for block in blocks), REGRESSION]))
    return names, np.array([names.index(b.component) for b in blocks for _ in b.shocks])


def system_of(blocks: Sequence[Block], periods: int) -> System:
    transition = block_diag(*(block.transition for block in blocks))
    rows, columns = np.nonzero(transition)
    loadings = [np.broadcast_to(b.loadings, (periods, len(b.shocks))) for b in blocks]
    variances = list(scales_of(blocks))
    shocks = [shock for block in blocks for shock in block.shocks]
    return System(
        rows.astype(np.uint64),
        columns.astype(np.uint64),
        transition[rows, columns],
        np.ascontiguousarray(np.hstack(loadings)),
        np.array([FIXED if shock is None else variances.index(shock) for shock in shocks]),
        np.concatenate([block.initial for block in blocks]) ** 2,
    )


def priors_of(blocks: Sequence[Block], order: int, n_static: int, inclusion: float) -> Priors:
    """Every regressor is included with one probability; each further AR lag is less likely."""
    scales = np.array(list(scales_of(blocks).values()))
    n_drifting = sum(block.component == REGRESSION for block in blocks)
    variances = np.repeat([1.0, inclusion], [len(scales) - n_drifting, n_drifting])
    return Priors(scales, variances, 0.5 * 0.8 ** np.arange(order), np.full(n_static, inclusion))


def _lagged(component: str, top: Floats, scale: float, initial: float) -> Block:
    """A value and its lags: the next value is `top` times these, plus a shock."""
    size = len(top)
    transition = np.vstack([top, np.eye(size - 1, size)])
    shocks = [component, *[None] * (size - 1)]
    return Block(
        component, transition, np.eye(1, size), shocks, {component: scale}, [initial] * size
    )


def _autoregression(order: int) -> Block:
    """The ones keep places in the sparse transition for each draw's coefficients."""
    return _lagged("ar", np.ones(order), scale=0.5, initial=0.5)


def _dummy_season(season: int) -> Block:
    """The effects of a whole season sum to a shock."""
    return _lagged("season", -np.ones(season - 1), scale=0.1, initial=2.0)


def _trend(kind: str, periods: int) -> Block:
    if kind == "none":
        return Block("trend", np.eye(1), np.ones(1), [None], {}, [5.0])
    if kind == "level":
        return Block("trend", np.eye(1), np.ones(1), ["level"], {"level": 0.3}, [5.0])
    transition = np.array([[1.0, 1.0], [0.0, 1.0]])
    scales = {"level": 0.3, "slope": 0.01}
    return Block("trend", transition, np.eye(1, 2), list(scales), scales, [5.0, 5 / periods])


def _wave(season: int, harmonic: int) -> Block:
    """A point that turns `harmonic` times a season. At the fastest rate it only changes sign."""
    angle = 2 * np.pi * harmonic / season
    size = 1 if 2 * harmonic == season else 2
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    shocks, scales = ["season"] * size, {"season": 0.02}
    return Block("season", turn[:size, :size], np.eye(1, size), shocks, scales, [1.0] * size)


def _drift(name: str, regressor: Floats) -> Block:
    """A coefficient that is a random walk."""
    shock = f"drift of {name}"
    return Block(REGRESSION, np.eye(1), regressor[:, None], [shock], {shock: 0.03}, [SLAB])
