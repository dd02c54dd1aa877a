"""Small files and plain views of datasets."""

import numpy as np


def rows(times, values=None, header="date,units"):
    """A CSV file of one series, counting from 1 unless values are given."""
    values = range(1, len(times) + 1) if values is None else values
    return "\n".join([header, *(f"{t},{v}" for t, v in zip(times, values, strict=True))]) + "\n"


def values(dataset):
    """Each series' values by id, with None for a missing one."""
    return {
        str(i): plain(row) for i, row in zip(dataset.panel.ids, dataset.panel.values, strict=True)
    }


def plain(row):
    return [None if np.isnan(value) else float(value) for value in row]


def only(dataset):
    return plain(dataset.panel.y)


def times(dataset, row=0):
    return [dataset.panel.time_at(row, column) for column in range(dataset.panel.n_periods)]


def notes(dataset):
    return "\n".join(note.text for note in dataset.notes)
