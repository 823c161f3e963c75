"""Both papers' estimators, as data: planning must not import scikit-learn."""

from typing import Any, Literal, NamedTuple

Kind = Literal["regression", "classification", "sequence"]


class Stock(NamedTuple):
    kind: Kind
    path: str
    params: dict[str, Any]
    seeded: bool  # False where the class draws no random number, so that one fit serves every seed
    weight: float  # seconds, as measured on 40,000 ICU stays of 240 columns, to start long fits first


class Fast(NamedTuple):
    module: str  # of `trialvec_jobs.fit.fast`
    weight: float


# Those with a faster or leaner class of the same method.
FAST = {
    "GradientBoostingRegressor": Fast("trees", 13),
    "AdaBoostClassifier": Fast("trees", 1),
    "DecisionTreeClassifier": Fast("trees", 1),
    "RandomForestClassifier": Fast("trees", 5),
    "XGBRegressor": Fast("xgb", 4),
    "SGDClassifier": Fast("sgd", 4),
    "LinearSVR": Fast("svr", 2),
    "LinearRegression": Fast("linear", 1),
    "LinearSVC": Fast("linear", 1),
    "RidgeClassifier": Fast("linear", 1),
    "MLPClassifier": Fast("networks", 2),
    "MLPRegressor": Fast("networks", 4),
}

# The paper's `n_jobs=8` is left out: a fit gets one core, and fits run side by side.
STOCK = {
    "LinearRegression": Stock("regression", "sklearn.linear_model.LinearRegression", {}, False, 1),
    "ElasticNet": Stock("regression", "sklearn.linear_model.ElasticNet", {}, False, 1),
    "GradientBoostingRegressor": Stock(
        "regression",
        "sklearn.ensemble.GradientBoostingRegressor",
        {
            "n_estimators": 1000,
            "max_depth": 10,
            "min_samples_split": 8,
            "loss": "squared_error",
            "learning_rate": 0.001,
            "max_features": "sqrt",
        },
        True,
        280,
    ),
    # Left to itself, LightGBM times two ways of summing and takes the quicker, so that results could vary.
    "LGBMRegressor": Stock(
        "regression", "lightgbm.LGBMRegressor", {"verbose": -1, "force_col_wise": True}, True, 4
    ),
    "LinearSVR": Stock("regression", "sklearn.svm.LinearSVR", {"tol": 1e-5}, True, 15),
    "MLPRegressor": Stock(
        "regression",
        "sklearn.neural_network.MLPRegressor",
        {"max_iter": 500, "early_stopping": True},
        True,
        4,
    ),
    "PassiveAggressiveRegressor": Stock(
        "regression",
        "sklearn.linear_model.SGDRegressor",
        {"loss": "epsilon_insensitive", "penalty": None, "learning_rate": "pa1", "eta0": 1.0},
        True,
        1,
    ),
    "XGBRegressor": Stock("regression", "xgboost.XGBRegressor", {}, False, 4),
    "KNeighborsClassifier": Stock(
        "classification", "sklearn.neighbors.KNeighborsClassifier", {"n_neighbors": 100}, False, 5
    ),
    "AdaBoostClassifier": Stock("classification", "sklearn.ensemble.AdaBoostClassifier", {}, True, 38),
    "DecisionTreeClassifier": Stock("classification", "sklearn.tree.DecisionTreeClassifier", {}, True, 18),
    "LinearSVC": Stock(
        "classification", "sklearn.svm.LinearSVC", {"C": 0.1, "dual": False, "max_iter": 1000}, False, 8
    ),
    "LogisticRegression": Stock(
        "classification", "sklearn.linear_model.LogisticRegression", {"C": 10, "max_iter": 1000}, False, 3
    ),
    "MLPClassifier": Stock(
        "classification",
        "sklearn.neural_network.MLPClassifier",
        {"alpha": 1, "max_iter": 1000, "early_stopping": True},
        True,
        2,
    ),
    "RandomForestClassifier": Stock(
        "classification", "sklearn.ensemble.RandomForestClassifier", {}, True, 60
    ),
    "RidgeClassifier": Stock(
        "classification",
        "sklearn.linear_model.RidgeClassifier",
        {"alpha": 1.0, "solver": "sparse_cg"},
        False,
        2,
    ),
    "SGDClassifier": Stock(
        "classification",
        "sklearn.linear_model.SGDClassifier",
        {"loss": "log_loss", "alpha": 1e-4, "n_iter_no_change": 1000, "early_stopping": True},
        True,
        27,
    ),
}


def _network(kind: Kind, hidden: list[int], rate: float, batch: int, epochs: int) -> Stock:
    """Adam for a fixed number of epochs, with no penalty and no early stop."""
    params = {"hidden_layer_sizes": hidden, "learning_rate_init": rate, "batch_size": batch, "alpha": 0}
    path = f"sklearn.neural_network.MLP{'Regressor' if kind == 'regression' else 'Classifier'}"
    return Stock(kind, path, params | {"max_iter": epochs, "n_iter_no_change": 1000}, True, 5)


NETWORKS = {
    "ComorbidityNetwork": _network("classification", [50], 1e-3, 32, 10),
    "StayNetwork": _network("regression", [128, 40], 1e-3, 128, 15),
    "ReadmissionNetwork": _network("classification", [128, 100], 1e-5, 32, 4),
    "LSTM": Stock("sequence", "trialvec_jobs.sequence.network.Network", {}, True, 300),
}
STOCK |= NETWORKS
