from itertools import permutations

import numpy as np
import pytest
from statsmodels.stats.multitest import multipletests

from trialvec_jobs.report.statistics.difference import Difference
from trialvec_jobs.report.statistics.verdict import Evidence, holm, verdicts


def evidence(error=0.002, **changes):
    """From each arm's AUROC. The margin is 0.01, and every interval about 0.004 either way."""
    arms = {"none": 0.6, "neutral": 0.7, "weighted": 0.7, "matched": 0.7, "shuffled": 0.7}
    arms = {arm: value for arm in arms if (value := changes.pop(arm, arms[arm]))}
    gains = {(a, b): Difference(arms[a] - arms[b], error, 1000) for a, b in permutations(arms, 2)}
    return Evidence(gains, 0.01, seeds=5, patients=500, events=100, embedded=1.0)._replace(**changes)


@pytest.mark.parametrize(
    ("given", "verdict", "reason"),
    [
        ({}, "no difference", "within the margin"),
        ({"weighted": 0.705}, "no difference", "within the margin"),
        ({"none": 0.7}, "inconclusive", "blind to embeddings"),
        ({"none": None}, "inconclusive", "blind to embeddings"),
        ({"weighted": 0.73}, "helps", "better than neutral"),
        ({"weighted": 0.73, "matched": 0.71}, "helps", "better than neutral"),
        ({"weighted": 0.67}, "harms", "worse than neutral"),
        ({"weighted": 0.73, "matched": 0.73}, "explained by controls", "so does a control"),
        ({"weighted": 0.73, "shuffled": 0.76}, "explained by controls", "so does a control"),
        (
            {"weighted": 0.74, "matched": 0.735, "error": 0.005},
            "inconclusive",
            "whether the controls explain",
        ),
        ({"weighted": 0.67, "matched": 0.67}, "inconclusive", "worse than neutral"),
        ({"matched": 0.73, "shuffled": 0.73}, "inconclusive", "differs from matched and shuffled"),
        ({"weighted": 0.73, "error": 0.05}, "inconclusive", "too wide"),
        ({"weighted": 0.73, "seeds": 2}, "inconclusive", "fewer than 3 embedding seeds"),
        ({"weighted": 0.73, "patients": 49}, "inconclusive", "fewer than 50 test patients"),
        ({"weighted": 0.73, "events": 19}, "inconclusive", "fewer than 20 events"),
        ({"weighted": 0.73, "seeds": 3, "patients": 50, "events": 20}, "helps", ""),
        ({"weighted": 0.73, "shuffled": None}, "inconclusive", "not compared with shuffled"),
        ({"weighted": 0.73, "embedded": 0.0}, "inconclusive", "no example of the group has embedded text"),
    ],
)
def test_the_first_row_that_holds_is_the_verdict(given, verdict, reason):
    (found,) = verdicts([evidence(**given)])
    assert found.verdict == verdict
    assert reason in found.reason


def test_holm_runs_over_the_outcomes_that_can_be_judged():
    narrowly = evidence(weighted=0.721, error=0.01)  # p = 0.036
    assert verdicts([narrowly, evidence(seeds=1)])[0].verdict == "helps"
    assert "not after Holm" in verdicts([narrowly, evidence()])[0].reason
    assert verdicts([narrowly, evidence(weighted=0.75)])[0].verdict == "helps"


def test_holm_equals_statsmodels():
    p_values = np.random.default_rng(0).random(30) ** 4
    found = holm([np.nan, *p_values])
    assert np.isnan(found[0])
    np.testing.assert_allclose(found[1:], multipletests(p_values, method="holm")[1])


def test_the_detectable_effect_is_a_little_over_the_textbooks_for_one_comparison():
    assert 2.80 < verdicts([evidence(error=0.1)])[0].detectable / 0.1 < 3.5
    assert verdicts([evidence(error=0.0001)])[0].detectable == pytest.approx(0.01, abs=0.0004)
