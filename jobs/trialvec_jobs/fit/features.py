"""The feature matrices of one fold. Encoders see training rows only."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy import sparse

from trialvec_jobs.fit.pooling import pool


def oversampled(train: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The training rows, with those of the rarer class drawn again until the two are even."""
    rarer, commoner = sorted((train[labels[train] == label] for label in (1, 0)), key=len)
    return np.concatenate([train, np.random.default_rng(0).choice(rarer, len(commoner) - len(rarer))])


def plain_features(examples: pd.DataFrame, train: np.ndarray) -> np.ndarray:
    """Categories one-hot, and numbers standardised. A missing number is the mean, and is flagged."""
    columns = [np.empty((len(examples), 0))]
    for name in examples.filter(regex="^category_"):
        codes, _ = pd.factorize(examples[name], sort=True)
        columns += [codes == code for code in np.unique(codes[train])]
    for name in examples.filter(regex="^number_"):
        values = examples[name].to_numpy()
        missing = np.isnan(values)
        seen = values[train][~missing[train]]
        if len(seen):
            columns.append(np.where(missing, 0, (values - seen.mean()) / (seen.std() or 1)))
        if len(seen) < len(train):
            columns.append(missing)
    return np.column_stack(columns).astype(np.float64, copy=False)


def matrix(
    rows: np.ndarray,
    plain: np.ndarray,
    fields: Collection[sparse.csr_array],
    vectors: np.ndarray,
    combine: str,
    to_sort: bool = False,
) -> np.ndarray:
    """In float64, or least squares would take the weaker directions of an embedding for rounding error.

    Trees see only float32, and the fast ones sort each column where it lies.
    """
    start, width = plain.shape[1], vectors.shape[1]
    shape = len(rows), start + len(fields) * width
    features = np.empty(shape, np.float32, order="F") if to_sort else np.empty(shape)
    features[:, :start] = plain[rows]
    for place, weights in enumerate(fields):
        pool(weights[rows], vectors, combine, into=features[:, start + place * width :][:, :width])
    features.flags.writeable = to_sort  # otherwise the next estimator gets the same matrix
    return features
