"""A regression with seasonal ARIMA errors, as every engine describes it.

An engine supplies two things: an `Estimate`, and the filter of its own `FittedArima`.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np

from fcast.errors import ModelError
from fcast.models.arima.design import Design
from fcast.models.protocol import normal_forecast
from fcast.outcome import Finding
from fcast.panel import Floats, Forecast, Future, Panel

Terms = tuple[int, int, int, int]
"""p, q, P and Q: how many coefficients each factor has, in the order they are stored."""

NO_TERMS: Terms = (0, 0, 0, 0)


@dataclass(frozen=True)
class Differencing:
    """(1 - B)^d (1 - B^season)^D."""

    d: int = 0
    D: int = 0
    season: int = 1

    @property
    def lost(self) -> int:
        """The values that it uses up."""
        return self.d + self.D * self.season

    @property
    def lags(self) -> list[int]:
        return [self.season] * self.D + [1] * self.d

    def apply(self, rows: Floats) -> Floats:
        for lag in self.lags:
            rows = rows[..., lag:] - rows[..., :-lag]
        return rows

    def integration(self) -> Floats:
        """The weights by which y[t] is its difference plus earlier values."""
        polynomial = np.zeros(self.lost + 1)
        polynomial[0] = -1
        for lag in self.lags:
            polynomial[lag:] -= polynomial[:-lag]
        return polynomial[1:]


@dataclass(frozen=True)
class Order:
    terms: Terms
    differencing: Differencing

    @classmethod
    def of(cls, order: list[int], seasonal_order: list[int], season: int) -> Self:
        """From (p, d, q) and (P, D, Q), where a fourth number overrides `season`."""
        p, d, q = order
        P, D, Q, season = [*seasonal_order, season][:4]
        if (P or D or Q) and season < 2:
            raise ModelError(
                "`seasonal_order` needs a season, and the dataset has none. "
                "Set its `season`, or write [P, D, Q, season]"
            )
        return cls((p, q, P, Q), Differencing(d, D, max(season, 1)))

    @property
    def plain(self) -> tuple[int, int, int]:
        return self.terms[0], self.differencing.d, self.terms[1]

    @property
    def seasonal(self) -> tuple[int, int, int, int]:
        """(P, D, Q, season); all zero where there is no seasonal part."""
        part = self.terms[2], self.differencing.D, self.terms[3]
        return (*part, self.differencing.season if any(part) else 0)

    @property
    def shape(self) -> tuple[int, int, int, int, int]:
        """As the kernels take it."""
        return (*self.terms, self.differencing.season)

    def __str__(self) -> str:
        seasonal = "({},{},{})[{}]".format(*self.seasonal) if any(self.seasonal) else ""
        return "({},{},{})".format(*self.plain) + seasonal


@dataclass(frozen=True)
class Estimate:
    """`coefficients` are those of the order's terms, and `slopes` those of the design.

    The likelihood is that of the `count` values which differencing leaves. It is infinite, and
    the variance zero, where the regression and the differencing explain the series entirely.
    """

    order: Order
    design: Design
    coefficients: Floats
    slopes: Floats
    variance: float
    log_likelihood: float
    count: int
    # pmdarima's kind of constant: a term of the ARMA recursion, not a regressor.
    intercept: float | None = None

    @property
    def n_parameters(self) -> int:
        return len(self.coefficients) + len(self.slopes) + (self.intercept is not None) + 1

    def criterion(self, name: str) -> float:
        """AIC, AICc or BIC; AICc is infinite with too few values for the parameters."""
        k, n = self.n_parameters, self.count
        if name == "aicc" and n <= k + 1:
            return math.inf
        price = math.log(n) if name == "bic" else 2 if name == "aic" else 2 * n / (n - k - 1)
        return price * k - 2 * self.log_likelihood

    def findings(self) -> list[Finding]:
        names = [
            f"{factor}{lag}"
            for factor, size in zip(("ar", "ma", "sar", "sma"), self.order.terms, strict=True)
            for lag in range(1, size + 1)
        ]
        values = [*self.coefficients.tolist(), *self.slopes.tolist()]
        coefficients = list(zip([*names, *self.design.names], values, strict=True))
        if self.intercept is not None:
            coefficients.append(("intercept", self.intercept))
        fit = {"variance": self.variance, "log_likelihood": self.log_likelihood}
        fit |= {name: self.criterion(name) for name in ("aic", "aicc", "bic")}
        return [
            Finding("order", "arima", str(self.order)),
            *(Finding("coefficient", name, value) for name, value in coefficients),
            *(Finding("fit", name, value) for name, value in fit.items() if math.isfinite(value)),
        ]


@dataclass(frozen=True)
class FittedArima(ABC):
    """Parameters only: each call filters the history that it is given."""

    estimate: Estimate
    probabilities: tuple[float, ...]

    @abstractmethod
    def predict(self, noise: Floats, steps: int) -> tuple[Floats, Floats]:
        """Predict each period of the ARIMA errors, and `steps` more, from the periods before.

        A prediction is NaN where the differencing does not yet have the values that it needs.
        The variances are those of the `steps` alone.
        """

    def forecast(self, history: Panel, future: Future) -> Forecast:
        points, variances = self._predict_series(history, future)
        return normal_forecast(points[history.n_periods :], np.sqrt(variances), self.probabilities)

    def one_step(self, history: Panel) -> Floats:
        return self._predict_series(history, None)[0][None]

    def explain(self) -> list[Finding]:
        return self.estimate.findings()

    def _predict_series(self, history: Panel, future: Future | None) -> tuple[Floats, Floats]:
        regression = self.estimate.slopes @ self.estimate.design.rows(history, future)
        noise = history.y - regression[: history.n_periods]
        predictions, variances = self.predict(noise, future.steps if future else 0)
        return regression + predictions, variances
