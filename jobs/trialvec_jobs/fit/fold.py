"""One fold's rows and features, which consecutive fits share."""

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from trialvec.runtime.artifact import Artifact
from trialvec.settings.embeddings import Pooling
from trialvec.study.split import split
from trialvec.study.tables import EXAMPLES, ITEMS, VECTORS
from trialvec_jobs.fit import features
from trialvec_jobs.fit.pooling import coverage, field_weights

# Held-out rows are predicted in batches, since the matrix of all of them can take gigabytes.
MOST_ROWS, MOST_CELLS = 20_000, 1 << 22


class Fold:
    def __init__(
        self,
        cohort: Artifact,
        embedding: Artifact | None,
        pooling: Pooling,
        kind: str,
        fold: int,
        validate: bool,
        oversample: bool,
    ) -> None:
        examples = cohort.table(EXAMPLES)
        labels = examples["label"].to_numpy(np.int64 if kind == "classification" else np.float64)
        rows = split(examples, fold, validate, kind)
        plain = features.plain_features(examples, rows.train)
        self._train = features.oversampled(rows.train, labels) if oversample else rows.train
        self.train_labels = labels[self._train]

        vectors = embedding.array(VECTORS) if embedding else np.zeros((0, 0))
        fields = _weights(cohort, len(examples), len(vectors), pooling.kind == "recent") if embedding else {}
        embedded, self.coverage = coverage(fields, vectors)
        self.held_out = pd.DataFrame(
            {
                "example": rows.predict,
                "test": rows.test,
                "embedded": embedded[rows.predict] if fields else False,
                "label": labels[rows.predict],
            }
        )
        self.matrix = partial(  # the features of any examples
            features.matrix, plain=plain, fields=fields.values(), vectors=vectors, combine=pooling.combine
        )
        self._width = plain.shape[1] + len(fields) * vectors.shape[1]
        self.for_any_seed: dict[str, tuple[pd.DataFrame, bool]] = {}  # by class, fits that no seed can change
        self._shared: np.ndarray | None = None

    def training_matrix(self, to_sort: bool = False) -> np.ndarray:
        """The shared one, or one for the fast trees to sort. Two are never held at once."""
        if to_sort:
            self._shared = None
            return self.matrix(self._train, to_sort=True)
        if self._shared is None:
            self._shared = self.matrix(self._train)
        return self._shared

    def held_out_matrices(self) -> Iterator[np.ndarray]:
        examples = self.held_out["example"].to_numpy()
        at_once = min(MOST_ROWS, MOST_CELLS // max(self._width, 1) + 1)
        return map(self.matrix, np.split(examples, range(at_once, len(examples), at_once)))


_last: dict[tuple, Fold] = {}


def shared_fold(*key: Any) -> Fold:
    """Unlike `lru_cache`, this frees the last before it builds the next."""
    if key not in _last:
        _last.clear()
        _last[key] = Fold(*key)
    return _last[key]


@lru_cache(maxsize=1)
def _weights(cohort: Artifact, examples: int, texts: int, recent: bool) -> dict[str, sparse.csr_array]:
    return field_weights(cohort.table(ITEMS), examples, texts, recent)
