"""What `fcast init` proposes for a file: how to read it, how to test on it, and which models."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError

from fcast.data.assemble import Align
from fcast.data.calendars import Calendar, usual_horizon
from fcast.data.frequency import infer_calendar
from fcast.data.gaps import UnsettledGapsError
from fcast.data.prepare import build
from fcast.data.reading import Reading, read
from fcast.data.records import Records, read_records
from fcast.data.roles import NEARLY_UNIQUE, unclaimed
from fcast.data.vocabulary import names_only
from fcast.dataset import Dataset, Note
from fcast.errors import InputError
from fcast.panel import Panel
from fcast.spec import document
from fcast.spec.dataset import DataOptions, Resample
from fcast.spec.keypath import assign

MOST_SERIES_FOR_ARIMA = 1000
FEWEST_SERIES_TO_POOL = 20
LONG_SEASON = 24
SHORTEST_TEST = 10
"""The verdict cannot tell models apart on fewer periods."""
NUMBERED = {
    "hour": "hourly",
    "day": "daily",
    "week": "weekly",
    "month": "monthly",
    "quarter": "quarterly",
}

Choices = dict[str, tuple[Any, str]]
"""Values for keys of a spec, each with its reason."""


@dataclass(frozen=True)
class Proposal:
    """`options` holds every role. `reasons` explains the keys that the user did not give."""

    options: DataOptions
    reasons: Mapping[str, str]
    implied: list[str]
    unused: list[str]
    dataset: Dataset
    backtest: Choices
    models: list[Any]


def spec_stem(file: Path) -> str:
    """sales for sales.csv.gz, and a folder's name for all the files in it."""
    name = Path(file.name.removesuffix(".gz")).stem
    return re.sub(r"[*?]", "", name).strip("-_. ") or file.absolute().parent.name or "data"


def given_options(given: dict[str, Any], settings: list[str]) -> DataOptions:
    """The options from the flags, and from each `--set key=value`."""
    for setting in settings:
        key, equals, text = setting.partition("=")
        try:
            if not equals:
                raise ValueError("write it as key=value")
            # A date format or a separator is meant as typed, though YAML would refuse it.
            value = document.parse(text).content if text.startswith(("[", "{", '"')) else text
            assign(given, key.strip(), value)
        except ValueError as error:
            raise InputError(f"--set {setting}: {error}") from error
    try:
        return DataOptions.model_validate(given)
    except ValidationError as error:
        detail = error.errors()[0]
        key = ".".join(map(str, [*detail["loc"], detail.get("ctx", {}).get("key", "")])).strip(".")
        raise InputError(
            f"{key or 'init'}: {detail['msg'].removeprefix('Value error, ')}"
        ) from error


def propose(given: DataOptions) -> Proposal:
    """Settle what a spec must say, and prove it by reading the file that way."""
    notes: list[Note] = []
    reading = read(given, (), notes, from_flags=True)
    records = read_records(reading.table, reading.stamps, reading.options, (), [])
    choices = _period_choices(reading, records)
    align = _alignment(records, choices)

    def attempt() -> tuple[DataOptions, Dataset]:
        options = reading.options.model_copy(
            update={key: value for key, (value, _) in choices.items()}
        )
        settled = Reading(reading.table, reading.stamps, options, reading.test_from)
        return options, build(settled, align, 0, (), list(notes))

    try:
        options, dataset = attempt()
    except UnsettledGapsError:
        choices["gaps"] = _gaps(records)
        options, dataset = attempt()
    backtest = _backtest(dataset, align)
    return Proposal(
        options,
        {key: reason for key, (_, reason) in choices.items()},
        [key for key in reading.table.implied if not getattr(given, key)],
        unclaimed(reading.table, options) if not reading.table.implied else [],
        dataset,
        backtest,
        _models(dataset.panel, backtest["test"][0]),
    )


