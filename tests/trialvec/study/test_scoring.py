import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from trialvec.study.scoring import validation_scores


@pytest.fixture
def rows():
    """With many ties. The third target has no event."""
    rng, target = np.random.default_rng(0), np.arange(300) % 3
    label = 1.0 * ((rng.random(300) < 0.4) & (target < 2))
    score = rng.integers(0, 4, 300) + label
    columns = {"target": target, "label": label, "score": score, "predicted": 1.0 * (score > 2)}
    return pd.DataFrame(columns).assign(test=np.arange(300) >= 200)


def test_auroc_is_scikit_learns_on_the_validation_rows(rows):
    held = rows[:200]
    assert validation_scores(rows, "classification")["auroc"] == pytest.approx(
        roc_auc_score(held["label"], held["score"])
    )
    each = [
        roc_auc_score(part["label"], part["score"]) for _, part in held.query("target < 2").groupby("target")
    ]
    assert validation_scores(rows, "sequence") == {"auroc": pytest.approx(np.mean(each))}


def test_what_the_rows_do_not_define_is_left_out():
    rows = pd.DataFrame({"label": [0.0, 0.0], "score": [1.0, -3.0], "predicted": [1.0, 0.0], "test": False})
    assert validation_scores(rows, "classification") == {"accuracy": 0.5}
    assert validation_scores(rows, "regression") == {"mae": 2, "mse": 5}
    assert validation_scores(rows.assign(test=True), "regression") == {}
