"""Bayesian structural time series.

A fit keeps an evenly thinned sample of the parameters. Given one draw, the Kalman filter gives a
forecast's exact Gaussian from any history, so the posterior forecast is a mixture of those.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr, ndtri

from fcast.errors import ModelError
from fcast.kernels.bsts_gibbs import predict, sample
from fcast.models.protocol import Setup, require_observations
from fcast.models.regressors import Regressors
from fcast.models.structural import bsts_components as parts
from fcast.models.structural.bsts_components import Seasonal, Structure
from fcast.outcome import Curve, Finding
from fcast.panel import Floats, Forecast, Future, Panel, Times
from fcast.spec.models.structural import Bsts

_KEPT_DRAWS = 200
_KEPT_PERIODS = 400
_LONGEST_DUMMY_SEASON = 24
_HARMONICS = 10


@dataclass(frozen=True)
class Components:
    """The posterior mean and deviation of each named component, over the latest periods."""

    names: Sequence[str]
    times: Times
    means: Floats
    deviations: Floats

    def curves(self) -> Iterator[Curve]:
        """With 95% bands."""
        for name, mean, deviation in zip(self.names, self.means, self.deviations, strict=True):
            margin = ndtri(0.975) * deviation
            yield Curve(name, self.times, mean, mean - margin, mean + margin)


@dataclass(frozen=True)
class FittedBsts:
    """The draws have a row each, and describe the series less `centre`, over `scale`."""

    structure: Structure
    regressors: Regressors
    centre: float
    scale: float
    variances: Floats
    ar: Floats
    coefficients: Floats
    probabilities: tuple[float, ...]
    findings: Sequence[Finding] = ()
    components: Components | None = None

    def forecast(self, history: Panel, future: Future) -> Forecast:
        means, deviations = self._predict(history, future, first=history.n_periods)
        points = means.mean(axis=0)[None]
        if not self.probabilities:
            return Forecast(points)
        return Forecast(points, mixture_quantiles(means, deviations, self.probabilities)[None])

    def one_step(self, history: Panel) -> Floats:
        means, _ = self._predict(history, None, first=0)
        # Until each state of the trend and season has met a value, the prior is all there is.
        unknown = self.structure.season + (self.structure.trend == "linear")
        seen = np.cumsum(~np.isnan(history.y)) - ~np.isnan(history.y)
        return np.where(seen >= unknown, means.mean(axis=0), np.nan)[None]

    def explain(self) -> Sequence[Finding | Curve]:
        return [*self.findings, *(self.components.curves() if self.components else ())]

    def _predict(self, history: Panel, future: Future | None, first: int) -> tuple[Floats, Floats]:
        """Each draw's mean and deviation for the columns from `first`, given earlier values."""
        (x,) = self.regressors.matrix(history, future)
        y = np.full(len(x), np.nan)
        y[: history.n_periods] = (history.y - self.centre) / self.scale
        system = parts.system_of(self.structure.blocks(x), len(x))
        static = self.structure.static(x)
        means, spreads = np.empty((2, len(self.variances), len(x) - first))
        for draw, variances in enumerate(self.variances):
            system.weights[: self.structure.order] = self.ar[draw]
            regression = static @ self.coefficients[draw]
            mean, spread = predict(system, variances.astype(float), y - regression)
            means[draw], spreads[draw] = (mean + regression)[first:], spread[first:]
        return self.centre + self.scale * means, self.scale * np.sqrt(spreads)


