"""From shipments and their events to the share of late parcels, as it could have been known.

A period's share is fixed once the last of its deadlines has passed, which sets the dataset's
delay. A covariate counts an event in the period in which it happened, whatever came of the parcel.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from fcast.data.assemble import Align, assemble
from fcast.data.calendars import HOUR, WEEKDAYS, Calendar
from fcast.data.dates import within
from fcast.data.placing import place
from fcast.data.records import Records
from fcast.data.tracking_log import Log, read_log
from fcast.data.tracking_tables import tally
from fcast.dataset import Dataset, Note
from fcast.errors import InputError
from fcast.panel import Bools, Floats, Ints, Labels
from fcast.spec.dataset import DataOptions
from fcast.spec.tracking import Tracking
from fcast.wording import counted

TARGET = "late_share"
_SETTLED = "settled"
_IDLE_KEYS = ["time", "target", "known", "past", "static", "categorical", "freq", "valid", "gaps"]
_IDLE_KEYS += ["duplicates", "resample"]


def prepare_tracking(
    options: DataOptions, align: Align, ahead: int, supplied: Sequence[str] = ()
) -> Dataset:
    """The late share of each series and period, with the events' counts and hops as `past`."""
    tracking = options.tracking
    assert tracking
    _refuse_idle_keys(options, align, supplied)
    notes: list[Note] = []
    log = read_log(options, tracking, notes)
    series, keys = log.shipments.series(options.series)
    parcels = _parcels(log, series, keys, options, tracking, notes)

    options = options.model_copy(update={"freq": tracking.period, "gaps": "missing"})
    parcels, _, placed = place(parcels, options, notes)
    calendar = replace(Calendar.of(tracking.period), weekdays=placed.weekdays)
    parcels, delay = _settled(parcels, log, calendar, notes)
    shares, kept = _shares(parcels, calendar, tracking.min_periods, notes)
    closed = [day for number, day in enumerate(WEEKDAYS) if number not in calendar.weekdays]
    options = options.model_copy(update={"drop_weekdays": closed})
    dataset = assemble(shares, options, align, ahead, notes)

    rows = np.where(kept, np.cumsum(kept) - 1, -1)[series]
    first = int(calendar.positions(dataset.panel.times[0, :1])[0])
    past = _covariates(log, tracking.chain, rows, calendar, first, dataset.panel.values.shape)
    sources = [options.source, *tracking.sources()]
    return replace(
        dataset,
        panel=replace(dataset.panel, past=past),
        simulated=any((source.builtin or "").startswith("simulated") for source in sources),
        delay=delay,
        bounds=(0.0, 1.0),
    )


def _refuse_idle_keys(options: DataOptions, align: Align, supplied: Sequence[str]) -> None:
    for key in _IDLE_KEYS:
        default = DataOptions.model_fields[key].get_default(call_default_factory=True)
        if getattr(options, key) != default:
            raise InputError(
                f"`{key}` has no meaning beside `tracking`, which makes the target, its periods "
                "and its covariates. Remove it."
            )
    if align == "end":
        raise InputError("tracking data has one calendar. Remove `backtest.align: end`.")
    if supplied:
        raise InputError("tracking data has no column of forecasts. Remove the `column` model.")


def _parcels(
    log: Log,
    series: Ints,
    keys: dict[str, Labels],
    options: DataOptions,
    tracking: Tracking,
    notes: list[Note],
) -> Records:
    """A record for each parcel that counts: 1 if late, at the start of its period."""
    # On the local clock, so that a day's grace ends at midnight on a day of 23 hours too.
    grace = np.timedelta64(round(tracking.late_after), "s")
    deadline = log.timeline.instants(log.timeline.local(log.due) + grace)
    counts = _tally_outcomes(log, deadline, options, notes)

    blank = np.any([labels == "" for labels in keys.values()] or [[False]], axis=0)
    too_long = log.due - log.shipped > (tracking.longest_promise or np.inf)
    # At its deadline such an order was not yet a parcel, and might never have become one.
    belated = tracking.by == "due" and tracking.shipped_after_deadline == "drop"
    times = log.timeline.local(log.due if tracking.by == "due" else log.shipped)
    for kind, rows, reason in [
        ("no_series", blank[series], "with an empty `series` column"),
        ("long_promise", too_long, "promised for longer than `longest_promise`"),
        ("shipped_late", belated & (log.shipped >= deadline), "shipped after the deadline"),
        ("outside", ~within(times, options), "outside `start` and `end`"),
    ]:
        tally(notes, kind, counts & rows, "parcel", f"{reason}: not in the shares")
        counts &= ~rows
    if not counts.any():
        found = " ".join(note.text for note in notes)
        raise InputError(f"{log.shipments.name}: no parcel is left to count.\n{found}")

    calendar = Calendar.of(tracking.period)
    return Records(
        log.shipments.without_cells().take(counts),
        TARGET,
        series[counts],
        keys,
        calendar.stamps(calendar.positions(times[counts])),
        1.0 - (log.events[-1] < deadline)[counts],
        past={_SETTLED: np.maximum(deadline - 1, log.shipped)[counts]},
    )


