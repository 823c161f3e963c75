import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from trialvec_jobs.report.disclosure.samples import Guard
from trialvec_jobs.report.statistics.difference import difference
from trialvec_jobs.report.statistics.metrics import METRIC
from trialvec_jobs.report.statistics.scores import calibration, sample_of, samples, score

REFERENCE = {
    "mae": metrics.mean_absolute_error,
    "mse": metrics.mean_squared_error,
    "accuracy": metrics.accuracy_score,
    "auroc": metrics.roc_auc_score,
}


@pytest.fixture
def test():
    """300 patients with three stays each on average, whose stays resemble one another."""
    rng = np.random.default_rng(0)
    cluster = np.repeat(np.arange(300), rng.geometric(1 / 3, 300))
    label = 1.0 * (rng.standard_normal(300)[cluster] + rng.standard_normal(len(cluster)) / 2 > 0.5)
    return pd.DataFrame({"cluster": cluster, "label": label, "group_race": "black"})


def predictions(test, seed):
    rng = np.random.default_rng(seed)
    noise = rng.standard_normal(300)[test["cluster"]] + rng.standard_normal(len(test)) / 2
    scores = (test["label"] + noise).round(1)
    return pd.DataFrame({"score": scores, "predicted": 1.0 * (scores > 0.5)})


@pytest.mark.parametrize("metric", METRIC)
def test_values_equal_scikit_learns_ties_included(test, metric):
    found = predictions(test, 1)
    expected = REFERENCE[metric](test["label"], found[METRIC[metric].column])
    assert score([[found]], samples(test, "black", Guard())["all"], metric).runs.item() == pytest.approx(
        expected
    )


@pytest.mark.slow
@pytest.mark.parametrize("metric", METRIC)
def test_the_error_from_patients_is_that_of_resampling_them_whole(test, metric):
    one, other, rng = predictions(test, 1), predictions(test, 2), np.random.default_rng(3)
    resampled = []
    for _ in range(400):
        weights = rng.multinomial(300, [1 / 300] * 300)[test["cluster"]]
        ours, theirs = (
            REFERENCE[metric](test["label"], arm[METRIC[metric].column], sample_weight=weights)
            for arm in (one, other)
        )
        resampled.append(ours - theirs)
    sample = samples(test, "black", Guard())["all"]
    found = difference(*(score([[arm], [arm]], sample, metric) for arm in (one, other)))
    assert found.error == pytest.approx(np.std(resampled), rel=0.08)


def test_auroc_is_undefined_with_one_class():
    assert np.isnan(METRIC["auroc"].measure(np.ones(5), np.arange(5.0))[0])


def test_calibration_is_by_bands_of_predicted_risk():
    test = pd.DataFrame({"cluster": range(100), "label": [1.0] * 10 + [0.0] * 50 + [1.0] * 40})
    risks = pd.DataFrame({"probability": [0.1] * 50 + [0.7] * 50})
    assert calibration([[risks]], sample_of(test, np.arange(100)), 10) == [
        pytest.approx({"predicted": 0.1, "observed": 0.2, "examples": 50}),
        pytest.approx({"predicted": 0.7, "observed": 0.8, "examples": 50}),
    ]
