"""Logistic regression by SGD: scikit-learn's steps on the same rows in the same order, vectorised."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data

from trialvec_jobs.fit.fast.compiling import draw, kernel, prefetch_row, vector_kernel
from trialvec_jobs.fit.fast.grower import MOST
from trialvec_jobs.fit.fast.trees import TwoClasses


@dataclass(eq=False, repr=False, kw_only=True)
class SGDClassifier(TwoClasses, BaseEstimator):
    loss: str = "log_loss"
    alpha: float = 1e-4
    max_iter: int = 1000
    early_stopping: bool = True
    n_iter_no_change: int = 1000
    validation_fraction: float = 0.1
    random_state: int | None = None

    @property
    def supported(self) -> bool:
        """As in the race paper, rows are set aside for a stopping rule that is too patient ever to act."""
        patient = self.early_stopping and self.n_iter_no_change >= self.max_iter
        return self.loss == "log_loss" and patient and self.alpha > 0

    def fit(self, features: np.ndarray, labels: np.ndarray) -> Self:
        if not self.supported:
            raise ValueError("these parameters need scikit-learn's own SGDClassifier")
        features, labels = self._checked(features, labels)
        features = np.ascontiguousarray(features, np.float64)
        splitter = StratifiedShuffleSplit(test_size=self.validation_fraction, random_state=self.random_state)
        learns = np.ones(len(labels), bool)
        learns[next(splitter.split(labels, labels))[1]] = False
        random = check_random_state(self.random_state)
        random.randint(1, MOST)  # scikit-learn draws a seed here that it does not use
        order, shuffle = np.arange(len(labels)), np.arange(len(labels))
        _shuffle(shuffle, random.randint(MOST))
        self.coef_, self.intercept_, step = np.zeros(features.shape[1]), 0.0, self.alpha**-0.75
        for _ in range(self.max_iter):
            order = order[shuffle]
            rows = order[learns[order]]
            self.intercept_ = _epoch(features, labels, rows, self.coef_, self.intercept_, self.alpha, step)
            step += len(rows)
        warnings.warn("SGDClassifier took all of its epochs", ConvergenceWarning, stacklevel=2)
        return self

    def decision_function(self, features: np.ndarray) -> np.ndarray:
        return validate_data(self, features, reset=False) @ self.coef_ + self.intercept_


@kernel
def _shuffle(rows: np.ndarray, state: int) -> None:
    for at in range(len(rows) - 1):
        state, ahead = draw(state, len(rows) - at)
        rows[at], rows[at + ahead] = rows[at + ahead], rows[at]


@vector_kernel
def _epoch(
    features: np.ndarray,
    labels: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    intercept: float,
    alpha: float,
    step: float,
) -> float:
    score = 0.0
    for column in range(len(weights)):
        score += weights[column] * features[rows[0], column]
    for at in range(len(rows)):
        own, following = features[rows[at]], features[rows[min(at + 1, len(rows) - 1)]]
        prefetch_row(features[rows[min(at + 4, len(rows) - 1)]])
        update = (labels[rows[at]] - 1 / (1 + np.exp(-score - intercept))) / (alpha * step)
        kept = max(0.0, 1 - 1 / step)
        score = 0.0
        for column in range(len(weights)):
            weights[column] = kept * weights[column] + update * own[column]
            score += weights[column] * following[column]
        intercept += update
        step += 1
    return intercept
