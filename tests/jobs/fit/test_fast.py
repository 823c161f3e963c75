"""Each fast class is held to its library's class of the same name."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from trialvec.runtime.errors import TaskFailed, UserError
from trialvec.study.estimators import FAST, STOCK
from trialvec_jobs.fit.estimator import build, class_that_ran, fit, predict


def awkward(rows, seed):
    """Columns that are tied, constant, doubled, mostly zero, nearly tied, or equal only in float32."""
    rng = np.random.default_rng(seed)
    plain = rng.standard_normal((rows, 6))
    flag = plain[:, 0] > 0
    features = np.column_stack(
        [
            *plain.T,
            *(flag, ~flag, np.zeros(rows), np.full(rows, -3.0), plain[:, 1].round()),
            plain[:, 2] * (rng.random(rows) < 0.2),
            plain[:, 3] * 2e-7,
            1000 + plain[:, 4] * 1e-4,
        ]
    )
    return features, plain[:, :5].sum(axis=1) + rng.standard_normal(rows)


@pytest.fixture(scope="module")
def uci(data):
    stays = pd.read_csv(data / "uci-diabetes-130" / "diabetic_data.csv.gz", nrows=1500)
    numbers = stays.filter(regex="^num")
    categories = pd.get_dummies(stays[["race", "gender", "age", "insulin", "A1Cresult", "diabetesMed"]])
    features = np.hstack([(numbers - numbers.mean()) / numbers.std(), categories]).astype(np.float64)
    return features, stays["time_in_hospital"].to_numpy(np.float64)


def predictions(name, params, features, numbers, fast, seed=0):
    """On the last third of the rows. A class says whether a number is among the highest."""
    stock, cut = STOCK[name], 2 * len(numbers) // 3
    labels = numbers if stock.kind == "regression" else (numbers > np.quantile(numbers, 0.7)).astype(int)
    estimator = build(stock.path, stock.params | params, stock.kind, seed, fast)
    assert class_that_ran(estimator, stock.path).startswith("trialvec_jobs.") == fast
    converged = fit(estimator, features[:cut], labels[:cut])
    return predict(estimator, features[cut:], stock.kind).assign(converged=converged)


def assert_same(*case, seed=0, within=1e-12):
    ours, theirs = (predictions(*case, fast, seed) for fast in (True, False))
    pd.testing.assert_frame_equal(ours, theirs, rtol=0, atol=within)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("DecisionTreeClassifier", {}),
        ("DecisionTreeClassifier", {"max_features": 1}),
        ("DecisionTreeClassifier", {"max_depth": 4, "min_samples_leaf": 0.03, "max_features": "log2"}),
        ("DecisionTreeClassifier", {"min_samples_split": 0.1, "max_features": 100}),
        ("RandomForestClassifier", {"n_estimators": 20}),
        ("RandomForestClassifier", {"n_estimators": 10, "max_features": 0.5, "min_samples_leaf": 5}),
        ("AdaBoostClassifier", {}),
        ("AdaBoostClassifier", {"n_estimators": 20, "learning_rate": 0.3}),
    ],
)
def test_a_seed_gives_the_stock_classs_trees(name, params, seed):
    assert_same(name, params, *awkward(900, seed), seed=seed)


@pytest.mark.parametrize("name", ["DecisionTreeClassifier", "RandomForestClassifier", "AdaBoostClassifier"])
def test_a_seed_gives_the_stock_classs_trees_on_real_records(uci, name):
    assert_same(name, {}, *uci)


@pytest.mark.parametrize("seed", range(5))
def test_adaboost_is_the_same_where_many_columns_split_equally_well(seed):
    rng = np.random.default_rng(seed)
    assert_same("AdaBoostClassifier", {}, rng.standard_normal((30, 300)), rng.standard_normal(30), seed=seed)


def test_adaboost_stops_at_a_stump_that_is_never_wrong():
    features, _ = awkward(90, 0)
    assert_same("AdaBoostClassifier", {}, features, features[:, 1])


def test_adaboost_fails_where_no_stump_beats_chance():
    estimator = build(STOCK["AdaBoostClassifier"].path, {}, "classification", 0, fast=True)
    with pytest.raises(TaskFailed, match="no better than chance"):
        fit(estimator, np.zeros((4, 1)), np.array([0, 1, 0, 1]))


@pytest.mark.parametrize("max_features", ["sqrt", None])
def test_gradient_boosting_is_the_same_where_no_two_columns_split_alike(max_features):
    features, numbers = awkward(900, 0)
    params = {"n_estimators": 40, "learning_rate": 0.1, "min_samples_leaf": 20, "max_features": max_features}
    assert_same("GradientBoostingRegressor", params, features[:, [1, 2, 3, 4, 5, 8, 11]], numbers)


@pytest.mark.parametrize("records", ["made up", "real"])
def test_gradient_boostings_errors_have_the_same_distribution_over_seeds(records, request):
    """In the paper's deep trees columns do split alike, and then rounding chooses between them."""
    features, numbers = request.getfixturevalue("uci") if records == "real" else awkward(600, 0)
    case = "GradientBoostingRegressor", {"n_estimators": 25, "learning_rate": 0.04}, features, numbers

    def error(fast, seed):
        scores = predictions(*case, fast, seed)["score"]
        return np.abs(scores - numbers[-len(scores) :]).mean()

    ours, theirs = ([error(fast, seed) for seed in range(30)] for fast in (True, False))
    assert stats.ks_2samp(ours, theirs).pvalue > 0.05
    assert np.mean(ours) == pytest.approx(np.mean(theirs), rel=0.005)


@pytest.mark.parametrize("seed", range(3))
def test_sgd_takes_the_stock_classs_steps(uci, seed):
    assert_same("SGDClassifier", {"alpha": 0.01, "max_iter": 20}, *uci, seed=seed, within=1e-9)


