"""The regression side of an ARIMA: its constant, covariates and Fourier terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Literal, Self

import numpy as np

from fcast.errors import ModelError
from fcast.models.protocol import Setup
from fcast.models.regressors import Regressors
from fcast.panel import Floats, Future, Panel
from fcast.spec.models.arima import ArimaFamily

Constant = Literal["mean", "drift"]


@dataclass(frozen=True)
class Wave:
    """One Fourier term."""

    function: Literal["sin", "cos"]
    period: float
    harmonic: int

    @property
    def name(self) -> str:
        return f"{self.function} {self.harmonic}/{self.period:g}"

    def at(self, columns: Floats) -> Floats:
        angle = 2 * np.pi * (columns * self.harmonic % self.period) / self.period
        return np.sin(angle) if self.function == "sin" else np.cos(angle)


@dataclass(frozen=True)
class Design:
    """The regressors, in the order of their slopes: the constant, covariates, waves."""

    constant: Constant | None
    covariates: Regressors
    waves: Sequence[Wave]

    @classmethod
    def of(cls, options: ArimaFamily, history: Panel, setup: Setup) -> Self:
        """What the options ask for, but for the constant, which depends on the differencing."""
        # Waves fitted to part of a cycle may go anywhere in the rest of it.
        longest = max((season.period for season in options.fourier), default=0)
        if history.n_periods < longest:
            raise ModelError(
                f"too short: Fourier terms need a whole cycle of {longest:g} periods, "
                f"and it has {history.n_periods}"
            )
        waves = [
            Wave(function, season.period, harmonic)
            for season in options.fourier
            for harmonic in range(1, min(season.harmonics, int(season.period // 2)) + 1)
            for function in ("sin", "cos")
            # The sine of half a turn a period is zero throughout.
            if function == "cos" or 2 * harmonic != season.period
        ]
        return cls(None, Regressors.fit(history, setup, options.covariates), waves)

    @property
    def names(self) -> list[str]:
        constant = [self.constant] if self.constant else []
        return [*constant, *self.covariates.names, *(wave.name for wave in self.waves)]

    def keeping(self, kept: Sequence[bool]) -> "Design":
        """Only the regressors whose flag is set."""
        first_covariate, first_wave = bool(self.constant), len(kept) - len(self.waves)
        return Design(
            self.constant if all(kept[:first_covariate]) else None,
            Regressors(list(compress(self.covariates.columns, kept[first_covariate:]))),
            list(compress(self.waves, kept[first_wave:])),
        )

    def rows(self, history: Panel, future: Future | None = None) -> Floats:
        """By regressor and period, covariates in their own units."""
        columns = np.arange(history.n_periods + (future.steps if future else 0), dtype=np.float64)
        rows: list[Floats] = []
        if self.constant:
            rows.append(columns if self.constant == "drift" else np.ones_like(columns))
        standard = self.covariates.matrix(history, future)[0].T
        for values, covariate in zip(standard, self.covariates.columns, strict=True):
            rows.append(values * covariate.deviation + covariate.mean)
        rows += [wave.at(columns) for wave in self.waves]
        return np.array(rows).reshape(len(rows), len(columns))
