"""scikit-learn's networks, without the copy of the matrix that they make to set rows aside for stopping."""

from typing import Any

import numpy as np
from sklearn import neural_network
from sklearn.neural_network._multilayer_perceptron import BaseMultilayerPerceptron


class _ByRowNumber(BaseMultilayerPerceptron):
    """The training loop is given each row's number in place of its features, which are looked up late."""

    solver: str

    @property
    def supported(self) -> bool:
        return self.solver != "lbfgs"

    def _fit_stochastic(self, features: np.ndarray, *rest: Any) -> None:
        self._features = features
        super()._fit_stochastic(np.arange(len(features)), *rest)
        del self._features

    def _backprop(self, rows: np.ndarray, labels: Any, weights: Any, activations: list, *rest: Any) -> Any:
        activations[0] = self._features[rows]
        return super()._backprop(activations[0], labels, weights, activations, *rest)

    def _update_no_improvement_count(self, early_stopping: bool, rows: np.ndarray, *rest: Any) -> None:
        super()._update_no_improvement_count(
            early_stopping, self._features[rows] if early_stopping else None, *rest
        )


class MLPClassifier(neural_network.MLPClassifier, _ByRowNumber):
    pass


class MLPRegressor(neural_network.MLPRegressor, _ByRowNumber):
    pass
