import gc
import tracemalloc
import weakref

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from trialvec.settings.embeddings import Pooling
from trialvec.study.estimators import FAST, STOCK
from trialvec.study.tables import EXAMPLES
from trialvec_jobs.fit.entry import _predictions
from trialvec_jobs.fit.estimator import build
from trialvec_jobs.fit.fold import MOST_ROWS, Fold


class Made:
    """A cohort and its vectors. A label is ten times the example's number, or else whether that is odd."""

    def __init__(self, train, test, kind, fields=0, width=0):
        numbers, self.rng = np.arange(train + test), np.random.default_rng(0)
        self.examples = pd.DataFrame({"number_own": numbers * 1.0, "validation": False}).assign(
            fold=numbers < train, label=10 * numbers if kind == "regression" else numbers % 2
        )
        self.items = pd.MultiIndex.from_product([numbers, range(fields)], names=["example", "field"])
        self.vectors = self.rng.standard_normal((1000, width), np.float32)
        self.fold = Fold(self, self if fields else None, Pooling(), kind, 0, False, False)

    def table(self, table):
        if table is EXAMPLES:
            return self.examples
        return self.items.to_frame(index=False).assign(
            position=0, text=self.rng.choice(1000, len(self.items))
        )

    def array(self, name):
        return self.vectors


def test_each_held_out_row_gets_its_own_prediction_across_batches():
    predictions, _ = _predictions(
        LinearRegression(), Made(30, MOST_ROWS + 5, "regression").fold, "regression"
    )
    np.testing.assert_allclose(predictions["score"], 10 * np.arange(30, MOST_ROWS + 35))


def test_the_shared_matrix_is_read_only_float64_even_after_the_trees_have_sorted_theirs():
    fold = Made(50, 5, "classification", 2, 3).fold
    before = fold.training_matrix()
    assert fold.training_matrix() is before
    _predictions(
        build(STOCK["AdaBoostClassifier"].path, {}, "classification", 0, True), fold, "classification"
    )
    after = fold.training_matrix()
    assert (after.dtype, after.flags.writeable) == (np.float64, False)
    assert np.array_equal(after, before)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [*sorted(FAST.keys() - {"XGBRegressor"}), "KNeighborsClassifier", "LogisticRegression"]
)
def test_a_fit_holds_little_more_than_one_matrix_and_lets_it_go(name):
    """This counts what NumPy holds, and so not XGBoost. With this many rows a rank takes 32 bits."""
    stock, rows = STOCK[name], 66_000
    takes = build(stock.path, stock.params, stock.kind, 0).get_params()
    few = {key: 1 for key in ("n_estimators", "max_iter") if key in takes}
    few |= {"max_depth": 2} if name in ("DecisionTreeClassifier", "RandomForestClassifier") else {}

    def fit(fold):
        _predictions(build(stock.path, stock.params | few, stock.kind, 0, fast=True), fold, stock.kind)

    fold = Made(rows, 10, stock.kind, 4, 32).fold
    fit(fold)  # imports and compiles
    fold.training_matrix(to_sort=True)
    gc.disable()
    tracemalloc.start()
    try:
        fit(fold)
        peak, shared = tracemalloc.get_traced_memory()[1], weakref.ref(fold.training_matrix())
        fold.training_matrix(to_sort=True)
        assert shared() is None
    finally:
        tracemalloc.stop()
        gc.enable()
    assert peak < 1.35 * rows * 129 * 8
