"""Pretrained Chronos-2 and Chronos-Bolt. A fit learns nothing, and saves only the model's name."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from scipy.special import ndtri

from fcast.errors import ModelError
from fcast.models.gaps import row_means
from fcast.models.protocol import Setup, explained
from fcast.models.seasonality import count_present
from fcast.outcome import Finding
from fcast.panel import Floats, Forecast, Future, Panel
from fcast.spec.models.external import ChronosOptions

try:
    import chronos
    import torch
except ModuleNotFoundError as error:
    raise ModelError('chronos needs an extra: pip install "fcast[chronos]"') from error


class Chronos:
    def __init__(self, options: ChronosOptions) -> None:
        self.options = options
        self.takes_covariates = isinstance(_pipeline_of(options), chronos.Chronos2Pipeline)
        if options.covariates and not self.takes_covariates:
            raise ModelError(f"{options.model} cannot use covariates; amazon/chronos-2 can")

    def fit(self, history: Panel, setup: Setup) -> "Pretrained":
        names = self.options.covariates
        if names is None:
            names = [*history.known, *history.past] if self.takes_covariates else []
        return Pretrained(self.options, names, setup.probabilities)


@dataclass(frozen=True)
class Pretrained:
    options: ChronosOptions
    covariates: Sequence[str]
    probabilities: tuple[float, ...]

    def forecast(self, history: Panel, future: Future) -> Forecast:
        """The points are medians."""
        pipeline = _pipeline_of(self.options)
        length = min(
            self.options.context_length or history.n_periods, pipeline.model_context_length
        )
        context = history.between(max(history.n_periods - length, 0), history.n_periods)
        lengths = count_present(context.values)
        # Series of like length share a batch, so that little of it is padding.
        rows = np.argsort(lengths, kind="stable")[np.count_nonzero(lengths == 0) :]
        learnt = np.full((history.n_series, future.steps, len(pipeline.quantiles)), np.nan)
        for first in range(0, len(rows), self.options.batch_size):
            batch = rows[first : first + self.options.batch_size]
            learnt[batch] = self._quantiles(pipeline, context.take(batch), future.take(batch))
        wanted = at_probabilities(np.sort(learnt), pipeline.quantiles, (0.5, *self.probabilities))
        forecast = Forecast(wanted[..., 0], wanted[..., 1:] if self.probabilities else None)
        return explained(forecast, "too short: it has no value within the model's context")

    def one_step(self, history: Panel) -> Floats:
        points = np.full(history.values.shape, np.nan)
        first = max(history.n_periods - self.options.train_periods, 1)
        for column in range(first, history.n_periods):
            forecast = self.forecast(history.between(0, column), history.future(column - 1, 1))
            points[:, column] = forecast.points[:, 0]
        return points

    def explain(self) -> list[Finding]:
        weights = _pipeline_of(self.options).model.parameters()
        size = sum(tensor.numel() * tensor.element_size() for tensor in weights)
        return [
            Finding("pretrained_kb", self.options.model, size / 1000),
            Finding("chosen", "covariates", ", ".join(self.covariates) or "none"),
        ]

    def _quantiles(self, pipeline: Any, context: Panel, future: Future) -> Floats:
        """By series, step and the model's own probabilities."""
        # The model standardises too, but in single precision, which loses a large level's detail.
        means = row_means(context.values)[:, None]
        deviations = np.sqrt(row_means((context.values - means) ** 2))[:, None]
        scores = (context.values - means) / np.where(deviations > 0, deviations, 1)
        series = [context.with_values(scores).series(row) for row in range(context.n_series)]
        if isinstance(pipeline, chronos.Chronos2Pipeline):
            tasks = [
                self._task(one, future.take(slice(row, row + 1))) for row, one in enumerate(series)
            ]
            outputs = torch.cat(pipeline.predict(tasks, future.steps))
        else:
            outputs = pipeline.predict([torch.tensor(one.y) for one in series], future.steps)
        standard: Floats = outputs.numpy().swapaxes(1, 2)
        return means[..., None] + deviations[..., None] * standard

    def _task(self, series: Panel, future: Future) -> dict[str, Any]:
        def as_given(name: str, values: Floats) -> Any:
            if name not in series.categories:
                return values[0].copy()
            labels = np.array([*series.categories[name], ""])
            return labels[np.nan_to_num(values[0], nan=-1).astype(int)]

        seen = {**series.known, **series.past}
        known = [name for name in self.covariates if name in future.known]
        return {
            "target": series.y,
            "past_covariates": {name: as_given(name, seen[name]) for name in self.covariates},
            "future_covariates": {name: as_given(name, future.known[name]) for name in known},
        }


def at_probabilities(quantiles: Floats, given: Sequence[float], wanted: Sequence[float]) -> Floats:
    """Quantiles at other probabilities, along straight lines in normal scores.

    The lines go on past the ends. Chronos-Bolt stops at 0.1 and 0.9, and its library would give
    the 80% interval for any wider one.
    """
    known, scores = ndtri(given), ndtri(wanted)
    upper = np.searchsorted(known, scores).clip(1, len(known) - 1)
    share = (scores - known[upper - 1]) / (known[upper] - known[upper - 1])
    low, high = quantiles[..., upper - 1], quantiles[..., upper]
    return np.asarray(low + share * (high - low))


def _pipeline_of(options: ChronosOptions) -> Any:
    return _pipeline(options.model, options.revision, options.device)


@cache
def _pipeline(model: str, revision: str | None, device: str) -> Any:
    try:
        pipeline = chronos.BaseChronosPipeline.from_pretrained(
            model, revision=revision, device_map=device
        )
    except (OSError, ValueError, AttributeError) as error:
        raise ModelError(
            f"{model} could not be loaded ({str(error).splitlines()[0]}). Check its name, or "
            "download it where there is a network and give its folder as `model`."
        ) from error
    if not isinstance(pipeline, chronos.Chronos2Pipeline | chronos.ChronosBoltPipeline):
        raise ModelError(f"{model} is neither a Chronos-2 nor a Chronos-Bolt model")
    return pipeline
