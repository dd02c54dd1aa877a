"""Which metrics a dataset is scored by, and how they are headed."""

from collections.abc import Iterator, Sequence

import numpy as np

from fcast.metrics.formulas import FORMULAS, scale_of
from fcast.outcome import Trial
from fcast.scoring.summary import Column
from fcast.spec.metrics import MetricOptions, MetricType


def metrics_for(trial: Trial, asked: Sequence[MetricOptions] | None) -> list[MetricOptions]:
    """One metric for each column of the tables."""
    wanted = asked or _defaults(trial)
    own = {metric.label: metric for metric in wanted}
    columns: dict[str, MetricOptions] = {}
    for metric in wanted:
        for variant in _variants(metric, trial.levels):
            # A derived column gives way to one of that name in the spec.
            if variant.label == metric.label or variant.label not in own:
                columns[variant.label] = variant
    return list(columns.values())


def _defaults(trial: Trial) -> list[MetricOptions]:
    types: list[MetricType] = ["mase", "rmse", "mae", "smape", "bias", "peak_similarity"]
    values = trial.dataset.panel.values
    # Absolute errors are least at the median, and so reward forecasting nothing for sparse demand.
    if 2 * np.count_nonzero(values == 0) >= np.count_nonzero(~np.isnan(values)):
        types.insert(0, "rmsse")
    if trial.levels:
        types += ["wql", "coverage", "interval_width"]
    return [MetricOptions(type=name) for name in types]


def _variants(metric: MetricOptions, levels: Sequence[float]) -> Iterator[MetricOptions]:
    if metric.type in ("coverage", "interval_width") and metric.level is None and levels:
        for level in levels:
            name = f"{metric.label}_{level:g}" if len(levels) > 1 else metric.name
            yield metric.model_copy(update={"level": level, "name": name})
        return
    yield metric
    if metric.type == "peak_similarity" and metric.tolerance:
        # A jagged forecast has a peak near everything, which only its precision gives away.
        name = f"{metric.name}_precision" if metric.name else None
        yield metric.model_copy(update={"type": "peak_precision", "name": name})


def column_of(metric: MetricOptions) -> Column:
    scale = scale_of(metric)
    if scale.best in (scale.least, scale.most):
        better = "lower" if scale.best == scale.least else "higher"
    else:
        better = f"nearer {scale.best:g}"
    definition = metric.model_dump_json(exclude={"name"}, exclude_defaults=True)
    return Column(metric.label, _title(metric), scale.best, better, definition)


def _title(metric: MetricOptions) -> str:
    title = FORMULAS[metric.type].title
    if metric.level and metric.label in (metric.type, f"{metric.type}_{metric.level:g}"):
        return f"{metric.level:g}% {title}"
    if metric.name:
        return metric.name
    pooled = "pooled " if metric.aggregate == "pooled" else ""
    summed = f" over {metric.lead_time} steps" if metric.lead_time else ""
    tolerance = f" ±{metric.tolerance}" if metric.tolerance else ""
    return f"{pooled}{title}{summed}{tolerance}"
