"""The tree estimators. Each takes the parameters of scikit-learn's class that it supports."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit
from sklearn import tree
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data

from trialvec_jobs.fit.fast.grower import MOST, Grower, predictions
from trialvec_jobs.fit.fast.splits import GINI, LEAF, NODE, SQUARED_ERROR

ROUNDING = 1e-12  # in sums of weights that add up to 1


@dataclass(eq=False, repr=False, kw_only=True)
class _Trees(BaseEstimator):
    max_depth: int | None = None
    min_samples_split: float = 2
    min_samples_leaf: float = 1
    max_features: float | str | None = None
    random_state: int | None = None

    def _grower(self, features: np.ndarray, criterion: int) -> Grower:
        return Grower(
            features,
            criterion,
            self.max_depth,
            self.min_samples_split,
            self.min_samples_leaf,
            self.max_features,
        )


class TwoClasses(ClassifierMixin):
    def _checked(self, features: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        features, labels = validate_data(self, features, labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) != 2:
            raise ValueError(f"{type(self).__name__} needs two classes, and has {len(self.classes_)}")
        return features, codes.astype(np.float64)

    def predict(self, features: np.ndarray) -> np.ndarray:
        return self.classes_[self.predict_proba(features).argmax(axis=1)]

    def predict_proba(self, features: np.ndarray) -> np.ndarray:
        second = self._probability(validate_data(self, features, reset=False))
        return np.column_stack([1 - second, second])

    def _probability(self, features: np.ndarray) -> np.ndarray:
        return expit(self.decision_function(features))


class DecisionTreeClassifier(TwoClasses, _Trees):
    def fit(self, features: np.ndarray, labels: np.ndarray) -> Self:
        features, labels = self._checked(features, labels)
        random = check_random_state(self.random_state)
        self.trees_ = [self._grower(features, GINI).grow(labels, np.ones(len(labels)), random)]
        return self

    def _probability(self, features: np.ndarray) -> np.ndarray:
        return sum(predictions(self.trees_, features), np.zeros(len(features))) / len(self.trees_)


@dataclass(eq=False, repr=False, kw_only=True)
class RandomForestClassifier(DecisionTreeClassifier):
    max_features: float | str | None = "sqrt"
    n_estimators: int = 100

    def fit(self, features: np.ndarray, labels: np.ndarray) -> Self:
        features, labels = self._checked(features, labels)
        grower, rows, self.trees_ = self._grower(features, GINI), len(labels), []
        for seed in check_random_state(self.random_state).randint(MOST, size=self.n_estimators):
            drawn = np.bincount(np.random.RandomState(seed).randint(0, rows, rows), minlength=rows)
            self.trees_.append(grower.grow(labels, drawn.astype(np.float64), np.random.RandomState(seed)))
        return self


@dataclass(eq=False, repr=False, kw_only=True)
class GradientBoostingRegressor(RegressorMixin, _Trees):
    max_depth: int | None = 3
    n_estimators: int = 100
    learning_rate: float = 0.1

    def fit(self, features: np.ndarray, labels: np.ndarray) -> Self:
        features, labels = validate_data(self, features, labels, y_numeric=True)
        grower, random = self._grower(features, SQUARED_ERROR), check_random_state(self.random_state)
        self.mean_, self.trees_ = np.mean(labels, dtype=np.float64), []
        fitted, weights = np.full(len(labels), self.mean_), np.ones(len(labels))
        for _ in range(self.n_estimators):
            self.trees_.append(grower.grow(labels - fitted, weights, random))
            fitted += self.learning_rate * grower.fitted
        return self

    def predict(self, features: np.ndarray) -> np.ndarray:
        steps = predictions(self.trees_, validate_data(self, features, reset=False))
        return sum((self.learning_rate * step for step in steps), np.full(len(features), self.mean_))


@dataclass(eq=False, repr=False, kw_only=True)
class AdaBoostClassifier(TwoClasses, BaseEstimator):
    """SAMME, on stumps."""

    n_estimators: int = 50
    learning_rate: float = 1.0
    random_state: int | None = None

    def fit(self, features: np.ndarray, labels: np.ndarray) -> Self:
        features, labels = self._checked(features, labels)
        grower, weights = Grower(features, GINI, max_depth=1), np.full(len(labels), 1 / len(labels))
        self.trees_, self.votes_ = [], []
        for seed in check_random_state(self.random_state).randint(MOST, size=self.n_estimators):
            weights = weights.clip(np.finfo(np.float64).eps)
            stump = grower.grow(labels, weights, np.random.RandomState(seed))
            shares = grower.fitted
            # Among equal splits or classes the stock stump's rounding chooses, so only it can say which.
            if grower.lead < ROUNDING or np.abs(shares - 0.5).min() < ROUNDING:
                with grower.matrix() as matrix:
                    stump, shares = _stock_stump(matrix, labels, weights, seed)
            wrong = (shares > 0.5) != labels
            error = np.average(wrong, weights=weights)
            if error >= 0.5:
                break
            vote = self.learning_rate * np.log((1 - error) / error) if error else 1.0
            self.trees_.append(stump)
            self.votes_.append(vote)
            weights = np.exp(np.log(weights) + vote * wrong)
            if not error or not np.isfinite(weights.sum()):
                break
            weights /= weights.sum()
        if not self.trees_:
            raise ValueError("AdaBoostClassifier's first stump is no better than chance")
        return self

    def decision_function(self, features: np.ndarray) -> np.ndarray:
        shares = predictions(self.trees_, validate_data(self, features, reset=False))
        votes = (np.where(share > 0.5, vote, -vote) for share, vote in zip(shares, self.votes_, strict=True))
        return 2 * sum(votes, np.zeros(len(features))) / np.sum(self.votes_)


def _stock_stump(
    features: np.ndarray, labels: np.ndarray, weights: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """With its predictions."""
    stock = tree.DecisionTreeClassifier(max_depth=1, random_state=seed).fit(features, labels, weights)
    grown = stock.tree_
    leaf, nodes = grown.children_right < 0, np.empty(grown.node_count, NODE)
    nodes["column"], nodes["right"] = np.where(leaf, LEAF, grown.feature), grown.children_right
    nodes["value"] = np.where(leaf, grown.value[:, 0].argmax(axis=1), grown.threshold)
    return nodes, stock.predict(features)
