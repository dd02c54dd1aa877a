"""From a dataset's options to its panel. Nothing is learnt here: rows are parsed and aligned."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from fcast.data.assemble import Align, assemble
from fcast.data.calendars import Calendar
from fcast.data.frequency import infer_calendar
from fcast.data.reading import Reading, read
from fcast.data.records import Records, read_records
from fcast.data.tracking import prepare_tracking
from fcast.dataset import Dataset, Note
from fcast.spec.dataset import DataOptions, Resample


def prepare(
    options: DataOptions, align: Align, ahead: int = 0, supplied: Sequence[str] = ()
) -> Dataset:
    """The dataset, with `ahead` periods after its last target and the `supplied` forecasts."""
    if options.tracking:
        dataset = prepare_tracking(options, align, ahead, supplied)
    else:
        notes: list[Note] = []
        dataset = build(read(options, supplied, notes), align, ahead, supplied, notes)
    # This process now waits for the jobs, which have more use for the reader's memory.
    pa.default_memory_pool().release_unused()
    return dataset


def build(
    reading: Reading, align: Align, ahead: int, supplied: Sequence[str], notes: list[Note]
) -> Dataset:
    """The dataset of a table whose columns have their roles."""
    options, test_from, melted = reading.options, reading.test_from, reading.table.melted
    records = read_records(reading.table, reading.stamps, options, supplied, notes)
    # Arrow keeps freed memory for itself, and the text is several times the size of the numbers.
    del reading
    pa.default_memory_pool().release_unused()
    if records.times.dtype.kind != "M" and (melted or test_from):
        records = _continued(records)
    if options.source.builtin and records.table.horizon:
        # A competition's series are unrelated, and each is tested on its own last periods.
        align = "end"
    dataset = assemble(records, _summed_by_period(records, options), align, ahead, notes, test_from)
    return replace(dataset, simulated=(options.source.builtin or "").startswith("simulated"))


def _continued(records: Records) -> Records:
    """Where a later file numbers its periods afresh, they follow each series' earlier ones."""
    files, times = records.table.file_numbers, records.times.copy()
    for file in range(1, len(records.table.files)):
        earlier, rows = files < file, files == file
        if rows.any() and earlier.any() and (first := times[rows].min()) <= times[earlier].min():
            lasts = np.full(records.n_series, first - 1)
            np.maximum.at(lasts, records.series[earlier], times[earlier])
            times[rows] += lasts[records.series[rows]] + 1 - first
    return replace(records, times=times)


def _summed_by_period(records: Records, options: DataOptions) -> DataOptions:
    """Summing days into a longer `freq` is resampling, which knows a part period from a whole."""
    if options.duplicates != "sum" or options.resample or options.freq in (None, "hourly", "daily"):
        return options
    calendar, wanted = infer_calendar(records), Calendar.of(options.freq)
    if calendar and (calendar.unit == "number" or calendar.seconds >= wanted.seconds):
        return options
    freq = None if calendar and calendar.seconds > Calendar.of("daily").seconds else "daily"
    return options.model_copy(update={"freq": freq, "resample": Resample(to=options.freq)})
