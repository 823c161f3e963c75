import numpy as np
import pytest
from sklearn.metrics import r2_score, roc_auc_score

from tests.support.product import files_at
from trialvec.runtime.errors import Skip, UserError
from trialvec.study.estimators import NETWORKS, STOCK
from trialvec_jobs.fit.estimator import BY_MAJORITY, build, fit, predict, seed_is_idle

RNG = np.random.default_rng(0)
FEATURES = RNG.standard_normal((500, 4))
NUMBERS = 5 * FEATURES[:, 0] + RNG.standard_normal(500) / 2
LABELS = {"regression": NUMBERS, "classification": (NUMBERS > 0).astype(int)}


def scores(name, seed, fast=False):
    stock = STOCK[name]
    estimator = build(stock.path, stock.params, stock.kind, seed, fast)
    fit(estimator, FEATURES[:400], LABELS[stock.kind][:400])
    return predict(estimator, FEATURES[400:], stock.kind)["score"]


@pytest.mark.parametrize("name", [name for name in STOCK if name not in NETWORKS])
def test_each_of_the_papers_estimators_learns(name):
    kind = STOCK[name].kind
    judge = r2_score if kind == "regression" else roc_auc_score
    assert judge(LABELS[kind][400:], scores(name, 0)) > 0.75


@pytest.mark.parametrize("name", [name for name, stock in STOCK.items() if not stock.seeded])
def test_no_seed_changes_those_that_are_fitted_once(name):
    for fast in (False, True):
        assert scores(name, 0, fast).equals(scores(name, 1, fast))


def test_a_fit_gets_its_seed_and_one_thread_unless_the_user_says_otherwise():
    ours = build("lightgbm.LGBMRegressor", {}, "regression", 7)
    theirs = build("lightgbm.LGBMRegressor", {"random_state": 1, "n_jobs": 4}, "regression", 7)
    assert (ours.random_state, ours.n_jobs, theirs.random_state, theirs.n_jobs) == (7, 1, 1, 4)


def test_scores_do_not_tie_where_probabilities_do():
    estimator = build("sklearn.linear_model.LogisticRegression", {}, "classification", 0)
    assert fit(estimator, FEATURES, LABELS["classification"])
    found = predict(estimator, np.array([[100, 0, 0, 0], [200, 0, 0, 0]]), "classification")
    assert found["probability"].tolist() == [1, 1]
    assert found["score"][0] < found["score"][1]


def test_a_fit_that_stops_at_its_limit_says_so():
    estimator = build("sklearn.linear_model.LogisticRegression", {"max_iter": 1}, "classification", 0)
    assert not fit(estimator, FEATURES, LABELS["classification"])


def test_too_few_neighbours_is_a_skip():
    estimator = build("sklearn.neighbors.KNeighborsClassifier", {"n_neighbors": 100}, "classification", 0)
    with pytest.raises(Skip, match="100 neighbours are asked for among fewer"):
        fit(estimator, FEATURES[:93], LABELS["classification"][:93])


@pytest.mark.parametrize(
    ("path", "params", "kind", "message"),
    [
        ("sklearn.svm.SVX", {}, "regression", "cannot import sklearn.svm.SVX"),
        ("nowhere.Model", {}, "regression", "No module named 'nowhere'"),
        ("os.getcwd", {}, "regression", "is no scikit-learn estimator"),
        ("sklearn.svm.SVR", {"depth": 1}, "regression", "'depth'"),
        ("sklearn.svm.SVR", {"C": -1}, "regression", "The 'C' parameter of SVR"),
        ("sklearn.svm.SVR", {}, "classification", "gives no scores"),
        ("lightgbm.LGBMRegressor", {"min_data": 5, "learning_rat": 1}, "regression", "mean 'learning_rate'"),
        ("xgboost.XGBRegressor", {"max_dept": 2}, "regression", "did you mean 'max_depth'"),
        ("sklearn.svm.SVC", {}, "regression", "is a classifier"),
    ],
)
def test_a_wrong_estimator_is_the_users_to_fix(path, params, kind, message):
    with pytest.raises(UserError, match=message):
        fit(build(path, params, kind, 0), FEATURES, LABELS[kind])


def test_no_seed_changes_lightgbm_until_it_samples_rows():
    stock = STOCK["LGBMRegressor"]
    most = build(stock.path, stock.params, stock.kind, 0).subsample_for_bin
    assert scores("LGBMRegressor", 0).equals(scores("LGBMRegressor", 1))
    assert seed_is_idle(stock.path, stock.params, most)
    assert not seed_is_idle(stock.path, stock.params, most + 1)
    assert not seed_is_idle(stock.path, stock.params | {"colsample_bytree": 0.5}, 400)


@pytest.mark.parametrize("name", BY_MAJORITY)
def test_the_likelier_class_is_the_estimators_own_answer_even_in_a_tie(name):
    two = {"n_neighbors" if name == "KNeighborsClassifier" else "n_estimators": 2}
    estimator = build(STOCK[name].path, two, "classification", 0)
    fit(estimator, FEATURES[:400], LABELS["classification"][:400])
    found = predict(estimator, FEATURES[400:], "classification")
    assert (found["probability"] == 0.5).any()
    assert found["predicted"].tolist() == estimator.predict(FEATURES[400:]).tolist()


def test_ridge_leaves_the_shared_matrix_and_its_own_answer_as_they_were():
    stock, shared = STOCK["RidgeClassifier"], FEATURES[:400].copy()
    shared.flags.writeable = False
    estimator = build(stock.path, stock.params, stock.kind, 0)
    fit(estimator, shared, LABELS[stock.kind][:400])
    assert np.array_equal(shared, FEATURES[:400])
    assert predict(estimator, FEATURES[400:], stock.kind)["score"].equals(scores("RidgeClassifier", 0))


@pytest.mark.parametrize(
    ("code", "cause"),
    [("class Same(", "SyntaxError.*line 1"), ("import absent", "named 'absent'"), ("", "attribute 'Same'")],
)
def test_a_mistake_in_a_users_file_is_named(tmp_path, code, cause):
    (tmp_path / "mine.py").write_text(code)
    (file,) = files_at(tmp_path / "mine.py", tmp_path).all
    with pytest.raises(UserError, match=rf"mine\.Same .*{cause}.*; check .*mine\.py"):
        build("mine.Same", {}, "classification", 0, file=file)
