import numpy as np
import pandas as pd
import pytest

from trialvec.settings.experiment import Experiment
from trialvec_jobs.report import neighbours
from trialvec_jobs.report.disclosure.samples import Guard
from trialvec_jobs.report.statistics.analysis import Analysis, Fitted

TEST = pd.DataFrame({"cluster": range(400), "label": 0.0, "group_race": ["black", "white"] * 200})


def fitted(estimator, errors, seeds=3, refits=1, noise=0.01):
    """`errors` gives each arm's absolute error in Black and in White patients."""
    rng = np.random.default_rng(0)

    def run(pair):
        return pd.DataFrame({"score": rng.normal(pair * 200, noise), "embedded": True, "probability": np.nan})

    arms = {
        ("none" if arm == "none" else "fasttext", arm): [
            [run(pair) for _ in range(refits)] for _ in range(seeds)
        ]
        for arm, pair in errors.items()
    }
    return Fitted("los", estimator, TEST, arms, Guard())


def errors(weighted):
    return {"none": (5, 5), "neutral": (3, 2), "matched": (3, 2), "shuffled": (3, 2), "weighted": weighted}


def analysed(*estimators, **keys):
    analysis = Analysis(Experiment(name="test", outcomes=["los"], **keys))
    for estimator in estimators:
        analysis.add(estimator)
    return analysis


def test_a_lower_error_in_the_target_group_helps_and_narrows_the_gap():
    analysis = analysed(fitted("LGBMRegressor", errors((2.5, 2))))
    assert analysis.verdicts({})["verdict"].tolist() == ["helps"]
    primary = analysis.table("comparisons").query("primary").set_index(["arm", "against"])
    assert primary.loc["weighted", "neutral"]["difference"] == pytest.approx(-0.5, abs=0.005)
    assert set(primary["group"] + primary["metric"]) == {"blackmae"}
    gap = analysis.table("gaps").set_index("arm").loc["neutral"]
    assert (gap["gap"], gap["change"]) == pytest.approx((1, -0.5), abs=0.005)
    assert gap["finding"] == "narrows, to the target's gain"


def test_a_gap_that_changes_sign_reverses():
    analysis = analysed(fitted("LGBMRegressor", {"neutral": (3, 2), "weighted": (1.5, 2)}))
    assert analysis.table("gaps")["finding"].dropna().tolist() == ["reverses, to the target's gain"]


def test_a_gap_that_narrows_because_the_target_group_loses_says_so():
    analysis = analysed(fitted("LGBMRegressor", {"neutral": (1, 2), "weighted": (1.5, 2)}))
    assert analysis.table("gaps")["finding"].dropna().tolist() == ["narrows, to the target's cost"]


def test_neither_another_estimator_nor_another_group_sways_the_verdict():
    analysis = analysed(fitted("LGBMRegressor", errors((3, 1))), fitted("ElasticNet", errors((1, 1))))
    assert analysis.verdicts({})["verdict"].tolist() == ["no difference"]
    assert not analysis.table("comparisons").query("estimator == 'ElasticNet'")["primary"].any()


def test_the_published_protocol_gives_the_papers_test_and_no_verdict():
    five = {"seeds": 1, "refits": 5}
    analysis = analysed(
        fitted("LGBMRegressor", errors((1, 1)), **five),
        fitted("ElasticNet", errors((1, 1)), **five, noise=0),
        protocol="published",
    )
    rows = analysis.table("comparisons").query("arm == 'weighted' and against == 'neutral'")
    p_values = rows.groupby("estimator")["p_value"].max()
    assert p_values["LGBMRegressor"] == pytest.approx(2 / 252)  # two of the ways to pick five of ten
    assert np.isnan(p_values["ElasticNet"])
    (verdict,) = analysis.verdicts({}).itertuples()
    assert verdict.verdict == "inconclusive"
    assert "retrospective" in verdict.reason


def test_copies_of_one_fit_are_not_counted_as_tries():
    two = fitted("ElasticNet", errors((1, 1)), seeds=2)
    copies = two._replace(arms={arm: [refits * 5 for refits in runs] for arm, runs in two.arms.items()})
    assert analysed(copies, protocol="published").table("comparisons")["p_value"].min() == pytest.approx(
        2 / 6
    )


def test_an_estimator_with_too_few_test_patients_is_skipped_with_that_reason():
    analysis = analysed(
        fitted("ElasticNet", errors((1, 1)))._replace(test=TEST.assign(cluster=TEST["cluster"] % 10))
    )
    assert analysis.table("metrics").empty
    assert [skip["reason"] for skip in analysis.skipped] == [
        "it has fewer than 11 test patients, so its scores are not shown"
    ]


def test_a_verdict_stands_where_the_threshold_hides_its_groups_scores():
    analysis = analysed(fitted("LGBMRegressor", errors((2.5, 2)))._replace(guard=Guard(300)))
    assert set(analysis.table("metrics")["group"]) == {"all"}
    assert analysis.verdicts({})["verdict"].tolist() == ["helps"]


def test_a_word_that_moves_between_arms_is_found_and_one_that_moves_between_seeds_is_not():
    rng = np.random.default_rng(0)
    words = pd.Index([f"word{a}{b}" for a in "abcdefghijklmnopqrst" for b in "abcdefghijklmnopqrst"])
    base = rng.standard_normal((400, 20))

    def model(moved):
        vectors = base + rng.standard_normal(base.shape) / 100
        vectors[200], vectors[300] = moved * base[200], rng.standard_normal(20)
        return words, vectors

    terms = neighbours.moved([model(1) for _ in range(4)], [model(-1) for _ in range(4)], "neutral")[
        "term"
    ].tolist()
    assert terms[0] == words[200]
    assert words[300] not in terms
