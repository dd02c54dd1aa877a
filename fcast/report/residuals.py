"""Whether the one-step errors hold a pattern that a model could have used."""

from collections.abc import Iterator

import numpy as np
from scipy import special

from fcast import wording
from fcast.metrics.score import Z_95, mean_of_defined
from fcast.outcome import Outcome
from fcast.panel import Floats, Ints
from fcast.report.markup import Cell, Table, figure_cell
from fcast.report.plots import GREY, Figure, Plot, Trace
from fcast.report.subject import Block, Paragraph, Subject
from fcast.scoring.samples import evenly, points_of
from fcast.scoring.uncertainty import ALPHA

_FEWEST_ERRORS = 10
_MOST_SERIES = 300
_MOST_LAGS = 24
_EDGES = np.linspace(-4.25, 4.25, 18)


def residual_checks(subject: Subject) -> Iterator[Block]:
    if not subject.outcomes:
        return
    origins = subject.trial.schedule.origins
    tested = int(np.count_nonzero(np.diff(origins) == 1)) >= 2 * _FEWEST_ERRORS
    rows = evenly(np.flatnonzero(subject.samples.present.any(axis=(1, 2))), _MOST_SERIES)
    found = {o.model: _errors(subject, o, rows, tested) for o in subject.outcomes}
    errors = {model: values for model, values in found.items() if len(values)}
    if not errors:
        yield from _first_steps(subject)
        return
    panel = subject.trial.dataset.panel
    count = min(int(np.median(np.sum(~np.isnan(e), axis=1))) for e in errors.values())
    lags = min(max(2 * panel.season, 10), count // 5, _MOST_LAGS)
    correlations = {model: autocorrelations(values, lags) for model, values in errors.items()}
    caption = (
        f"One-step errors in {'the test' if tested else 'training'}. A bar beyond the range of "
        "chance is a pattern that the model left unused; a distribution off 0 is a bias."
    )
    if panel.n_series > 1:
        checked = max(map(len, errors.values()))
        caption += f" Averaged over {checked:,} of the {panel.n_series:,} series."
    plots = [_pattern(subject, correlations, count), _distribution(subject, errors)]
    yield Figure(subject.named("residuals"), caption, plots, {"model": list(errors)})
    yield _table(subject, errors, correlations)


def _first_steps(subject: Subject) -> Iterator[Block]:
    """Without a run of errors in any series, those of many series still have a distribution."""
    samples = subject.samples
    scales = samples.training.naive_error(None, 1)[:, None]
    scaled = {
        o.model: (points_of(o)[..., 0] - samples.actual[..., 0]) / np.where(scales, scales, np.nan)
        for o in subject.outcomes
    }
    errors = {
        model: values.reshape(1, -1)
        for model, values in scaled.items()
        if np.count_nonzero(~np.isnan(values)) >= 2 * _FEWEST_ERRORS and np.nanstd(values) > 0
    }
    if errors:
        caption = "First-step errors in the test, scaled by series. A distribution off 0 is a bias."
        plots = [_distribution(subject, errors)]
        yield Figure(subject.named("residuals"), caption, plots, {"model": list(errors)})
    untrained = all(outcome.train is None for outcome in subject.outcomes)
    remedy = " Set `backtest.train_scores` to check those of the training data." * untrained
    yield Paragraph(f"There are too few consecutive errors to look for a pattern in them.{remedy}")


def _errors(subject: Subject, outcome: Outcome, rows: Ints, tested: bool) -> Floats:
    """By series and period, for the series that have enough of them and whose errors vary."""
    schedule, values = subject.trial.schedule, subject.trial.dataset.panel.values[rows]
    forecasts = np.full(values.shape, np.nan)
    if tested:
        forecasts[:, schedule.columns[:, 0]] = points_of(outcome)[rows, :, 0]
    elif outcome.train is not None:
        forecasts[:, schedule.training] = outcome.train[rows]
    errors = forecasts - values
    span = np.fmax.reduce(errors, axis=1) - np.fmin.reduce(errors, axis=1)
    varying = span > 1e-9 * np.fmax.reduce(np.abs(values), axis=1)
    usable: Floats = errors[varying & (np.sum(~np.isnan(errors), axis=1) >= _FEWEST_ERRORS)]
    return usable


def autocorrelations(errors: Floats, lags: int) -> Floats:
    """By series and lag from 1. A pair with a missing value adds nothing."""
    centred = np.nan_to_num(errors - mean_of_defined(errors)[:, None])
    products = [(centred[:, lag:] * centred[:, :-lag]).sum(axis=1) for lag in range(1, lags + 1)]
    return np.asarray(np.transpose(products) / np.sum(centred**2, axis=1, keepdims=True))


def ljung_box(errors: Floats, correlations: Floats) -> Floats:
    """Each series' p-value for having no autocorrelation."""
    count, lags = np.sum(~np.isnan(errors), axis=1, keepdims=True), correlations.shape[1]
    terms = count * (count + 2) * correlations**2 / np.maximum(count - np.arange(1, lags + 1), 1)
    return np.asarray(special.chdtrc(lags, terms.sum(axis=1)))


def _pattern(subject: Subject, correlations: dict[str, Floats], count: int) -> Plot:
    lags = np.arange(1, next(iter(correlations.values())).shape[1] + 1)
    bound, ends = np.full(2, Z_95 / np.sqrt(count)), np.array([0, len(lags) + 1])
    traces = [Trace("band", ends, 0 * bound, GREY, "range of chance", -bound, bound)]
    traces += [
        Trace("bars", lags, values.mean(axis=0), subject.colour_of(model), when={"model": at})
        for at, (model, values) in enumerate(correlations.items())
    ]
    return Plot("Autocorrelation", traces, "lag")


def _distribution(subject: Subject, errors: dict[str, Floats]) -> Plot:
    centres = (_EDGES[1:] + _EDGES[:-1]) / 2
    traces = [Trace("dashes", centres, 100 * np.diff(special.ndtr(_EDGES)), GREY, "normal")]
    for at, (model, values) in enumerate(errors.items()):
        scores = (values / np.nanstd(values, axis=1, keepdims=True))[~np.isnan(values)]
        shares = 100 * np.histogram(np.clip(scores, -4, 4), _EDGES)[0] / len(scores)
        traces.append(Trace("bars", centres, shares, subject.colour_of(model), when={"model": at}))
    return Plot("Distribution", traces, "error, in standard deviations", "% of errors")


def _table(subject: Subject, errors: dict[str, Floats], correlations: dict[str, Floats]) -> Table:
    single = subject.trial.dataset.panel.n_series == 1
    rows = []
    for model, values in errors.items():
        p_values = ljung_box(values, correlations[model])
        failing = figure_cell(100 * np.mean(p_values < ALPHA), wording.percent)
        lean = subject.standings.entry(model).lean.value
        rows.append(
            [
                Cell(model),
                figure_cell(lean, wording.signed_percent),
                figure_cell(round(correlations[model][:, 0].mean(), 3), "{:.2f}".format),
                figure_cell(p_values[0], wording.probability) if single else failing,
            ]
        )
    test = "Ljung-Box p" if single else "series that fail Ljung-Box"
    note = (
        "A p-value under 0.05 means that a pattern is left."
        if single
        else "By chance alone, about 5% would fail."
    )
    header = ["model", "bias in the test", "autocorrelation at lag 1", test]
    return Table(header, rows, note=note, name=subject.named("residuals"))
