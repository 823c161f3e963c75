import numpy as np
import pytest
from scipy import stats

from benchmarks.calibration import rates
from trialvec_jobs.report.statistics.difference import Scores, difference

ONE, OTHER = [2.0, 2.1, 2.4, 2.2, 2.3], [2.5, 2.4, 3.0, 2.2, 2.9]


def seeds_alone(values):
    return Scores(np.array(values)[:, None], np.zeros((len(values), 100)), 100)


def test_with_no_noise_from_patients_it_is_welchs_test():
    found, welch = (
        difference(seeds_alone(ONE), seeds_alone(OTHER)),
        stats.ttest_ind(ONE, OTHER, equal_var=False),
    )
    assert found.p_value == pytest.approx(welch.pvalue)
    assert found.interval == pytest.approx(welch.confidence_interval())


def test_one_deal_is_held_against_a_prediction_interval():
    found = difference(seeds_alone([2.0] * 5), seeds_alone(OTHER), one_deal=True)
    assert found.half_width() == pytest.approx(2.776445 * np.std(OTHER, ddof=1) * np.sqrt(1 + 1 / 5))


def test_refits_of_one_embedding_give_no_interval():
    refits = Scores(np.array([ONE]), np.zeros((1, 100)), 100)
    found = difference(refits, seeds_alone(OTHER))
    assert found.estimate == pytest.approx(-0.4)
    assert np.isnan([*found.interval, found.p_value]).all()


def test_equal_arms_do_not_differ():
    found = difference(seeds_alone([2.0] * 3), seeds_alone([2.0] * 3))
    assert (found.interval, found.p_value) == ((0, 0), 1)


@pytest.mark.slow
@pytest.mark.parametrize(("metric", "deal_noise"), [("mae", 0), ("auroc", 1), ("mae", 2)])
def test_calibration(metric, deal_noise):
    """A quick version of benchmarks/calibration.py: each bound allows for two standard errors of 200 sets."""
    found = rates(metric, deal_noise, sets=200)
    assert found["claims"] <= 0.08 < 0.5 < found["mann_whitney"]
    assert min(found["neutral"], found["matched"], found["shuffled"]) >= 0.91
    assert max(found["neutral"], found["matched"]) <= 0.985
    assert 0.68 <= found["power"] <= 0.92