class BstsModel:
    def __init__(self, options: Bsts) -> None:
        self.options = options

    def fit(self, history: Panel, setup: Setup) -> FittedBsts:
        regressors = Regressors.fit(history, setup, self.options.covariates)
        structure = self._structure(history, regressors)
        centre, scale = float(np.nanmean(history.y)), float(np.nanstd(history.y))
        if np.nanmin(history.y) == np.nanmax(history.y):
            scale = abs(centre) or 1.0
        (x,) = regressors.matrix(history)
        blocks, static = structure.blocks(x), structure.static(x)
        priors = parts.priors_of(blocks, structure.order, static.shape[1], self._inclusion(x))
        names, owners = parts.components_of(blocks)
        widths = np.cumsum([len(priors.scales), len(priors.lags), len(priors.regressors)])
        draws = np.empty((self.options.draws, widths[-1]))
        moments = np.zeros((2, len(x), len(names)))
        system, y = parts.system_of(blocks, len(x)), (history.y - centre) / scale
        random = np.random.default_rng(setup.seed)
        sample(system, priors, y, static, owners, self.options.burn, random, draws, moments)

        variances, ar, coefficients = np.hsplit(draws, widths[:-1])
        whole = FittedBsts(
            structure, regressors, centre, scale, variances, ar, coefficients, setup.probabilities
        )
        kept = slice(None, None, -(-len(draws) // _KEPT_DRAWS))
        return replace(
            whole,
            variances=variances[kept].astype(np.float32),
            ar=ar[kept].astype(np.float32),
            coefficients=coefficients[kept].astype(np.float32),
            findings=list(_findings(whole, list(parts.scales_of(blocks)))),
            components=_components(whole, names, history.times[0], moments / len(draws)),
        )

    def _structure(self, history: Panel, regressors: Regressors) -> Structure:
        options = self.options
        seasonal = self._seasonal(history)
        season = 1 if seasonal == "none" else history.season
        harmonics = min(options.harmonics or _HARMONICS, season // 2)
        require_observations(history.y, 4 + options.ar, "bsts")
        if seasonal != "none":
            require_observations(history.y, season + 2, f"bsts with a season of {season}")
        drifting = self._drifting(history, regressors)
        return Structure(
            options.trend, seasonal, season, harmonics, options.ar, drifting, history.n_periods
        )

    def _seasonal(self, history: Panel) -> Seasonal:
        if history.season == 1:
            return "none"
        if self.options.seasonal != "auto":
            return self.options.seasonal
        if np.count_nonzero(~np.isnan(history.y)) < 2 * history.season:
            return "none"
        is_long = history.season > _LONGEST_DUMMY_SEASON
        return "trigonometric" if is_long or self.options.harmonics else "dummy"

    def _drifting(self, history: Panel, regressors: Regressors) -> dict[str, int]:
        used, dynamic = self.options.covariates, self.options.dynamic
        used = [*history.known, *history.past] if used is None else used
        names = dynamic if isinstance(dynamic, list) else used if dynamic else []
        for name in names:
            if name not in used:
                listed = ", ".join(used) or "none"
                raise ModelError(f"`dynamic` names {name}, and the covariates are: {listed}")
        columns = enumerate(regressors.columns)
        return {column.name: position for position, column in columns if column.covariate in names}

    def _inclusion(self, x: Floats) -> float:
        """The prior probability that a regressor is in the model."""
        if not self.options.spike_and_slab:
            return 1.0
        return min(self.options.expected_model_size / max(x.shape[1], 1), 0.5)


def _findings(fitted: FittedBsts, shocks: Sequence[str]) -> Iterator[Finding]:
    """Means over all the draws, in the data's own units."""
    drifting = fitted.structure.drifting
    yield Finding("structure", "season", fitted.structure.seasonal)
    deviations = fitted.scale * np.sqrt(fitted.variances.T)
    for row, column in enumerate(drifting.values(), len(shocks) - len(drifting)):
        deviations[row] /= fitted.regressors.columns[column].deviation
    coefficients = {f"ar lag {lag}": chain for lag, chain in enumerate(fitted.ar.T, 1)}
    static = [column for column in fitted.regressors.columns if column.name not in drifting]
    for regressor, chain in zip(static, fitted.coefficients.T, strict=True):
        coefficients[regressor.name] = chain * fitted.scale / regressor.deviation

    drifts = dict(zip(drifting, deviations[len(shocks) - len(drifting) :], strict=True))
    for name, chain in (coefficients | drifts).items():
        yield Finding("inclusion_probability", name, float(np.mean(chain != 0)))
    for kind, chains in [
        ("coefficient", coefficients),
        ("standard_deviation", dict(zip(shocks, deviations, strict=True))),
    ]:
        for name, chain in chains.items():
            yield Finding(kind, name, float(chain.mean()))
            yield Finding("effective_sample_size", name, effective_sample_size(chain))


def _components(fitted: FittedBsts, names: list[str], times: Times, moments: Floats) -> Components:
    if not fitted.regressors.columns:
        names = names[:-1]
    mean, square = moments[:, -_KEPT_PERIODS:, : len(names)]
    means = fitted.scale * mean + fitted.centre * (np.array(names) == "trend")
    deviations = fitted.scale * np.sqrt(np.maximum(square - mean**2, 0))
    return Components(
        names, times[-_KEPT_PERIODS:].copy(), means.T, deviations.T.astype(np.float32)
    )


def effective_sample_size(chain: Floats) -> float:
    """How many independent draws would give the mean as precisely, by Geyer's monotone sequence."""
    count = len(chain)
    if np.ptp(chain) == 0:
        return float(count)
    power = np.abs(np.fft.rfft(chain - chain.mean(), 2 * count)) ** 2
    covariances = np.fft.irfft(power)[: count - count % 2]
    pairs = np.minimum.accumulate(covariances.reshape(-1, 2).sum(axis=1)) / covariances[0]
    return count / max(2 * float(pairs[pairs > 0].sum()) - 1, 1)


def mixture_quantiles(means: Floats, deviations: Floats, probabilities: Sequence[float]) -> Floats:
    """By step and probability, for an even mixture of Gaussians by draw and step; by bisection."""
    means, deviations = means[..., None], deviations[..., None]
    each = means + deviations * ndtri(probabilities)
    low, high = each.min(axis=0), each.max(axis=0)
    for _ in range(30):
        middle = (low + high) / 2
        below = ndtr((middle - means) / deviations).mean(axis=0) < probabilities
        low, high = np.where(below, middle, low), np.where(below, high, middle)
    quantiles: Floats = (low + high) / 2
    return quantiles
