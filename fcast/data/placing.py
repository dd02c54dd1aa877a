"""Giving each row its period: the calendar, its working days and its clock."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fcast.data.calendars import DAY, HOUR, WEEKDAYS, Calendar
from fcast.data.clocks import Clock, zone_offsets
from fcast.data.frequency import infer_calendar, unused_weekdays
from fcast.data.records import Records
from fcast.dataset import Note
from fcast.errors import InputError
from fcast.panel import Ints, Times
from fcast.spec.dataset import DataOptions
from fcast.wording import counted


def place(
    records: Records, options: DataOptions, notes: list[Note]
) -> tuple[Records, Ints, Calendar]:
    """The rows that are on the calendar, the position of each, and the calendar."""
    calendar = _on_working_days(_calendar(records, options), records, options, notes)
    if len(calendar.weekdays) < 7 and (closed := ~calendar.is_open(records.times)).any():
        if closed.all():
            raise InputError(f"{records.table.name}: `drop_weekdays` leaves no rows.")
        count = int(closed.sum())
        notes.append(Note("rows", f"Left out {counted(count, 'row')} on dropped weekdays.", count))
        records = records.take(~closed)
    times = records.times
    unbroken = calendar.unit == "second" and calendar.step < DAY and len(calendar.weekdays) == 7
    if unbroken and (offsets := _offsets(records, options.timezone)) is not None:
        times, calendar = _in_utc(records, offsets, calendar, options.timezone, notes)
    if calendar.lead and calendar.unit != "number":
        _note_moved(records, calendar, times, notes)
    return records, calendar.positions(times), calendar


def _calendar(records: Records, options: DataOptions) -> Calendar:
    inferred = infer_calendar(records)
    if inferred and (inferred.unit == "number" or options.freq in (None, inferred.frequency)):
        return inferred
    if options.freq:
        return Calendar.of(options.freq)
    if len(np.unique(records.times)) == 1:
        raise InputError(
            f"{records.table.name}: every row is for {records.time_at(0)}. Check `time`."
        )
    if options.duplicates == "sum":
        return Calendar.of("daily")
    raise InputError(
        f"{records.table.name}: the times keep to no regular step.\n"
        "Set `freq`, and `duplicates: sum` or `mean` to combine the rows of a period."
    )


def _on_working_days(
    calendar: Calendar, records: Records, options: DataOptions, notes: list[Note]
) -> Calendar:
    if not calendar.has_weekdays:
        if options.drop_weekdays:
            raise InputError(
                f"{records.table.name} is {calendar.describe()}: `drop_weekdays` is for daily "
                "data or finer. Remove it."
            )
        return calendar
    dropped = unused_weekdays(records) if options.drop_weekdays is None else options.drop_weekdays
    if dropped and options.drop_weekdays is None:
        text = f"No value falls on {', '.join(dropped)}: not in the calendar (`drop_weekdays`)."
        notes.append(Note("inferred", text))
    return replace(
        calendar, weekdays=tuple(n for n, name in enumerate(WEEKDAYS) if name not in dropped)
    )


def _in_utc(
    records: Records, offsets: Ints, calendar: Calendar, zone: str | None, notes: list[Note]
) -> tuple[Times, Calendar]:
    """Count hours as they passed, so that a clock change makes neither a gap nor a duplicate."""
    instants = records.times - offsets
    seen, rows = np.unique(instants, return_index=True)
    changes = np.flatnonzero(np.diff(offsets[rows], prepend=offsets[rows[0]] - 1))
    if not zone and len(changes) > 4 + np.ptp(seen.view(np.int64)) / (90 * DAY):
        raise InputError(f"{records.table.name} mixes time zones. Choose one with `timezone`.")

    def phases(times: Times) -> int:
        return len(np.unique(times.view(np.int64) % calendar.step))

    # Steps of several hours may keep to the local clock, as shifts do, rather than to UTC.
    if phases(seen) > phases(records.times):
        return records.times, calendar
    if count := len(changes) - 1:
        notes.append(Note("inferred", f"Allowed for {counted(count, 'clock change')}.", count))
    anchor = calendar.anchor - int(offsets[rows[0]])
    if calendar.lead and calendar.step > HOUR:
        anchor = int(seen[0].astype(np.int64)) - calendar.lead
    clock = Clock(zone, seen[changes], offsets[rows[changes]])
    return instants, replace(calendar, anchor=anchor, clock=clock)


def _offsets(records: Records, zone: str | None) -> Ints | None:
    if records.offsets is not None or zone is None:
        return records.offsets
    offsets, skipped = zone_offsets(records.times, records.series, zone)
    if skipped.any():
        row = int(skipped.argmax())
        raise InputError(
            f"{records.table.place(row)}: the clocks of {zone} skipped {records.time_at(row)}.\n"
            "Remove `timezone` if these times do not follow the clock changes."
        )
    return offsets


def _note_moved(records: Records, calendar: Calendar, times: Times, notes: list[Note]) -> None:
    """Count the rows that are not on their period's month, or for weeks on its day."""
    unit = "M" if calendar.unit == "month" else "D" if calendar.step > DAY else "s"
    codes, seen = pd.factorize(times)
    stamps = replace(calendar, clock=None).stamps(calendar.positions(seen))
    moved = (stamps.astype(f"M8[{unit}]") != seen.astype(f"M8[{unit}]"))[codes]
    if count := int(moved.sum()):
        example = records.table.place(int(moved.argmax()))
        text = f"Moved {counted(count, 'row')} to the nearest period, such as {example}."
        notes.append(Note("moved", text, count))
