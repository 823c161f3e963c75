"""XGBoost's trees, grown by our kernel where the rows are few.

XGBoost passes over every bin of every column at each node, however few rows the node has.
"""

from typing import Any, Self

import numpy as np
import xgboost

from trialvec_jobs.fit.fast.grower import Grower, by_column, predictions
from trialvec_jobs.fit.fast.splits import XGBOOST

ROWS_FOR_A_BIN = 30  # with more, XGBoost's own histograms are quicker
DEPTH, BINS, LEARNING_RATE, PENALTY = 6, 256, np.float32(0.3), 1.0  # XGBoost's defaults


class XGBRegressor(xgboost.XGBRegressor):
    takes = ("n_estimators", "random_state", "n_jobs")

    @property
    def supported(self) -> bool:
        return self.n_estimators is None or (isinstance(self.n_estimators, int) and self.n_estimators > 0)

    def fit(self, features: np.ndarray, labels: np.ndarray, **_: Any) -> Self:
        self.trees_: list[np.ndarray] = []
        if len(labels) > ROWS_FOR_A_BIN * BINS:
            return super().fit(features, labels)
        starts, cuts = xgboost.QuantileDMatrix(features, nthread=self.n_jobs).get_quantile_cut()
        if features.size > ROWS_FOR_A_BIN * len(cuts):
            return super().fit(features, labels)
        labels = labels.astype(np.float32)
        self.cuts_ = [own[1:-1] for own in np.split(cuts, starts[1:-1])]  # but for the outer edges
        grower = Grower(self._binned(features), XGBOOST, DEPTH, penalty=PENALTY)
        self.mean_ = np.float32(labels.mean(dtype=np.float64))
        fitted, weights = np.full(len(labels), self.mean_), np.ones(len(labels))
        random = np.random.RandomState(0)  # only orders the columns, all of which are tried
        for _tree in range(self.get_num_boosting_rounds()):
            self.trees_.append(grower.grow((labels - fitted).astype(np.float64), weights, random))
            fitted += LEARNING_RATE * grower.fitted.astype(np.float32)
        return self

    def predict(self, features: np.ndarray, **_: Any) -> np.ndarray:
        if not self.trees_:
            return super().predict(features)
        steps = (step.astype(np.float32) for step in predictions(self.trees_, self._binned(features)))
        return sum((LEARNING_RATE * step for step in steps), np.full(len(features), self.mean_))

    def _binned(self, features: np.ndarray) -> np.ndarray:
        columns = zip(self.cuts_, by_column(features), strict=True)
        return np.array([cuts.searchsorted(values, "right") for cuts, values in columns], np.float32).T
