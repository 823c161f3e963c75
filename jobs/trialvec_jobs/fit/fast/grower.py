"""From a matrix and scikit-learn's tree parameters to trees, through the kernel."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np

from trialvec_jobs.fit.fast import splits
from trialvec_jobs.fit.fast.compiling import LANES, VACANT

MOST = np.iinfo(np.int32).max
_CELLS_AT_ONCE = 1 << 16


class Grower:
    """Ranks the columns once, for any number of trees.

    To save memory, a matrix that is writeable, in float32 and stored by column is sorted where it lies.
    """

    def __init__(
        self,
        features: np.ndarray,
        criterion: int,
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        max_features: float | str | None = None,
        penalty: float = 0.0,
    ) -> None:
        rows, columns = features.shape
        split, leaf = (
            math.ceil(least * rows) if isinstance(least, float) else least
            for least in (min_samples_split, min_samples_leaf)
        )
        self._rules = splits.Rules(
            criterion, max_depth or MOST, max(split, 2 * leaf), leaf, _tried(max_features, columns), penalty
        )
        self._space = splits.Space(
            *_ranked(by_column(features)),
            sums=np.empty(2 * rows),
            order=splits.Order(
                positions=np.empty(rows + LANES, np.uint32),
                own=np.empty(rows, np.uint32),
                slots=np.full(rows + LANES, VACANT, np.uint32),
                bits=np.empty(rows // 64 + 1, np.uint64),
                below=np.empty(rows // 64 + 1, np.uint32),
            ),
            columns=np.empty(columns, np.int64),
            constant=np.empty(columns, np.int64),
            stack=np.empty((rows, 4), np.int64),
            nodes=np.zeros(2 * rows, splits.NODE),
            fitted=np.empty(rows),
            lead=np.full(1, np.inf),
        )
        self.fitted = self._space.fitted  # the last tree's predictions, for the rows that had a weight

    @property
    def lead(self) -> float:
        return self._space.lead[0]

    def grow(self, targets: np.ndarray, weights: np.ndarray, random: np.random.RandomState) -> np.ndarray:
        rows = np.flatnonzero(weights).astype(np.uint32)
        count = splits.grow(self._space, self._rules, rows, targets, weights, random.randint(MOST))
        return self._space.nodes[:count].copy()

    @contextmanager
    def matrix(self) -> Iterator[np.ndarray]:
        """The features, with the rows back in their order for a while."""
        for ranks, values in zip(self._space.ranks, self._space.values, strict=True):
            values[:] = values.take(ranks)
        yield self._space.values.T
        self._space.values.sort()


def by_column(features: np.ndarray) -> np.ndarray:
    """In float32, as the libraries' trees see them. It is no copy where `Grower` says so."""
    return np.require(features.T, np.float32, ["C_CONTIGUOUS", "WRITEABLE"])


def predictions(trees: Iterable[np.ndarray], features: np.ndarray) -> Iterator[np.ndarray]:
    features = np.array(features, np.float32, order="C")
    for tree in trees:
        means = np.empty(len(features))
        splits.leaves(tree, features, means)
        yield means


def _tried(max_features: float | str | None, columns: int) -> int:
    if isinstance(max_features, str):
        return max(1, int({"sqrt": math.sqrt, "log2": math.log2}[max_features](columns)))
    return max(1, int(max_features * columns)) if isinstance(max_features, float) else max_features or columns


def _ranked(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sorts each column. Returns the first three of `Space`."""
    rows: np.ndarray = np.arange(
        values.shape[1], dtype=np.uint16 if values.shape[1] <= 1 << 16 else np.uint32
    )
    ranks, middles = np.empty(values.shape, rows.dtype), np.empty(len(values), np.int64)
    central = np.minimum(rows, rows[::-1]) + 1
    at_once = _CELLS_AT_ONCE // len(rows) + 1
    for start in range(0, len(values), at_once):
        part = slice(start, start + at_once)
        block = values[part]
        # A stable argsort, several times faster: bits that rise with the value, and below them the row.
        bits = block.view(np.int32)
        order = np.sort((bits ^ (bits >> 31 & MOST)).astype(np.int64) << 32 | rows) & MOST
        np.put_along_axis(ranks[part], order, rows, axis=1)
        block.sort()
        apart = block[:, 1:] > block[:, :-1] + splits.TIED
        middles[part] = np.pad(apart * central[:-1], ((0, 0), (1, 0))).argmax(axis=1) - 1
    return ranks, values, middles