def test_sgd_with_the_papers_parameters_ends_where_the_stock_class_does(uci):
    """Its first steps are so long that they magnify rounding."""
    assert_same("SGDClassifier", {}, *uci, within=0.01)


@pytest.mark.parametrize("name", ["DecisionTreeClassifier", "AdaBoostClassifier"])
def test_trees_are_the_same_on_more_rows_than_16_bits_can_number(name):
    few = {"max_depth": 12} if name == "DecisionTreeClassifier" else {"n_estimators": 2}
    features, numbers = awkward(100_000, 0)
    assert_same(name, few, features[:, [1, 6, 10]], numbers)


@pytest.mark.parametrize(("rows", "seed"), [(45, 0), (45, 1), (300, 2), (1500, 3)])
def test_xgboosts_trees_are_the_same_to_the_bit(rows, seed):
    features, numbers = awkward(rows, seed)
    assert_same("XGBRegressor", {}, features, np.exp(numbers / 2), within=0)


@pytest.mark.parametrize(("rows", "ours"), [(150, True), (1500, False)])
def test_xgboost_grows_its_own_trees_where_a_bin_has_many_rows(uci, rows, ours):
    features, numbers = (each[:rows] for each in uci)
    assert_same("XGBRegressor", {"n_estimators": 20}, features, numbers, within=0)
    estimator = build(STOCK["XGBRegressor"].path, {}, "regression", 0, fast=True)
    assert bool(estimator.fit(features, numbers).trees_) == ours


@pytest.mark.parametrize("params", [{}, {"C": 0.05, "epsilon": 0.5, "tol": 0.01}, {"max_iter": 3}])
@pytest.mark.parametrize("seed", range(2))
def test_svr_takes_liblinears_steps(uci, params, seed):
    assert_same("LinearSVR", params, *uci, seed=seed, within=1e-9)


@pytest.mark.parametrize("name", ["MLPClassifier", "MLPRegressor"])
@pytest.mark.parametrize("params", [{}, {"early_stopping": False, "shuffle": False, "max_iter": 3}])
def test_a_network_is_the_same_to_the_bit(uci, name, params):
    assert_same(name, params | {"hidden_layer_sizes": [8]}, *uci, within=0)


def test_least_squares_is_the_same_with_dependent_and_weak_columns():
    features, numbers = awkward(4000, 0)
    assert_same("LinearRegression", {}, features, numbers, within=1e-8)


@pytest.mark.parametrize(("params", "within"), [({}, 0.01), ({"tol": 1e-9}, 1e-5)])
@pytest.mark.parametrize("name", ["LinearSVC", "RidgeClassifier"])
def test_a_linear_classifier_is_as_near_to_the_stock_class_as_their_tolerance(uci, name, params, within):
    ours, theirs = (predictions(name, params, *uci, fast) for fast in (True, False))
    np.testing.assert_allclose(ours["score"], theirs["score"], rtol=0, atol=within)
    assert ours["predicted"].tolist() == (ours["score"] > 0).tolist()
    assert ours["converged"].all()


def test_a_support_vector_classifier_that_stops_at_its_limit_says_so(uci):
    assert not predictions("LinearSVC", {"max_iter": 1}, *uci, fast=True)["converged"].any()


@pytest.mark.parametrize("name", ["LinearRegression", "LinearSVC", "RidgeClassifier"])
def test_with_few_rows_for_its_columns_a_linear_model_is_the_stock_classs(name):
    assert_same(name, {}, *awkward(36, 0), within=0)


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("GradientBoostingRegressor", {"subsample": 0.5}),
        ("GradientBoostingRegressor", {"loss": "huber"}),
        ("RandomForestClassifier", {"class_weight": "balanced"}),
        ("DecisionTreeClassifier", {"criterion": "entropy"}),
        ("SGDClassifier", {"n_iter_no_change": 5}),
        ("SGDClassifier", {"early_stopping": False}),
        ("SGDClassifier", {"loss": "hinge"}),
        ("SGDClassifier", {"penalty": "l1"}),
        ("LinearSVR", {"loss": "squared_epsilon_insensitive"}),
        ("LinearSVC", {"dual": "auto"}),
        ("LinearSVC", {"class_weight": "balanced"}),
        ("RidgeClassifier", {"solver": "svd"}),
        ("LinearRegression", {"positive": True}),
        ("MLPRegressor", {"solver": "lbfgs"}),
        ("XGBRegressor", {"objective": "reg:absoluteerror"}),
        ("XGBRegressor", {"learning_rate": 0.1}),
        ("XGBRegressor", {"missing": 0}),
        ("ElasticNet", {}),
    ],
)
def test_a_parameter_that_the_fast_class_lacks_gives_the_stock_class(name, params):
    stock = STOCK[name]
    estimator = build(stock.path, stock.params | params, stock.kind, 0, fast=True)
    assert type(estimator).__module__.startswith(("sklearn.", "xgboost."))
    assert class_that_ran(estimator, stock.path) == stock.path


@pytest.mark.parametrize("name", sorted(FAST.keys() - {"LinearRegression", "XGBRegressor"}))
def test_a_bad_value_is_refused_as_the_stock_class_refuses_it(name):
    with pytest.raises(UserError, match=f"The 'random_state' parameter of {name}"):
        build(STOCK[name].path, {"random_state": -1}, STOCK[name].kind, 0, fast=True)


def test_other_estimators_do_not_import_numba():
    program = (
        "import sys; from trialvec_jobs.fit import entry;"
        "entry.estimators.build('sklearn.linear_model.LinearRegression', {}, 'regression', 0, fast=True);"
        "sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
