"""When each shipment was first seen at each event of the chain."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fcast.data.calendars import DAY
from fcast.data.reader import read_table
from fcast.data.table import Table, distinct, listing
from fcast.data.tracking_tables import Timeline, keys_of, positions, read_shipments, tally
from fcast.dataset import Note
from fcast.errors import InputError
from fcast.panel import Floats, Ints
from fcast.spec.base import suggestion
from fcast.spec.dataset import DataOptions
from fcast.spec.tracking import Events, Tracking

# So few days of events after so long a silence are more likely a wrong date than the log's end.
_STRAY_DAYS, _SILENCE = 3, 60


@dataclass(frozen=True)
class Log:
    """Times are seconds on the `timeline`, and NaN where there is none by `as_of`.

    `events` has a row for each event of the chain and a column for each of the `shipments`.
    """

    shipments: Table
    events: Floats
    shipped: Floats
    due: Floats
    as_of: float
    timeline: Timeline


def read_log(options: DataOptions, tracking: Tracking, notes: list[Note]) -> Log:
    timeline = Timeline(options, notes)
    table = read_shipments(options, tracking, notes)
    if tracking.events:
        events = _from_rows(table, tracking, tracking.events, timeline)
    else:
        events = _from_columns(table, tracking, timeline)
    # The log ends at one time for every series, whichever of them `where` keeps.
    as_of = _as_of(events, table, tracking, timeline)
    kept = table.where(options.where, notes)
    if kept is not table:
        events = events[:, table.matches(options.where)]
    tally(notes, "after_as_of", events > as_of, "event", "after `as_of` left out")
    events[events > as_of] = np.nan
    shipped = _shipped(kept, events, tracking, timeline)
    shipped[shipped > as_of] = np.nan
    due = timeline.read(kept, tracking.due)
    tally(notes, "timezone", timeline.converted, "time", f"moved to {options.timezone}")
    _note_faults(events, notes)
    return Log(kept, events, shipped, due, as_of, timeline)


def _from_columns(table: Table, tracking: Tracking, timeline: Timeline) -> Floats:
    return np.array(
        [
            np.fmin.reduce([timeline.read(table, name) for name in tracking.names_of(event)])
            for event in tracking.chain
        ]
    )


def _from_rows(shipments: Table, tracking: Tracking, given: Events, timeline: Timeline) -> Floats:
    """Of a repeated event the first counts, so that no later row changes what was known."""
    notes, key = timeline.notes, str(tracking.id)
    table = read_table(given.source, [given.id or key, given.event, given.time], notes)
    owners = positions(keys_of(table, [given.id or key]), keys_of(shipments, [key]))
    if (owners < 0).all():
        raise InputError(
            f"no {given.id or key} of {table.name} is a {key} of {shipments.name}. "
            "Check `tracking.id` and `tracking.events.id`."
        )
    stages, times = _stages(table, given.event, tracking), timeline.read(table, given.time)
    usable = np.ones(len(table), bool)
    for kind, faulty, text in [
        ("other_events", stages < 0, "outside the chain"),
        ("unmatched", owners < 0, "of no known shipment"),
        ("untimed", np.isnan(times), "without a time"),
    ]:
        tally(notes, kind, usable & faulty, "event", f"{text} left out")
        usable &= ~faulty
    first = np.full(len(tracking.chain) * len(shipments), np.inf)
    np.minimum.at(first, (stages * len(shipments) + owners)[usable], times[usable])
    first[np.isinf(first)] = np.nan
    repeats = int(usable.sum() - np.count_nonzero(~np.isnan(first)))
    tally(notes, "repeated", repeats, "repeated event", "left out; the first of each counts")
    return first.reshape(len(tracking.chain), len(shipments))


def _stages(table: Table, column: str, tracking: Tracking) -> Ints:
    """Each row's position in the chain, whatever the case of its name; -1 for another event."""
    codes, texts = distinct(table.column(column))
    stages = np.full(len(texts), -1)
    for stage, event in enumerate(tracking.chain):
        names = tracking.names_of(event)
        matching = texts.str.casefold().isin([name.casefold() for name in names]).to_numpy()
        if not matching.any():
            raise InputError(
                f"{table.name}: {column} is never {listing(names)}, which `tracking.chain` has; "
                f"{suggestion(names[0], texts[:50])}"
            )
        stages[matching] = stage
    return stages[codes]


def _shipped(table: Table, events: Floats, tracking: Tracking, timeline: Timeline) -> Floats:
    """The first sign that a shipment is on its way: a later scan stands in for an absent one."""
    name = tracking.shipped or tracking.chain[0]
    if name in tracking.chain:
        return np.asarray(np.fmin.reduce(events[tracking.chain.index(name) :]))
    return np.asarray(np.fmin(timeline.read(table, name), events[-1]))


def _as_of(events: Floats, table: Table, tracking: Tracking, timeline: Timeline) -> float:
    """The last moment that the log covers."""
    if np.isnan(events).all():
        raise InputError(f"no shipment of {table.name} has an event of `tracking.chain`.")
    if tracking.as_of:
        return float(timeline.instants(np.array([np.datetime64(tracking.as_of) + 1]))[0]) - 1
    days = np.sort(pd.unique(np.floor(events[~np.isnan(events)] / DAY)))[-_STRAY_DAYS - 1 :]
    for silence in np.flatnonzero(np.diff(days) > _SILENCE)[:1]:
        row = int(np.argmax((events >= days[silence + 1] * DAY).any(axis=0)))
        before, after = (days[silence : silence + 2] * DAY).astype("M8[s]").astype("M8[D]")
        raise InputError(
            f"{table.place(row)}: this shipment has an event on or after {after}, though the "
            f"others end on {before}. Parcels not yet due would count as overdue.\n"
            "Correct the date, or set `tracking.as_of` to the last day that the events cover."
        )
    return float(np.nanmax(events))


def _note_faults(events: Floats, notes: list[Note]) -> None:
    seen = ~np.isnan(events)
    passed = np.logical_or.accumulate(seen[::-1])[::-1]
    tally(notes, "absent", passed & ~seen, "event", "absent where a later one was seen")
    early = events[1:] < np.fmax.accumulate(events)[:-1]
    tally(notes, "out_of_order", early, "event", "out of order; no hop is timed backwards")
