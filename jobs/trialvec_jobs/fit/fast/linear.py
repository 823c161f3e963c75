"""Linear models that read a tall matrix in blocks, and then solve a problem only as large as it is wide."""

import warnings
from collections.abc import Iterator
from typing import Self

import numpy as np
from scipy import linalg, optimize
from scipy.sparse.linalg import cg
from sklearn import linear_model, svm
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import LabelBinarizer
from sklearn.utils.validation import validate_data

ROWS_AT_ONCE = 1024
TALL = 2  # rows for each column. With fewer this gains nothing, and scikit-learn fits


class LinearRegression(linear_model.LinearRegression):
    """Least squares on the triangle of a QR decomposition, which has the matrix's singular values."""

    takes = ()

    def fit(self, features: np.ndarray, labels: np.ndarray) -> Self:
        if not _tall(features):
            return super().fit(features, labels)
        features, labels = validate_data(self, features, labels, dtype=np.float64)
        means, mean, width = features.mean(axis=0), labels.mean(), features.shape[1] + 1
        triangle = np.zeros((width, width), order="F")
        for rows in _blocks(np.arange(len(labels))):
            block = np.column_stack([features[rows] - means, labels[rows] - mean])
            triangle = linalg.lapack.dtpqrt(0, min(width, 32), triangle, block, overwrite_a=True)[0]
        stock = linear_model.LinearRegression(fit_intercept=False).fit(triangle[:, :-1], triangle[:, -1])
        self.coef_, self.intercept_ = stock.coef_, mean - means @ stock.coef_
        return self


class RidgeClassifier(linear_model.RidgeClassifier):
    """The same conjugate gradients, on the Gram matrix."""

    takes = ("alpha", "solver", "tol", "max_iter", "random_state")

    @property
    def supported(self) -> bool:
        return self.solver == "sparse_cg" and np.isscalar(self.alpha)

    def fit(self, features: np.ndarray, labels: np.ndarray) -> Self:
        if not _tall(features):
            return super().fit(features, labels)
        features, signs = _checked(self, features, labels)
        means = features.mean(axis=0)
        gram = self.alpha * np.eye(len(means))
        for rows in _blocks(np.arange(len(signs))):
            block = features[rows] - means
            gram += block.T @ block
        self.coef_, _ = cg(gram, (signs - signs.mean()) @ features, rtol=self.tol, maxiter=self.max_iter)
        self.intercept_ = signs.mean() - means @ self.coef_
        return self


class LinearSVC(svm.LinearSVC):
    """liblinear's objective and stopping rule, with SciPy's Newton method in a trust region."""

    takes = ("C", "dual", "tol", "max_iter", "random_state")

    @property
    def supported(self) -> bool:
        return self.dual is False

    def fit(self, features: np.ndarray, labels: np.ndarray) -> Self:
        if not _tall(features):
            return super().fit(features, labels)
        features, signs = _checked(self, features, labels)
        loss, start = _SquaredHinge(features, signs, self.C), np.zeros(features.shape[1] + 1)
        rarer = min(np.mean(signs > 0), np.mean(signs < 0))
        options = {"gtol": self.tol * rarer * linalg.norm(loss(start)[1]), "maxiter": self.max_iter}
        found = optimize.minimize(
            loss, start, method="trust-ncg", jac=True, hess=loss.hessian, options=options
        )
        self.coef_, self.intercept_, self.n_iter_ = found.x[None, :-1], found.x[-1:], found.nit
        if found.nit >= self.max_iter:
            warnings.warn("LinearSVC took all of its steps", ConvergenceWarning, stacklevel=2)
        return self


class _SquaredHinge:
    """The last weight is the intercept, which liblinear penalises like the others."""

    def __init__(self, features: np.ndarray, signs: np.ndarray, cost: float) -> None:
        self._features, self._signs, self._cost = features, signs, cost
        self._hessian, self._counted = np.eye(features.shape[1] + 1), np.zeros(len(signs), bool)

    def __call__(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        """With its gradient."""
        errors = self._errors(weights)
        pull = np.append(errors @ self._features, errors.sum())
        return weights @ weights / 2 + self._cost * errors @ errors, weights - 2 * self._cost * pull

    def hessian(self, weights: np.ndarray) -> np.ndarray:
        """A sum over the rows inside the margin, few of which change from one step to the next."""
        inside = self._errors(weights) != 0
        for sign, changed in ((1, inside & ~self._counted), (-1, self._counted & ~inside)):
            for rows in _blocks(np.flatnonzero(changed)):
                block = np.column_stack([self._features[rows], np.ones(len(rows))])
                self._hessian += sign * 2 * self._cost * (block.T @ block)
        self._counted = inside
        return self._hessian.copy()

    def _errors(self, weights: np.ndarray) -> np.ndarray:
        return self._signs * np.maximum(0, 1 - self._signs * (self._features @ weights[:-1] + weights[-1]))


def _tall(features: np.ndarray) -> bool:
    return len(features) >= TALL * features.shape[1]


def _blocks(rows: np.ndarray) -> Iterator[np.ndarray]:
    return (rows[start : start + ROWS_AT_ONCE] for start in range(0, len(rows), ROWS_AT_ONCE))


def _checked(
    classifier: RidgeClassifier | LinearSVC, features: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """With the two classes as -1 and 1."""
    features, labels = validate_data(classifier, features, labels, dtype=np.float64)
    classifier._label_binarizer = binarizer = LabelBinarizer(neg_label=-1).fit(labels)
    classifier.classes_ = binarizer.classes_
    return features, binarizer.transform(labels).reshape(len(labels)).astype(np.float64)
