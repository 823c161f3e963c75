"""Building an estimator from its class's name, and getting scores out of it."""

import importlib
import inspect
import sys
import warnings
from itertools import chain
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils._param_validation import InvalidParameterError

from trialvec.io.files import File
from trialvec.runtime.errors import Skip, TaskFailed, UserError, first_line, suggestion
from trialvec.study.estimators import STOCK
from trialvec.study.scoring import require_finite
from trialvec_jobs.fit.fast import in_place_of

# Their `predict` would find all the neighbours or leaves again, only to take the likelier class.
BY_MAJORITY = ("KNeighborsClassifier", "RandomForestClassifier")
LIGHTGBM_BINS_BY = 200_000  # rows: its `subsample_for_bin`


def build(
    path: str, params: dict[str, Any], kind: str, seed: int, fast: bool = False, file: File | None = None
) -> Any:
    module, _, name = path.rpartition(".")
    try:
        found = getattr(_module_in(file) if file else importlib.import_module(module), name)
    except (ImportError, AttributeError) as error:
        advice = f"check {file.name}" if file else "check the name, install it, or give its 'file'"
        raise UserError(f"estimators: cannot import {path} ({error}); {advice}") from None
    if not (
        inspect.isclass(found) and all(hasattr(found, needed) for needed in ("fit", "predict", "get_params"))
    ):
        raise UserError(
            f"estimators: {path} is no scikit-learn estimator: it needs fit, predict and get_params"
        )
    try:
        estimator: Any = found(**params)
    except TypeError as error:
        raise UserError(f"estimators: {path}: {error}; check its params") from None
    if kind == "classification" and not any(
        hasattr(estimator, m) for m in ("decision_function", "predict_proba")
    ):
        raise UserError(f"estimators: {path} gives no scores for AUROC; is its kind 'classification'?")
    if kind == "regression" and isinstance(estimator, ClassifierMixin):
        raise UserError(f"estimators: {path} is a classifier; give it the kind 'classification'")
    _check_names(found, params)
    # One thread, since fits run side by side. LightGBM would otherwise take every core.
    ours = {"random_state": seed, "n_jobs": 1}
    estimator.set_params(
        **{key: ours[key] for key in ours if key in estimator.get_params() and key not in params}
    )
    try:
        return in_place_of(estimator) if fast else estimator
    except InvalidParameterError as error:
        raise UserError(f"estimators: {error}") from None


def _module_in(file: File) -> ModuleType:
    """From the very bytes that the task's key covers: an import could take older ones from `__pycache__`."""
    module, code = ModuleType(f"own_{file.stem}"), file.path().read_bytes()
    module.__file__, sys.modules[module.__name__] = file.name, module
    try:
        exec(compile(code, file.name, "exec"), vars(module))
    except Exception as error:
        raise ImportError(f"{type(error).__name__}: {first_line(error)}") from None
    return module


def class_that_ran(estimator: Any, path: str) -> str:
    found = type(estimator)
    return f"{found.__module__}.{found.__name__}" if found.__module__.startswith(__package__) else path


def seed_is_idle(path: str, params: dict[str, Any], rows: int) -> bool:
    """With the paper's parameters, LightGBM draws only the rows that it bins by, and only from more."""
    stock = STOCK["LGBMRegressor"]
    return (path, params) == (stock.path, stock.params) and rows <= LIGHTGBM_BINS_BY


def _check_names(estimator: type, params: dict[str, Any]) -> None:
    """LightGBM and XGBoost take any keyword, and would pass over a misspelt one."""
    library = estimator.__module__.partition(".")[0]
    if library not in ("lightgbm", "xgboost"):
        return
    known = [*estimator().get_params()]
    if library == "lightgbm":
        from lightgbm.basic import _ConfigAliases

        known += chain.from_iterable(_ConfigAliases._get_all_param_aliases().values())
    for name in params:
        if name not in known:
            raise UserError(
                f"estimators: {estimator.__name__} has no parameter '{name}'; {suggestion(name, known)}"
            )


def fit(estimator: Any, features: np.ndarray, labels: np.ndarray) -> bool:
    """Returns whether the estimator converged."""
    neighbours = estimator.get_params().get("n_neighbors")
    if isinstance(neighbours, int) and neighbours > len(labels):
        raise Skip(f"{neighbours} neighbours are asked for among fewer training examples")
    if type(estimator).__name__ == "RidgeClassifier" and not features.flags.writeable:
        estimator.set_params(copy_X=False)  # it copies a read-only matrix anyway, and would do so twice
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        try:
            estimator.fit(features, labels)
        except InvalidParameterError as error:
            raise UserError(f"estimators: {error}") from None
        except ValueError as error:  # its later lines may quote the rows
            raise TaskFailed(first_line(error)) from None
    return not any(issubclass(warning.category, ConvergenceWarning) for warning in raised)


def predict(estimator: Any, features: np.ndarray, kind: str) -> pd.DataFrame:
    classifies = kind == "classification"
    shares = estimator.predict_proba(features) if classifies and hasattr(estimator, "predict_proba") else None
    if shares is not None and type(estimator).__name__ in BY_MAJORITY:
        predicted = estimator.classes_[shares.argmax(axis=1)]
    else:
        predicted = np.ravel(estimator.predict(features))
    score, probability = (predicted, np.nan) if shares is None else (shares[:, 1], shares[:, 1])
    # Probabilities round to 0 and 1, and would tie there.
    if classifies and hasattr(estimator, "decision_function"):
        score = np.ravel(estimator.decision_function(features))
    require_finite(score)
    return pd.DataFrame(
        {"score": score, "predicted": predicted, "probability": probability}, dtype=np.float64
    )
