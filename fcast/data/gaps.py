"""Absent dates: what they mean, and when they betray a mistyped date."""

import numpy as np
import pandas as pd

from fcast.data.calendars import DAY, Calendar
from fcast.data.cells import Cells
from fcast.data.records import Records
from fcast.dataset import Note
from fcast.errors import InputError
from fcast.panel import Ints
from fcast.spec.dataset import DataOptions
from fcast.wording import counted

MOST_ABSENT = 0.1
MOST_PERIODS = 5_000_000
MEANINGS = {"missing": "missing", "zero": "zero", "ignore": "passed over"}


class UnsettledGapsError(InputError):
    """So many dates are absent that the user must say what that means."""


def refuse_strays(records: Records, positions: Ints, calendar: Calendar, related: bool) -> None:
    """A few dates that lie a year or more from all the rest are mistyped.

    Unless the series are `related`, one of them may lie there whole.
    """
    used = np.sort(pd.unique(positions))
    if len(used) < 4:
        return
    split = int(np.diff(used).argmax()) + 1
    gap = int(used[split] - used[split - 1])
    strays, rest = sorted((used[:split], used[split:]), key=len)
    far = 1000 if calendar.unit == "number" else max(360 * DAY / calendar.seconds, 24)
    if len(strays) <= max(0.01 * len(used), 1) and gap > max(MOST_ABSENT * np.ptp(rest), far):
        astray = np.isin(positions, strays)
        row = int(astray.argmax())
        if not related and records.series[row] not in records.series[~astray]:
            return
        raise InputError(
            f"{records.table.place(row)}: {records.time_at(row)} is {gap:,} periods from the other "
            "rows.\nCorrect it if it is mistyped, or keep it out with `start` or `end`."
        )


def settle_gaps(cells: Cells, end: int, options: DataOptions, notes: list[Note]) -> str:
    """What an absent date is, counting those between a series' rows up to `end`."""
    records = cells.records
    holes = np.diff(cells.positions) - 1
    holes[(np.diff(records.series) != 0) | (cells.positions[1:] > end)] = 0
    absent = int(holes.sum())
    gaps = options.gaps or ("zero" if options.duplicates == "sum" else "missing")
    if not absent:
        return gaps
    row = int(holes.argmax())
    longest = (
        f"{records.table.place(row, row + 1)}: {records.describe(records.series[row])} skips from "
        f"{records.time_at(row)} to {records.time_at(row + 1)}"
    )
    if holes[row] > MOST_PERIODS and gaps != "ignore":
        raise InputError(
            f"{longest}, which is more than the limit of {MOST_PERIODS:,} periods.\n"
            "Correct the date, or keep it out with `start` or `end`."
        )
    share = absent / (absent + int((cells.positions <= end).sum()))
    if share > MOST_ABSENT and gaps == "missing" and not options.gaps:
        raise UnsettledGapsError(
            f"{longest}. In all, {share:.0%} of the periods ({absent:,}) have no row.\n"
            "Set `gaps` to `missing` (not recorded), `zero` (nothing happened) or "
            "`ignore` (rows count as consecutive)."
        )
    first = cells.calendar.stamps(cells.positions[[np.argmax(holes > 0)]] + 1)[0]
    example = str(first).removesuffix("T00:00:00")
    text = f"{counted(absent, 'absent period')}, such as {example}: {MEANINGS[gaps]} (`gaps`)."
    notes.append(Note("gaps", text, absent))
    return gaps
