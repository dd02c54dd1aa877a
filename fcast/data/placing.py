"""Giving each row its period: the calendar, its working days and its clock."""

from dataclasses import replace

import numpy as np

from fcast.data.calendars import DAY, WEEKDAYS, Calendar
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
    if calendar.unit == "second" and calendar.step < DAY and len(calendar.weekdays) == 7:
        times, calendar = _in_utc(records, calendar, options.timezone, notes)
    positions = calendar.positions(times)
    if calendar.lead:
        _note_moved(records, calendar, positions, notes)
    return records, positions, calendar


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
    records: Records, calendar: Calendar, zone: str | None, notes: list[Note]
) -> tuple[Times, Calendar]:
    """Count hours as they passed, so that a clock change makes neither a gap nor a duplicate."""
    offsets = records.offsets
    if offsets is None and zone:
        offsets, skipped = zone_offsets(records.times, records.series, zone)
        if skipped.any():
            row = int(skipped.argmax())
            raise InputError(
                f"{records.table.place(row)}: the clocks of {zone} skipped {records.time_at(row)}.\n"
                "Remove `timezone` if these times do not follow the clock changes."
            )
    if offsets is None:
        return records.times, calendar
    instants = records.times - offsets
    known, rows = np.unique(instants, return_index=True)
    changes = np.flatnonzero(np.diff(offsets[rows], prepend=offsets[rows[0]] - 1))
    if not zone and len(changes) > 4 + np.ptp(known).astype(int) / (90 * DAY):
        raise InputError(
            f"{records.table.name} mixes time zones. Set `timezone` to the one to use."
        )
    # Steps of several hours may keep to the local clock, as shifts do, rather than to UTC.
    if len(np.unique(known.view(np.int64) % calendar.step)) > len(
        np.unique(records.times.view(np.int64) % calendar.step)
    ):
        return records.times, calendar
    if count := len(changes) - 1:
        notes.append(Note("inferred", f"Allowed for {counted(count, 'clock change')}.", count))
    anchor = calendar.anchor - int(offsets[rows[0]])
    if calendar.lead and calendar.step > 3600:
        anchor = int(known[0].astype(np.int64)) - calendar.lead
    clock = Clock(zone, known[changes], offsets[rows[changes]])
    return instants, replace(calendar, anchor=anchor, clock=clock)


def _note_moved(records: Records, calendar: Calendar, positions: Ints, notes: list[Note]) -> None:
    unit = {"month": "M8[M]", "second": "M8[D]" if calendar.step > DAY else "M8[s]"}.get(
        calendar.unit, "i8"
    )
    sample = slice(None, None, len(positions) // 1_000_000 + 1)
    moved = calendar.stamps(positions[sample]).astype(unit) != records.times[sample].astype(unit)
    if moved.any():
        row, count = int(moved.argmax()) * sample.step, int(moved.sum()) * sample.step
        text = f"Moved {counted(count, 'row')} to the nearest period, such as {records.table.place(row)}."
        notes.append(Note("moved", text, count))
