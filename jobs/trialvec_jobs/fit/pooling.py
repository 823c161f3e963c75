"""From the vectors of texts to one vector for each field of each example."""

import numpy as np
import pandas as pd
from scipy import sparse

from trialvec.study.coverage import field_coverage, has_vector
from trialvec.study.summaries import FieldCoverage

ROWS_AT_ONCE = 1024  # since one field of all the rows can take a gigabyte


def field_weights(
    items: pd.DataFrame, examples: int, texts: int, recent: bool
) -> dict[str, sparse.csr_array]:
    """For each field, the weight of every text in every example. `recent` gives 1, 1/2, 1/3... by age."""
    weights = {}
    for field, rows in items.groupby("field", observed=True):
        position = rows["position"].to_numpy(np.float32)
        weight = 1 / (1 + position) if recent else np.ones_like(position)
        places = (rows["example"].to_numpy(), rows["text"].to_numpy())
        weights[str(field)] = sparse.csr_array((weight, places), (examples, texts))
    return dict(sorted(weights.items()))


def pool(weights: sparse.csr_array, vectors: np.ndarray, combine: str, into: np.ndarray) -> None:
    """A text with no vector counts for nothing, and an example with no such text gets zeros."""
    totals = weights @ vectors.any(axis=1).astype(np.float32)
    divisors = np.where((totals > 0) & (combine == "mean"), totals, 1)[:, None]
    for start in range(0, len(into), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        into[rows] = weights[rows] @ vectors / divisors[rows]


def coverage(
    weights: dict[str, sparse.csr_array], vectors: np.ndarray
) -> tuple[np.ndarray, list[FieldCoverage]]:
    """Whether each example has any embedded text, and how many texts and items of each field have none."""
    known = has_vector(vectors)
    embedded = np.any([matrix @ known.astype(np.float32) > 0 for matrix in weights.values()], axis=0)
    return embedded, [field_coverage(field, matrix.indices, known) for field, matrix in weights.items()]
