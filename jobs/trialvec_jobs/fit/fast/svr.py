"""Support vector regression: liblinear's steps on the same rows in the same order, with no sparse copy."""

import warnings
from typing import NamedTuple, Self

import numpy as np
from numba import int64, uint64
from sklearn import svm
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data

from trialvec_jobs.fit.fast.compiling import dot, kernel, prefetch_row
from trialvec_jobs.fit.fast.grower import MOST

LEAST_CHANGE = 1e-12


class Descent(NamedTuple):
    features: np.ndarray
    labels: np.ndarray
    norms: np.ndarray  # each row's sum of squares, with a 1 for the intercept
    duals: np.ndarray
    weights: np.ndarray  # the last is the intercept
    limit: float  # of a dual: C
    epsilon: float


class LinearSVR(svm.LinearSVR):
    """Ho and Lin's dual coordinate descent. Rows that are far from moving rest until the others converge."""

    takes = ("C", "epsilon", "tol", "max_iter", "random_state")

    def fit(self, features: np.ndarray, labels: np.ndarray) -> Self:
        features, labels = validate_data(self, features, labels, dtype=np.float64, order="C")
        norms, weights = np.einsum("ij,ij->i", features, features) + 1, np.zeros(features.shape[1] + 1)
        labels, duals = np.array(labels, np.float64), np.zeros(len(labels))
        descent = Descent(features, labels, norms, duals, weights, float(self.C), float(self.epsilon))
        _seed(check_random_state(self.random_state).randint(MOST))
        order, active, far = np.arange(len(labels), dtype=np.uint32), len(labels), np.inf
        for epoch in range(1, self.max_iter + 1):
            _shuffle(order[:active])
            active, far, violations = _epoch(descent, order[:active], far)
            if epoch == 1:
                enough = self.tol * violations
            if violations <= enough:
                if active == len(order):
                    break
                active, far = len(order), np.inf
        if epoch == self.max_iter:
            warnings.warn("LinearSVR took all of its epochs", ConvergenceWarning, stacklevel=2)
        self.coef_, self.intercept_, self.n_iter_ = weights[:-1], weights[-1:], epoch
        return self


@kernel
def _seed(seed: int) -> None:
    """Of numba's own generator, which is the Mersenne Twister, as liblinear's is."""
    np.random.seed(seed)


@kernel
def _shuffle(rows: np.ndarray) -> None:
    for at in range(len(rows)):
        limit = len(rows) - at
        while True:  # Lemire's method
            product = uint64(np.random.randint(0, 1 << 32)) * uint64(limit)
            fraction = int64(product & uint64(0xFFFFFFFF))
            if fraction >= limit or fraction >= (1 << 32) % limit:
                break
        other = at + int64(product >> uint64(32))
        rows[at], rows[other] = rows[other], rows[at]


@kernel
def _epoch(descent: Descent, rows: np.ndarray, far: float) -> tuple[int, float, float]:
    """Moves resting rows to the end. Returns how many are active, and their largest and summed violations."""
    features, labels, norms, duals, weights, limit, epsilon = descent
    at, active, worst, violations = 0, len(rows), 0.0, 0.0
    while at < active:
        row, own, dual = rows[at], features[rows[at]], duals[rows[at]]
        error = dot(own, weights) + weights[-1] - labels[row]
        # The objective's slope as the dual rises, and as it falls.
        rising = np.inf if dual >= limit else error + (epsilon if dual >= 0 else -epsilon)
        falling = np.inf if dual <= -limit else -error + (epsilon if dual <= 0 else -epsilon)
        slope = min(rising, falling)
        if slope > far:
            active -= 1
            rows[at], rows[active] = rows[active], rows[at]
            prefetch_row(features[rows[max(active - 3, 0)]])
            continue
        at, worst, violations = at + 1, max(worst, -slope), violations + max(0.0, -slope)
        prefetch_row(features[rows[min(at + 3, active - 1)]])
        wanted = min(max(-dual, -(error + epsilon) / norms[row]), -(error - epsilon) / norms[row])
        if slope < 0 and abs(wanted) >= LEAST_CHANGE:
            duals[row] = min(max(dual + wanted, -limit), limit)
            change = duals[row] - dual
            weights[-1] += change
            for column in range(len(own)):
                weights[column] += change * own[column]
    return active, worst, violations
