"""Exponential smoothing, Theta, and the methods for sparse demand."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from fcast.spec.models.base import Implementation, ModelOptions

_SPELLINGS = {"add": "additive", "mul": "multiplicative", None: "none", False: "none"}


def _spelt_out(value: Any) -> Any:
    """Read statsmodels' words too."""
    return _SPELLINGS.get(value, value) if isinstance(value, str | bool | None) else value


_Spelt = BeforeValidator(_spelt_out)
Weight = Annotated[float, Field(ge=0, le=1)]
Rate = Annotated[float, Field(gt=0, le=1)]


class EngineOptions(ModelOptions):
    """The base of the methods that statsmodels implements too."""

    statsmodels_adapter: ClassVar[str]
    statsmodels_intervals: ClassVar[bool] = False
    own_intervals = True

    engine: Literal["native", "statsmodels"] = "native"
    """Whose code estimates the model."""

    @property
    def takes_panels(self) -> bool:  # type: ignore[override]
        return self.engine == "native"

    def implementation(self) -> Implementation:
        native = self.engine == "native"
        return Implementation(
            adapter=self.adapter if native else self.statsmodels_adapter,
            engine=self.engine,
            libraries=("numba",) if native else ("statsmodels", "scipy"),
            own_intervals=native or self.statsmodels_intervals,
            seconds=self.seconds * (1 if native else 500),
        )


class SesOptions(EngineOptions):
    """Simple exponential smoothing: a level, with no trend or season."""

    adapter = "fcast.models.smoothing.ets:Ets"
    statsmodels_adapter = "fcast.models.smoothing.ets_statsmodels:HoltWinters"
    seconds = 0.00005

    type: Literal["ses"] = "ses"
    alpha: Weight | None = None
    """The weight of the newest value. Default: the one with the least squared training error."""


class HoltWintersOptions(EngineOptions):
    """Exponential smoothing of a level, a trend and a season, fitted by least squares."""

    adapter = "fcast.models.smoothing.ets:Ets"
    statsmodels_adapter = "fcast.models.smoothing.ets_statsmodels:HoltWinters"
    seconds = 0.0003

    type: Literal["holt_winters"] = "holt_winters"
    trend: Annotated[Literal["additive", "none"], _Spelt] = "additive"
    """For growth by a constant share, add `transform: log`."""
    damped: bool = False
    """Let the trend die away."""
    seasonal: Annotated[Literal["auto", "additive", "multiplicative", "none"], _Spelt] = "auto"
    """`auto` is additive, or none where the dataset's season is 1."""
    alpha: Weight | None = None
    """The level's weight. Default: estimated, as are the next three."""
    beta: Weight | None = None
    """The trend's weight: that of the level's latest change."""
    gamma: Weight | None = None
    """The season's weight: that of the latest departure from the new level."""
    phi: Rate | None = None
    """The share of a damped trend that is left after one period."""

    @model_validator(mode="after")
    def _weights_have_their_parts(self) -> Self:
        if self.trend == "none" and (self.damped or self.beta is not None):
            raise ValueError("`damped` and `beta` need a trend: remove them, or `trend: none`")
        if self.phi is not None and not self.damped:
            raise ValueError("`phi` needs `damped: true`")
        if self.seasonal == "none" and self.gamma is not None:
            raise ValueError("`gamma` needs a season: remove it, or `seasonal: none`")
        if self.engine == "statsmodels" and self.gamma is not None and self.alpha is None:
            raise ValueError("with `engine: statsmodels`, `gamma` needs `alpha` too")
        return self


class EtsOptions(EngineOptions):
    """Exponential smoothing by maximum likelihood, with error, trend and season chosen by AICc."""

    adapter = "fcast.models.smoothing.ets:Ets"
    statsmodels_adapter = "fcast.models.smoothing.ets_statsmodels:Ets"
    statsmodels_intervals = True
    seconds = 0.0005

    type: Literal["ets"] = "ets"
    error: Annotated[Literal["auto", "additive", "multiplicative"], _Spelt] = "auto"
    """Multiplicative errors grow with the level, and need positive values."""
    trend: Annotated[Literal["auto", "additive", "none"], _Spelt] = "auto"
    """For growth by a constant share, add `transform: log`."""
    damped: bool | None = None
    """Whether the trend dies away. Default: try both."""
    seasonal: Annotated[Literal["auto", "additive", "multiplicative", "none"], _Spelt] = "auto"
    """A season needs two cycles of values."""
    average: bool = False
    """Average the candidates by their AICc weights, rather than keep the best alone."""
    restrained: bool | None = None
    """Keep the level moving and the trend steady. Default: so, unless the whole form is given."""

    @model_validator(mode="after")
    def _options_agree(self) -> Self:
        if self.engine == "statsmodels" and self.restrained:
            raise ValueError("`restrained` needs `engine: native`")
        if self.trend == "none" and self.damped:
            raise ValueError("`damped` needs a trend: remove it, or `trend: none`")
        return self


class ThetaOptions(EngineOptions):
    """The Theta method: simple smoothing plus a share of the trend, seasonally adjusted."""

    adapter = "fcast.models.smoothing.theta:Theta"
    statsmodels_adapter = "fcast.models.smoothing.theta_statsmodels:Theta"
    statsmodels_intervals = True
    seconds = 0.00005

    type: Literal["theta"] = "theta"
    variant: Literal["standard", "dynamic_optimised"] = "standard"
    """`standard` keeps half the trend. The other estimates the share, and updates the trend."""
    seasonal: Annotated[Literal["auto", "additive", "multiplicative", "none"], _Spelt] = "auto"
    """`auto` adjusts series that pass a seasonality test: by ratios if they are positive."""

    @model_validator(mode="after")
    def _engine_has_the_variant(self) -> Self:
        if self.engine == "statsmodels" and self.variant != "standard":
            raise ValueError("statsmodels has only the standard variant: use `engine: native`")
        return self


class SparseOptions(ModelOptions):
    """The base of the methods that smooth the size of demands apart from how often they come."""

    adapter = "fcast.models.smoothing.croston:Croston"
    libraries = ("numba",)
    takes_panels = True
    seconds = 0.000002

    def implementation(self) -> Implementation:
        return super().implementation().model_copy(update={"engine": "native"})


class CrostonOptions(SparseOptions):
    """Croston's method for sparse demand: the smoothed size over the smoothed interval."""

    type: Literal["croston"] = "croston"
    variant: Literal["classic", "sba"] = "classic"
    """`sba` (Syntetos and Boylan) takes out the upward bias, by the factor 1 - alpha / 2."""
    alpha: Rate = 0.1
    """The weight of the newest size and interval."""


class TsbOptions(SparseOptions):
    """Teunter, Syntetos and Babai's method for sparse demand, which fades when demand stops."""

    type: Literal["tsb"] = "tsb"
    alpha_d: Rate = 0.1
    """The weight of the newest demand's size."""
    alpha_p: Rate = 0.1
    """The weight of the newest period in the probability of a demand."""
