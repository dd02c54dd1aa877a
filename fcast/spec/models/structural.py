"""Models that are sums of named parts: Bayesian structural time series, and additive models."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from fcast.spec.base import OneOrMore
from fcast.spec.models.base import CovariateOptions


class Bsts(CovariateOptions):
    """Bayesian structural time series: trend, season, sparse AR and regression, by Gibbs draws."""

    adapter = "fcast.models.structural.bsts:BstsModel"
    libraries = ("numba", "scipy")
    own_intervals = True
    seconds = 0.3

    type: Literal["bsts"] = "bsts"
    trend: Literal["linear", "level", "none"] = "linear"
    """A level and a slope that both wander, a level alone, or a fixed mean."""
    seasonal: Literal["auto", "dummy", "trigonometric", "none"] = "auto"
    """auto: dummy up to a season of 24, then trigonometric; none under two seasons of history."""
    harmonics: PositiveInt | None = None
    """Waves in a trigonometric season. Default: 10, or half the season if that is fewer."""
    ar: NonNegativeInt = 0
    """The longest lag of an autoregressive component, whose lags are chosen by spike and slab."""
    spike_and_slab: bool = True
    """Let each draw leave regressors out. If false, all of them are always in."""
    expected_model_size: PositiveFloat = 1
    """How many regressors are expected to matter. No prior probability exceeds a half."""
    dynamic: bool | OneOrMore[str] = False
    """Covariates whose coefficients drift as random walks; true for all of them."""
    draws: int = Field(default=2000, ge=20)
    """Posterior draws, after the burn-in."""
    burn: NonNegativeInt = 200
    """Draws thrown away first."""

    @model_validator(mode="after")
    def _harmonics_have_waves(self) -> Self:
        if self.harmonics and self.seasonal in ("dummy", "none"):
            raise ValueError("`harmonics` needs `seasonal: trigonometric`")
        return self


class Gam(CovariateOptions):
    """Generalised additive model: penalised smooths of the season, of time and of covariates."""

    adapter = "fcast.models.structural.gam:GamModel"
    libraries = ("scipy",)
    own_intervals = True
    seconds = 0.03

    type: Literal["gam"] = "gam"
    trend: Literal["smooth", "linear", "none"] = "smooth"
    """The term in time. A smooth is a cubic spline that runs on straight after the history."""
    seasons: OneOrMore[Annotated[float, Field(ge=2)]] | None = None
    """The period of each cyclic smooth, as [7, 365.25]. Default: the season; 52.18 for weeks."""
    basis: Literal["spline", "gp", "linear"] = "spline"
    """For covariates: a cubic regression spline, a Gaussian process, or a straight line."""
    k: int | None = Field(default=None, ge=3, le=50)
    """The size of each covariate's basis. Default: 10 for a spline, 12 for a Gaussian process."""
    trend_k: int = Field(default=10, ge=3, le=200)
    """Knots in the smooth of time."""
    season_k: int = Field(default=24, ge=2, le=200)
    """The most knots in one turn of a cyclic smooth."""
    method: Literal["reml", "gcv"] = "reml"
    """How smoothness is chosen."""
    link: Literal["identity", "logit"] = "identity"
    """logit fits a share between 0 and 1, both included, by quasi-binomial likelihood."""
