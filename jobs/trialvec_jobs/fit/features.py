"""The rows and the feature matrices of one fold. Encoders see training rows only."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from trialvec.runtime.errors import Skip
from trialvec.study.outcomes import FOLDS
from trialvec_jobs.fit.pooling import pool

FEWEST_TRAINING_ROWS = 20
FEWEST_OF_A_CLASS = 2


class Rows(NamedTuple):
    train: np.ndarray
    predict: np.ndarray  # the validation and test rows
    test: np.ndarray  # which of `predict` are test rows


def split(examples: pd.DataFrame, fold: int, validate: bool, kind: str) -> Rows:
    """Where diseases are dealt, a pair with only one of its two in the fold is on neither side."""
    deal, fold = divmod(fold, FOLDS)
    inside = examples[list(examples.filter(like=f"deal_{deal}_")) or ["fold"]].to_numpy() == fold
    test, outside = inside.all(axis=1), ~inside.any(axis=1)
    held_out = test | (outside & examples["validation"].to_numpy() & validate)
    rows = Rows(np.flatnonzero(outside & ~held_out), np.flatnonzero(held_out), test[held_out])
    if len(rows.train) < FEWEST_TRAINING_ROWS or not test.any():
        raise Skip(f"too few examples: it needs {FEWEST_TRAINING_ROWS} to train on and one to test on")
    events = int(examples["label"].to_numpy()[rows.train].sum())
    if kind == "classification" and min(events, len(rows.train) - events) < FEWEST_OF_A_CLASS:
        raise Skip(f"too few of one class: it needs {FEWEST_OF_A_CLASS} training examples of each")
    return rows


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
) -> np.ndarray:
    """In float64, or least squares would take the weaker directions of an embedding for rounding error."""
    start, width = plain.shape[1], vectors.shape[1]
    features = np.empty((len(rows), start + len(fields) * width))
    features[:, :start] = plain[rows]
    for place, weights in enumerate(fields):  # one field at a time, since the matrix can take gigabytes
        features[:, start + place * width :][:, :width] = pool(weights[rows], vectors, combine)
    features.flags.writeable = False  # the next estimator gets the same matrix
    return features