def _tally_outcomes(log: Log, deadline: Floats, options: DataOptions, notes: list[Note]) -> Bools:
    """Note what became of the shipments, and return which are parcels with a due date."""
    parcels = ~np.isnan(log.shipped)
    if options.exclude:
        parcels &= ~log.shipments.matches(options.exclude)
    reason = "never shipped" + " or matched by `exclude`" * bool(options.exclude)
    tally(notes, "never_shipped", ~parcels, "shipment", f"{reason}: no parcels")
    delivered = log.events[-1]
    waiting = np.isnan(delivered)
    for kind, rows, text in [
        ("on_time", delivered < deadline, "delivered on time"),
        ("delivered_late", delivered >= deadline, "delivered late"),
        ("overdue", waiting & (deadline - 1 <= log.as_of), "overdue and undelivered: late"),
        ("not_yet_due", waiting & (deadline - 1 > log.as_of), "not yet due: unknown"),
        ("no_due_date", np.isnan(deadline), "without a due date: not in the shares"),
    ]:
        tally(notes, kind, parcels & rows, "parcel", text)
    return np.asarray(parcels & ~np.isnan(deadline))


def _settled(
    parcels: Records, log: Log, calendar: Calendar, notes: list[Note]
) -> tuple[Records, int]:
    """The parcels of the periods whose share is known by the log's end, and how long that takes.

    A period counts whole or not at all: its early arrivals alone would flatter it.
    """
    periods = calendar.positions(parcels.times)
    waits = _periods(parcels.past[_SETTLED], log, calendar) - periods
    delay = max(int(waits.max()), 0)
    known = periods + delay <= _last_whole_period(log, calendar)
    slowest = parcels.table.place(int(waits.argmax()))
    if not known.any():
        raise InputError(
            f"{slowest}: this parcel's outcome is known {counted(delay, 'period')} after its own, "
            "and no period is that long before the last event.\nCheck its dates, or set "
            "`tracking.longest_promise` or `tracking.by: due`."
        )
    if delay:
        text = f"A share is known {counted(delay, 'period')} later (`delay`), as for {slowest}."
        notes.append(Note("delay", text))
    tally(notes, "unsettled", ~known, "parcel", "in periods not yet known: not in the shares")
    return parcels.take(known), delay


def _shares(
    parcels: Records, calendar: Calendar, least: int, notes: list[Note]
) -> tuple[Records, Bools]:
    """A record for each period with parcels, and which series have at least `least` of them."""
    periods = calendar.positions(parcels.times)
    cells = parcels.series * (np.ptp(periods) + 1) + periods - periods.min()
    _, witnesses, cells, sizes = np.unique(cells, True, True, True)
    shares = replace(parcels.take(witnesses), values=np.bincount(cells, parcels.values) / sizes)
    lengths = np.bincount(shares.series, minlength=shares.n_series)
    kept = lengths >= least
    if not kept.any():
        raise InputError(
            f"{parcels.table.name}: the longest series has {counted(lengths.max(), 'period')} "
            "with parcels. Lower `tracking.min_periods`."
        )
    short = ~kept & (lengths > 0)
    tally(notes, "series", short, "series", f"with under {least} periods left out (`min_periods`)")
    return replace(shares.take(kept[shares.series]).renumbered(kept), past={}), kept


def _covariates(
    log: Log,
    chain: Sequence[str],
    rows: Ints,
    calendar: Calendar,
    first: int,
    shape: tuple[int, ...],
) -> dict[str, Floats]:
    """Each event's count, and each hop's mean hours, in the period in which the hop ended.

    `rows` is each shipment's row in the panel, or -1, and `first` the panel's first period.
    """
    height, width = shape
    nowhere = height * width
    unseen = np.arange(width) > _last_whole_period(log, calendar) - first

    def cells_of(times: Floats) -> Ints:
        columns = _periods(np.nan_to_num(times, nan=log.as_of), log, calendar) - first
        inside = ~np.isnan(times) & (rows >= 0) & (columns >= 0) & (columns < width)
        return np.where(inside, rows * width + columns, nowhere)

    def totals(cells: Ints, weights: Floats | None = None) -> Floats:
        sums = np.bincount(cells, weights, nowhere + 1)[:nowhere].reshape(shape)
        return np.where(unseen, np.nan, sums)

    cells = [cells_of(times) for times in log.events]
    past = {f"{event}_count": totals(at) for event, at in zip(chain, cells, strict=True)}
    hours = np.diff(log.events, axis=0) / HOUR
    for (start, end), spent, at in zip(pairwise(chain), hours, cells[1:], strict=True):
        timed = spent >= 0
        with np.errstate(invalid="ignore"):
            past[f"{start}_to_{end}_hours"] = totals(at[timed], spent[timed]) / totals(at[timed])
    return past


def _periods(instants: Floats, log: Log, calendar: Calendar) -> Ints:
    """What happens on a dropped weekday belongs to the next working day."""
    return calendar.positions(log.timeline.local(instants))


def _last_whole_period(log: Log, calendar: Calendar) -> int:
    return int(_periods(np.array([log.as_of + 1]), log, calendar)[0]) - 1
