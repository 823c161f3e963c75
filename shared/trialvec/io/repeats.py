"""Finds the rows that stand in a table more than once."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from trialvec.io.delimited import unread_cells
from trialvec.io.files import File
from trialvec.io.headers import Column

REPEATED = "identical to an earlier row"  # as the attrition table says it
RUN_LENGTH = 1 << 22


class Seen:
    """Keys of the rows so far, of a table that is read a batch at a time. Each takes eight bytes."""

    def __init__(self) -> None:
        self._runs: list[np.ndarray] = []  # each in order; short ones are merged, so that there are few

    def again(self, keys: np.ndarray) -> np.ndarray:
        """Which of these were here before, in this call or an earlier one."""
        new, places = np.unique(keys, return_index=True)
        for run in self._runs:
            unseen = run.take(np.searchsorted(run, new), mode="clip") != new
            new, places = new[unseen], places[unseen]
        while self._runs and len(self._runs[-1]) <= min(2 * len(new), RUN_LENGTH):
            new = np.sort(np.concatenate([self._runs.pop(), new]), kind="stable")
        self._runs += [new] if len(new) else []
        again = np.ones(len(keys), bool)
        again[places] = False
        return again


def repeats(
    rows: pd.DataFrame, file: File, columns: Sequence[Column], optional: Sequence[Column] = ()
) -> np.ndarray:
    """Which of `rows`, as read from those columns, equal an earlier one, in the file's other columns too."""
    again, hashes = np.zeros(len(rows), bool), np.zeros(len(rows), np.uint64)
    for _, column in rows.items():
        codes = column.cat.codes if isinstance(column.dtype, pd.CategoricalDtype) else column.factorize()[0]
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes += np.asarray(codes).astype(np.uint64)
    ordered = np.sort(hashes)
    if not len(shared := ordered[1:][ordered[1:] == ordered[:-1]]):
        return again
    alike, before, others = pd.Series(hashes).isin(shared).to_numpy(), 0, []
    for cells in unread_cells(file, columns, optional):
        others.append(cells.filter(alike[before : before + len(cells)]))
        before += len(cells)
    unread = pa.chunked_array(others).dictionary_encode().combine_chunks().indices.to_numpy() if others else 0
    again[alike] = rows[alike].assign(_unread=unread).duplicated()
    return again
