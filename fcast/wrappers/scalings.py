"""Rising maps of each series' values, with what they learn from a training history."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fcast.models.gaps import row_means
from fcast.panel import Floats

# Below 0 the inverse has a pole, past which a forecast has no value.
_BOXCOX_POWERS = np.linspace(0, 2, 41)


@dataclass(frozen=True)
class Scaling:
    """z = boxcox((y - `shift`) / `scale`, `power`), or the bare ratio where `power` is None.

    Each parameter is a column with a row for each series.
    """

    shift: Floats
    scale: Floats
    power: Floats | None = None

    @classmethod
    def fit(cls, kind: str, values: Floats) -> Self:
        zero, one = np.zeros((len(values), 1)), np.ones((len(values), 1))
        match kind:
            case "log":
                return cls(zero, one, zero)
            case "log1p":
                return cls(-one, one, zero)
            case "boxcox":
                return cls(zero, *_boxcox_parameters(np.where(values > 0, values, np.nan)))
            case "standardize":
                shift = row_means(values)[:, None]
                scale = np.sqrt(row_means((values - shift) ** 2))[:, None]
            case _:
                shift = np.fmin.reduce(values, axis=1, keepdims=True)
                scale = np.fmax.reduce(values, axis=1, keepdims=True) - shift
        # A constant series has a spread of 0, or of rounding error.
        return cls(shift, np.where(scale > 1e-12 * np.abs(shift), scale, 1.0))

    def apply(self, values: Floats) -> Floats:
        """NaN where a value is outside the map's domain."""
        ratios = (values - self.shift) / self.scale
        if self.power is None:
            return ratios
        return _boxcox(np.where(ratios > 0, ratios, np.nan), self.power)

    def undo(self, scaled: Floats) -> Floats:
        """`scaled` has a row for each series, and any further axes."""
        ratios = scaled.reshape(len(scaled), -1)
        if self.power is not None:
            power = np.where(self.power == 0, 1.0, self.power)
            with np.errstate(over="ignore"):
                root = np.maximum(ratios * power + 1, 0) ** (1 / power)
                ratios = np.where(self.power == 0, np.exp(ratios), root)
        return (ratios * self.scale + self.shift).reshape(scaled.shape)


def _boxcox(positive: Floats, power: Floats) -> Floats:
    logs = np.log(positive)
    return np.where(power == 0, logs, np.expm1(power * logs) / np.where(power == 0, 1.0, power))


def _boxcox_parameters(positive: Floats) -> tuple[Floats, Floats]:
    """The geometric mean, and the likeliest power: on that scale, the one of least variance."""
    scale = np.exp(row_means(np.log(positive)))[:, None]
    variances = []
    for power in _BOXCOX_POWERS:
        mapped = _boxcox(positive / scale, np.array(power))
        variances.append(row_means((mapped - row_means(mapped)[:, None]) ** 2))
    return scale, _BOXCOX_POWERS[np.argmin(variances, axis=0)][:, None]
