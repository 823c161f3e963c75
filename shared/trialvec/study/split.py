"""The examples that one fold trains on and predicts, for every kind of fit."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from trialvec.runtime.errors import Skip
from trialvec.study.outcomes import FOLDS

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
