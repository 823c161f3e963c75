"""Faster classes that do what scikit-learn's of the same name do. numba is imported only for them."""

import inspect
from typing import Any

from trialvec.study.estimators import FAST

_NO_BEARING = ("n_jobs", "verbose")


def in_place_of(stock: Any) -> Any:
    """The fast class with the same parameters, or `stock` itself if it has one that the other lacks."""
    name = type(stock).__name__
    if name not in FAST or not type(stock).__module__.startswith("sklearn."):
        return stock
    stock._validate_params()
    from trialvec_jobs.fit.fast import sgd, trees

    fast = getattr(sgd, name, None) or getattr(trees, name)
    given, usual = stock.get_params(), type(stock)().get_params()
    taken = {key: given[key] for key in inspect.signature(fast).parameters}
    if any(given[key] != usual[key] for key in given if key not in (*taken, *_NO_BEARING)):
        return stock
    estimator = fast(**taken)
    return estimator if getattr(estimator, "supported", True) else stock
