"""Faster or leaner classes that do what the libraries' classes of the same name do."""

import importlib
import inspect
from typing import Any

from trialvec.study.estimators import FAST, STOCK

_NO_BEARING = ("n_jobs", "verbose")
_TREES = (f"{__name__}.trees", f"{__name__}.xgb")


def in_place_of(stock: Any) -> Any:
    """The fast class with the same parameters, or `stock` itself if it has one that the other lacks."""
    name, library = type(stock).__name__, type(stock).__module__.partition(".")[0]
    if name not in FAST or not STOCK[name].path.startswith(f"{library}."):
        return stock
    if library == "sklearn":
        stock._validate_params()
    fast = getattr(importlib.import_module(f"{__name__}.{FAST[name].module}"), name)  # some import numba
    given, usual = stock.get_params(), type(stock)().get_params()
    taken = {key: given[key] for key in getattr(fast, "takes", inspect.signature(fast).parameters)}
    others = (key for key in given if key not in (*taken, *_NO_BEARING))
    if any(repr(given[key]) != repr(usual[key]) for key in others):  # by `repr`, since NaN is a default
        return stock
    estimator = fast(**taken)
    return estimator if getattr(estimator, "supported", True) else stock


def sorts_its_matrix(estimator: Any) -> bool:
    """Such a one is best given a matrix of its own, in float32 and stored by column."""
    return type(estimator).__module__ in _TREES
