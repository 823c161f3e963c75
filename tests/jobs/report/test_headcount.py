import pandas as pd
import pytest

from trialvec.settings.experiment import Experiment
from trialvec_jobs.report.headcount import counts
from trialvec_jobs.report.prospect import prospect

EXPERIMENT = Experiment(name="study", group="hispanic")


def examples(patients, events):
    """Every patient has two stays, and 100 more patients are not Hispanic."""
    rows = pd.DataFrame({"cluster": [*range(patients + 100)] * 2}).sort_values("cluster", ignore_index=True)
    groups = (rows["cluster"] < patients).map({True: "hispanic", False: "not_hispanic"})
    return rows.assign(label=(rows.index < events).astype(float), group_ethnicity=groups, died=None)


def test_a_runs_headcount_is_rounded_and_a_group_of_ten_is_in_no_total():
    assert counts("readmission", examples(10, 3), EXPERIMENT) == [
        ["readmission", "hispanic", "< 11", "hidden", "hidden"],
        ["readmission", "not_hispanic", "99", "198", "hidden"],
        ["readmission", "all", "99", "198", "hidden"],
    ]
    assert counts("readmission", examples(30, 20), EXPERIMENT)[0][2:] == ["33", "55", "22"]


@pytest.mark.parametrize(
    ("patients", "events", "said"),
    [
        (50, 20, "enough for a verdict"),
        (49, 20, "fewer than 50"),
        (50, 19, "fewer than 20"),
        (50, 81, "fewer than 20"),
    ],
)
def test_whether_that_is_enough_for_a_verdict(patients, events, said):
    assert said in prospect("readmission", examples(patients, events), EXPERIMENT)


def test_with_a_site_held_out_only_its_patients_count_for_the_verdict():
    rows = examples(200, 200)
    rows["fold"] = (rows["cluster"] % 5 > 0).astype(int)
    by_site = Experiment(name="study", group="hispanic", cohort={"test_sites": ["north"]})
    assert "enough" in prospect("readmission", rows, EXPERIMENT)
    assert "fewer than 50" in prospect("readmission", rows, by_site)
