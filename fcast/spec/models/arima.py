"""ARIMA of a given order, and of an order found by search."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt, model_validator

from fcast.spec.base import OneOrMore, Options
from fcast.spec.models.base import CovariateOptions, Implementation


class Fourier(Options):
    """A season drawn by sines and cosines. A bare number is its period."""

    period: float = Field(ge=2)
    """The season's length in periods. It need not be whole: 365.25, or 52.18."""
    harmonics: PositiveInt = 10
    """Pairs of a sine and a cosine; at most half the period are used."""


def _period_mapping(value: Any) -> Any:
    return value if isinstance(value, dict | Fourier) else {"period": value}


class ArimaFamily(CovariateOptions):
    """What `arima` and `auto_arima` share."""

    constant: bool | None = None
    """A mean or, after one difference, a drift. Default: a mean; auto_arima tries a drift."""
    fourier: OneOrMore[Annotated[Fourier, BeforeValidator(_period_mapping)]] = Field(
        default_factory=list
    )
    """Long or several seasons as regressors: [24, 168], or {period: 365.25, harmonics: 6}."""

    def _check_constant(self, differences: int) -> None:
        if self.constant and differences > 1:
            raise ValueError(
                f"after {differences} differences a constant would be a polynomial trend. "
                "Leave `constant` out, or difference less"
            )


class Arima(ArimaFamily):
    """Seasonal ARIMA of a given order, with regressors, fitted by exact likelihood."""

    type: Literal["arima"] = "arima"
    engine: Literal["native", "statsmodels"] = "native"
    """Whose code fits and forecasts."""
    order: list[NonNegativeInt] = Field(default=[1, 1, 1])
    """[p, d, q]: autoregressive terms, differences and moving-average terms."""
    seasonal_order: list[NonNegativeInt] = Field(default=[0, 0, 0])
    """[P, D, Q] at the dataset's season, or [P, D, Q, season]."""

    @model_validator(mode="after")
    def _is_a_model(self) -> Self:
        if len(self.order) != 3:
            raise ValueError("write `order` as three numbers, [p, d, q]")
        if len(self.seasonal_order) not in (3, 4):
            raise ValueError("write `seasonal_order` as [P, D, Q] or [P, D, Q, season]")
        if any(self.seasonal_order[:3]) and self.seasonal_order[3:] in ([0], [1]):
            raise ValueError("the season, the fourth number of `seasonal_order`, must be 2 or more")
        self._check_constant(self.order[1] + self.seasonal_order[1])
        return self

    def implementation(self) -> Implementation:
        if self.engine == "native":
            return _engine("native", "native:NativeArima", ("numba",), 0.001)
        return _engine("statsmodels", "statsmodels:StatsmodelsArima", ("statsmodels",), 0.1)


class AutoArima(ArimaFamily):
    """ARIMA whose order is chosen by the Hyndman-Khandakar search."""

    type: Literal["auto_arima"] = "auto_arima"
    engine: Literal["native", "pmdarima"] = "native"
    """Whose code searches, fits and forecasts."""
    seasonal: bool = True
    """Whether seasonal terms and differences are tried."""
    season: PositiveInt | None = None
    """The period of the seasonal terms. Default: the dataset's season."""
    information_criterion: Literal["aic", "aicc", "bic"] | None = None
    """What the search makes least. Default: aicc, or pmdarima's own, aic."""
    stepwise: bool = True
    """Walk from order to neighbouring order. If false, try every order up to `max_order`."""
    d: NonNegativeInt | None = None
    """Differences. Default: as many as the KPSS test asks for."""
    D: NonNegativeInt | None = None
    """Seasonal differences. Default: by seasonal strength, or pmdarima's OCSB test."""
    max_p: NonNegativeInt = 5
    """The most autoregressive terms."""
    max_d: NonNegativeInt = 2
    """The most differences."""
    max_q: NonNegativeInt = 5
    """The most moving-average terms."""
    max_P: NonNegativeInt = 2
    """The most seasonal autoregressive terms."""
    max_D: NonNegativeInt = 1
    """The most seasonal differences."""
    max_Q: NonNegativeInt = 2
    """The most seasonal moving-average terms."""
    max_order: NonNegativeInt = 5
    """The largest p + q + P + Q, where `stepwise` is false."""

    @model_validator(mode="after")
    def _is_a_search(self) -> Self:
        if not self.seasonal and (self.D or self.season):
            raise ValueError("`D` and `season` mean nothing with `seasonal: false`. Drop one")
        self._check_constant((self.d or 0) + (self.D or 0))
        return self

    def implementation(self) -> Implementation:
        if self.engine == "native":
            return _engine("native", "search:NativeAutoArima", ("numba",), 0.005)
        libraries = ("pmdarima", "statsmodels")
        seconds = 3.0 if self.seasonal else 0.5
        return _engine("pmdarima", "pmdarima:PmdarimaAutoArima", libraries, seconds)


def _engine(name: str, adapter: str, libraries: tuple[str, ...], seconds: float) -> Implementation:
    return Implementation(
        adapter=f"fcast.models.arima.{adapter}",
        engine=name,
        libraries=libraries,
        own_intervals=True,
        seconds=seconds,
    )
