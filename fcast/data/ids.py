"""Which series each row belongs to."""

from collections.abc import Mapping
from itertools import islice

import numpy as np
import pandas as pd

from fcast.data.table import Table, quote
from fcast.dataset import Note
from fcast.errors import InputError
from fcast.panel import Ints, Labels, Times
from fcast.spec.dataset import DataOptions
from fcast.wording import counted

Keys = Mapping[str, Labels]


def read_ids(
    table: Table, times: Times, options: DataOptions, notes: list[Note]
) -> tuple[Ints, Keys]:
    """Each row's series, numbered in the order of the ids, and each series' id columns."""
    series, keys = table.series(options.series)
    _refuse_empty(table, series, keys)
    if not keys or options.id_case == "exact":
        return series, keys
    lowered = pd.DataFrame(keys, dtype=str).apply(lambda labels: labels.str.lower())
    if not lowered.duplicated().any():
        return series, keys
    families = lowered.groupby(list(keys)).ngroup().to_numpy()
    if options.id_case is None:
        _refuse_slips(table, series, keys, families, times)
        return series, keys
    return _merged(series, keys, families, notes)


def _refuse_empty(table: Table, series: Ints, keys: Keys) -> None:
    """One of several id columns may be empty, as a region is in a country's own rows.

    Not so the first, once the top row fills it: its blanks may then mean "as above".
    """
    for name, labels in islice(keys.items(), 1):
        nameless = labels == ""
        if nameless[series[:1]].any():
            nameless = np.all([ids == "" for ids in keys.values()], axis=0)
        if nameless.any():
            raise InputError(
                f"{table.place(int(nameless[series].argmax()))}: {name} is empty, so the row "
                "belongs to no series.\nFill it in, or keep it out with `where`."
            )


def _refuse_slips(table: Table, series: Ints, keys: Keys, families: Ints, times: Times) -> None:
    """Spellings are series of their own only where they mostly run side by side."""
    family = families[series]
    rows = pd.DataFrame({"family": family, "time": times, "series": series})
    rows = rows[np.bincount(families)[family] > 1].drop_duplicates()
    side_by_side = (rows.groupby(["family", "time"]).size() > 1).groupby("family").mean()
    if side_by_side.min() < 0.5:
        firsts = rows[rows["family"] == side_by_side.idxmin()].drop_duplicates("series")[:2]
        one, other = (quote("/".join(ids[at] for ids in keys.values())) for at in firsts["series"])
        raise InputError(
            f"{table.place(*firsts.index)}: {one} and {other} may be one series or two.\n"
            "Set `id_case` to ignore if letter case means nothing in the ids, or else to exact."
        )


def _merged(series: Ints, keys: Keys, families: Ints, notes: list[Note]) -> tuple[Ints, Keys]:
    """Each family of spellings as one series, under its commonest."""
    commonest = pd.Series(np.bincount(series)).groupby(families).idxmax().to_numpy()
    kept, numbers = np.unique(commonest[families], return_inverse=True)
    count = len(families) - len(kept)
    text = f"{counted(count, 'id')} merged with another that differs only in case (`id_case`)."
    notes.append(Note("rows", text, count))
    return numbers[series], {name: labels[kept] for name, labels in keys.items()}
