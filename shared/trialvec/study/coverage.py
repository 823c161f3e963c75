"""How much of the records' text an embedding has vectors for."""

import numpy as np

from trialvec.study.summaries import FieldCoverage


def has_vector(vectors: np.ndarray) -> np.ndarray:
    return np.count_nonzero(vectors, axis=1) > 0


def field_coverage(field: str, items: np.ndarray, known: np.ndarray) -> FieldCoverage:
    """`items` are the field's texts, once for each use, as rows of `known`."""
    uses = np.bincount(items, minlength=len(known))
    return {
        "field": field,
        "texts": int(np.count_nonzero(uses)),
        "texts_without_vector": int(np.count_nonzero(uses[~known])),
        "items": int(uses.sum()),
        "items_without_vector": int(uses[~known].sum()),
    }
