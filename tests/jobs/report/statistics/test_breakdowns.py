import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from trialvec.settings.experiment import Experiment
from trialvec_jobs.report.disclosure.samples import Guard, shown_bands
from trialvec_jobs.report.statistics.analysis import Fitted
from trialvec_jobs.report.statistics.breakdowns import by_disease, delong, levels
from trialvec_jobs.report.statistics.scores import samples, score

EXPERIMENT = Experiment(name="test", group="female", embeddings=["word2vec"])


def delong_by_definition(labels, scores):
    """DeLong, DeLong and Clarke-Pearson (1988), with every pair of a case and a control written out."""
    kernels = [(np.sign(s[labels == 1, None] - s[None, labels == 0]) + 1) / 2 for s in scores]
    of_cases, of_controls = (np.array([kernel.mean(axis=axis) for kernel in kernels]) for axis in (1, 0))
    covariance = np.cov(of_cases) / of_cases.shape[1] + np.cov(of_controls) / of_controls.shape[1]
    contrast = np.array([1, -1])
    return stats.chi2.sf((contrast @ of_cases.mean(axis=1)) ** 2 / (contrast @ covariance @ contrast), 1)


@pytest.mark.parametrize("size", [12, 40, 500])
def test_delongs_test_is_that_of_its_definition_with_ties(size):
    rng = np.random.default_rng(size)
    labels = 1.0 * (np.arange(size) % 3 == 0)
    scores = (labels * [[1], [0.5]] + rng.normal(size=size) + rng.normal(size=(2, size))).round(0)
    assert delong(labels, *scores) == pytest.approx(delong_by_definition(labels, scores))
    assert delong(labels, scores[0], scores[0] * 2) == 1


def predicted(scores):
    return pd.DataFrame({"score": scores})


def pairs_of(diseases, rng):
    first, second = np.nonzero(~np.eye(diseases, dtype=bool))
    rate, seen, noise = (
        rng.normal(size=diseases),
        rng.normal(size=diseases),
        rng.normal(size=(diseases, diseases)),
    )
    labels = rate[first] + rate[second] + (noise + noise.T)[first, second] > 0
    test = pd.DataFrame(
        {"cluster": first, "partner": second, "label": 1.0 * labels, "fold": 0, "group_sex": "female"}
    )
    return test, (rate + seen)[first] + (rate + seen)[second]


@pytest.mark.parametrize("folds", [1, 5])
def test_the_error_of_pairs_is_that_of_drawing_new_diseases(folds):
    rng, areas, errors = np.random.default_rng(0), [], []
    for _ in range(200):
        test, scores = pairs_of(50, rng)
        within = test["cluster"] % folds == test["partner"] % folds
        test, scores = test.assign(fold=test["cluster"] % folds)[within], scores[within]
        ((group, sample),) = samples(test, "female", Guard()).items()
        found = score([[predicted(scores)]], sample, "auroc")
        areas.append(found.values[0])
        errors.append(np.square(found.influence).sum())
    assert (group, sample.patients) == ("female", 50)
    assert 0.97 < np.sqrt(np.mean(errors)) / np.std(areas) < 1.4


@pytest.mark.parametrize("column", ["fold", "target"])
def test_folds_of_pairs_and_diseases_to_come_are_ranked_apart(column):
    rng = np.random.default_rng(0)
    stratum = np.repeat([0, 1, 2], 100)
    labels = 1.0 * (rng.random(300) < np.array([0.3, 0.7, 0])[stratum])
    scores = labels + rng.normal(size=300) + 5 * stratum
    test = pd.DataFrame({"cluster": np.arange(300), "label": labels, column: stratum, "group_sex": "female"})
    test = test.assign(partner=0) if column == "fold" else test
    expected = np.mean([roc_auc_score(labels[stratum == at], scores[stratum == at]) for at in (0, 1)])
    assert score(
        [[predicted(scores)]], samples(test, "female", Guard())["female"], "auroc"
    ).values == pytest.approx([expected])


def test_a_diseases_pairs_count_once_however_many_deals_tested_them():
    rng = np.random.default_rng(1)
    test, scores = pairs_of(30, rng)
    other, again = rng.normal(size=len(test)), np.r_[: len(test), :40]
    arms = {
        ("word2vec", "weighted"): [[predicted(scores[again])]],
        ("word2vec", "neutral"): [[predicted(other[again])]],
    }
    row = by_disease(
        Fitted("comorbidity", "Net", test.take(again), arms, Guard()), EXPERIMENT, "word2vec"
    ).iloc[0]
    own = (test["cluster"] == row["text"]).to_numpy()
    labels = test["label"].to_numpy()[own]
    assert (row["text"], row["examples"], row["events"]) == (0, 29, labels.sum())
    assert row["weighted_AUROC"] == pytest.approx(roc_auc_score(labels, scores[own]))
    assert row["p_neutral"] == pytest.approx(delong_by_definition(labels, [scores[own], other[own]]))


def test_with_one_seed_a_levels_interval_is_students_over_patients():
    rng = np.random.default_rng(0)
    bands = np.repeat(["40-49", "50-59"], 30)
    test = pd.DataFrame({"cluster": np.arange(60), "label": 0.0, "group_sex": "female", "band_age": bands})
    errors = rng.exponential(size=60)
    found = levels(
        Fitted("los", "Net", test, {("word2vec", "neutral"): [[predicted(errors)]]}, Guard()), EXPERIMENT
    )
    assert [(row["group"], row["age"]) for row in found] == [
        ("all", "all"),
        ("female", "all"),
        ("female", "40-49"),
        ("female", "50-59"),
    ]
    expected = stats.ttest_1samp(errors[30:], 0).confidence_interval()
    assert (found[-1]["ci_low"], found[-1]["ci_high"]) == pytest.approx(tuple(expected))


@pytest.mark.parametrize(
    ("sizes", "shown"),
    [
        ({"a": 11, "b": 20}, "ab"),
        ({"a": 11, "b": 20, "c": 3}, "b"),
        ({"a": 11, "b": 20, "c": 6, None: 6}, "ab"),
    ],
)
def test_no_few_patients_can_be_found_by_subtracting_the_bands(sizes, shown):
    examples = pd.DataFrame({"band_age": np.repeat(list(sizes), list(sizes.values()))}).reset_index(
        names="cluster"
    )
    assert list(shown_bands(examples.assign(group_sex="female"), "group_sex", "female", Guard())) == list(
        shown
    )
