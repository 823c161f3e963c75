"""What both baselines use: Table 1's stock estimators, and the paper's scores and test."""

import importlib
import time
import warnings

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu
from sklearn.metrics import accuracy_score, mean_absolute_error, mean_squared_error, roc_auc_score

from trialvec.study.estimators import STOCK

OUTCOMES = ("icu_los", "icu_readmission")
FASTTEXT = {"sg": 0, "vector_size": 100, "window": 10, "min_count": 1, "epochs": 20}
BLACK, WHITE = "black|african", "white|caucasian"
TOKEN = r"[^\W_]+"


def build(name, **wishes):
    module, _, found = STOCK[name].path.rpartition(".")
    estimator = getattr(importlib.import_module(module), found)(**STOCK[name].params)
    return estimator.set_params(**{key: wishes[key] for key in wishes if key in estimator.get_params()})


def fit(estimator, data):
    started = time.process_time()
    with warnings.catch_warnings(action="ignore"):
        estimator.fit(data["train"], data["train_labels"])
    scores = predicted = estimator.predict(data["test"])
    if hasattr(estimator, "decision_function"):
        scores = estimator.decision_function(data["test"])
    elif hasattr(estimator, "predict_proba"):
        scores = estimator.predict_proba(data["test"])[:, 1]
    return {"scores": scores, "predicted": predicted, "cpu": time.process_time() - started}


def matrices(work, fits):
    return {
        key: dict(np.load(work / "{}-{}.npz".format(*key)))
        for key in set(zip(fits.outcome, fits.arm, strict=True))
    }


def report(work, fits, data):
    """Scores for all, Black and White patients, and the Mann-Whitney test between the arms."""
    rows = []
    for fit in fits.itertuples():
        labels, groups = (data[fit.outcome, fit.arm][name] for name in ("test_labels", "test_groups"))
        for group in ("all", "black", "white"):
            own = (groups == group) | (group == "all")
            if STOCK[fit.estimator].kind == "regression":
                pair = labels[own], fit.scores[own]
                main, other = mean_absolute_error(*pair), mean_squared_error(*pair)
            else:
                main = accuracy_score(labels[own], fit.predicted[own])
                other = roc_auc_score(labels[own], fit.scores[own])
            rows.append(
                {"estimator": fit.estimator, "group": group, "arm": fit.arm, "main": main, "other": other}
            )
    scores = pd.DataFrame(rows)
    tests = scores.groupby(["estimator", "group"]).apply(
        lambda own: mannwhitneyu(own.main[own.arm == "weighted"], own.main[own.arm == "neutral"]).pvalue
    )
    scores.groupby(["estimator", "group", "arm"]).mean().to_csv(work / "scores.csv")
    tests.to_csv(work / "tests.csv")