def _period_choices(reading: Reading, records: Records) -> Choices:
    """Sum transactions by period, and regular rows into a longer `freq`."""
    options, calendar = reading.options, infer_calendar(records)
    choices: Choices = {}
    if options.duplicates == "error" and _are_transactions(reading, records, calendar):
        choices["duplicates"] = "sum", "CHECK: a period's rows are added up; or mean, last"
        if not options.freq and (calendar is None or calendar.frequency == "subhourly"):
            choices["freq"] = "daily", "or hourly, weekly, monthly"
    elif (
        options.freq
        and options.duplicates == "error"
        and not options.resample
        and calendar
        and calendar.unit != "number"
        and calendar.seconds < Calendar.of(options.freq).seconds
    ):
        reason = f"{calendar.describe()} rows are summed; add `how: mean` for prices and levels"
        choices["resample"] = Resample(to=options.freq, how="sum"), reason
        choices["freq"] = None, ""
    elif calendar and calendar.unit == "number" and not options.freq:
        for word, freq in NUMBERED.items():
            if names_only(options.time[0], word):
                choices["freq"] = freq, "from the time column's name; it sets the season"
    return choices


def _are_transactions(reading: Reading, records: Records, calendar: Calendar | None) -> bool:
    """A stray or copied row in a regular table is a mistake to report, not a transaction."""
    if calendar is None or records.table.melted:
        return calendar is None
    rows = pd.DataFrame({"series": records.series, "period": calendar.positions(records.times)})
    repeats = int(rows.duplicated().sum())
    if not repeats or repeats == reading.table.frame.duplicated().sum() * len(
        reading.options.target
    ):
        return False
    spans = rows.groupby("series")["period"].agg(["min", "max"])
    sparse = len(rows) < 0.8 * (spans["max"] - spans["min"] + 1).sum()
    return bool(sparse or repeats > (1 - NEARLY_UNIQUE) * len(rows))


def _alignment(records: Records, choices: Choices) -> Align:
    present = ~np.isnan(records.values)
    lasts = pd.Series(records.times[present]).groupby(records.series[present]).max()
    scattered = (lasts == lasts.max()).mean() < 0.5 and not _are_sales_counts(records)
    numbered = records.table.melted and records.times.dtype.kind != "M" and lasts.nunique() > 1
    return "end" if "duplicates" not in choices and (scattered or numbered) else "calendar"


def _are_sales_counts(records: Records) -> bool:
    """Small counts that are never 0 come from a system that writes no row for no sale."""
    values = records.values[~np.isnan(records.values)]
    return bool(
        values.size and (values % 1 == 0).all() and values.min() == 1 and np.median(values) <= 20
    )


def _gaps(records: Records) -> tuple[str, str]:
    if _are_sales_counts(records):
        return "zero", "CHECK: many dates are absent, and no row holds 0; or missing, ignore"
    return "missing", "CHECK: many dates are absent; zero if nothing happened then; or ignore"


def _backtest(dataset: Dataset, align: Align) -> Choices:
    """Three to six horizons are held out, so that the verdict rests on several origins."""
    panel = dataset.panel
    history = panel.n_periods - (int(np.median(panel.starts)) if align == "end" else 0)
    # Training keeps two seasons, or else one, wherever that leaves a tenth to test on.
    spare = [history - seasons * panel.season - 1 for seasons in (2, 1, 0)]
    most = max(min(history * 3 // 10, next((n for n in spare if n > history // 10), 1)), 1)
    horizon = dataset.horizon or max(min(usual_horizon(panel), most // 3), 1)
    wanted = max(6 * horizon, 30) if panel.n_series < FEWEST_SERIES_TO_POOL else max(3 * horizon, 6)
    test = dataset.test or max(
        min(most, wanted) // horizon * horizon, min(most, wanted, SHORTEST_TEST)
    )
    choices: Choices = {
        "horizon": (horizon, "periods forecast from each origin"),
        "test": (test, f"the last periods, of {history:,}, are held out"),
    }
    if align == "end":
        choices["align"] = "end", "the series end at different times"
    return choices


def _models(panel: Panel, test: int) -> list[Any]:
    baselines = (
        ["naive", "seasonal_naive"]
        if 1 < panel.season <= panel.n_periods - test
        else ["naive", "drift"]
    )
    present = panel.values[~np.isnan(panel.values)]
    if np.mean(present == 0) >= 0.5:
        return [baselines[0], "mean", "ses", {"type": "croston", "variant": "sba"}, "tsb", "auto"]
    arima = (
        panel.n_series <= MOST_SERIES_FOR_ARIMA
        and panel.season < LONG_SEASON
        and present.size < 200_000
    )
    return [*baselines, "ets", "theta", *["auto_arima"] * arima, "auto"]
