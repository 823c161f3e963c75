import numpy as np
import pandas as pd
import pytest
from scipy import stats

from trialvec.study.attrition import Attrition
from trialvec.study.tables import AUDITED, PREVALENCE
from trialvec_jobs.audit.gaps import patient_shares, table
from trialvec_jobs.audit.intervals import pooled


def interval(*trials):
    members, sizes = (pd.Series(column) for column in zip(*trials, strict=True))
    return pooled(members, sizes, np.zeros(len(trials), int)).loc[0, ["low", "high"]].tolist()


def audit(trials, prevalence=None, kinds=()):
    rows = [(concept, str(number), *rest) for number, (concept, *rest) in enumerate(trials)]
    audited = pd.DataFrame(rows, columns=list(AUDITED.columns)).astype({"year": "Int16"})
    if prevalence is not None:
        prevalence = pd.DataFrame(prevalence, columns=list(PREVALENCE.columns))
        prevalence = prevalence.astype({"members": float, "patients": float})
    kinds = pd.DataFrame(kinds, columns=["concept", "broader"])
    return table(audited, prevalence, kinds, 11, Attrition()).set_index(["concept", "year"])


def test_one_trial_has_no_interval_however_large():
    assert np.isnan(interval((5000, 10_000))).all()
    assert np.isnan(interval((0, 10_000))).all()


def test_two_trials_say_little_however_large():
    low, high = interval((4000, 10_000), (6000, 10_000))
    assert low < 0.05 and high > 0.95


def test_trials_of_one_sex_count_as_one_person_each():
    assert interval((500, 500), (500, 500)) == pytest.approx(stats.binomtest(2, 2).proportion_ci())
    assert interval(*[(0, 80)] * 30) == pytest.approx(stats.binomtest(0, 30).proportion_ci())


def test_many_trials_of_one_size_give_the_t_interval_of_their_shares():
    members = np.random.default_rng(0).integers(200, 700, 200)
    expected = stats.ttest_1samp(members / 1000, 0).confidence_interval()
    assert interval(*((count, 1000) for count in members)) == pytest.approx(expected, abs=0.001)


@pytest.mark.parametrize("trials", [2, 3, 5, 10, 50])
@pytest.mark.parametrize("share", [0.05, 0.4])
def test_coverage_with_uneven_trials_whose_shares_differ(trials, share):
    rng, diseases = np.random.default_rng(0), 2000
    sizes = pd.Series(rng.lognormal(4.5, 1.3, diseases * trials).astype(int) + 1)
    members = pd.Series(rng.binomial(sizes, rng.beta(10 * share, 10 * (1 - share), len(sizes))))
    found = pooled(members, sizes, np.arange(diseases).repeat(trials))
    assert ((found["low"] <= share) & (share <= found["high"])).mean() >= 0.95


def test_rows_pool_participants_and_are_ranked_by_gap():
    trials = [
        ("gout", 2010, 10, 100),
        ("gout", 2010, 90, 300),
        ("gout", None, 0, 100),
        ("lupus", 2012, 9, 10),
    ]
    found = audit([("acne", 2011, 1, 2), *trials], [("lupus", 0.8, None, None), ("gout", 0.3, 30, 100)])
    assert found[["trials", "participant_share", "gap"]].round(6).astype(object).fillna(
        ""
    ).reset_index().values.tolist() == [
        ["gout", "all", 3, 0.2, -0.1],
        ["lupus", "all", 1, 0.9, 0.1],
        ["acne", "all", 1, 0.5, ""],
        ["gout", "2010", 2, 0.25, -0.05],
        ["lupus", "2012", 1, 0.9, 0.1],
        ["acne", "2011", 1, 0.5, ""],
    ]


def test_the_interval_is_the_gaps_and_covers_the_patients_too():
    trials = [("gout", 2010, members, 100) for members in range(20, 40)]
    alone, exact, counted = (
        audit(trials, given).loc[("gout", "all"), ["ci_low", "ci_high"]].to_numpy(float)
        for given in (None, [("gout", 0.5, None, None)], [("gout", 0.5, 20, 40)])
    )
    assert alone[0] < 0.295 < alone[1]
    assert exact == pytest.approx(alone - 0.5)
    # So few patients make nearly all of the width.
    assert counted == pytest.approx(
        0.295 - np.array(stats.binomtest(20, 40).proportion_ci())[::-1], abs=0.005
    )


@pytest.mark.parametrize(
    ("members", "patients", "shown"),
    [(0, 10, False), (10, 10, False), (10, 500, False), (490, 500, False), (11, 22, True), (0, 11, True)],
)
def test_no_share_rests_on_ten_patients_or_fewer(members, patients, shown):
    found = audit(
        [("gout", 2010, 1, 9), ("gout", 2010, 4, 9)], [("gout", members / patients, members, patients)]
    )
    assert (found[["patient_share", "gap", "ci_low", "ci_high"]].notna() == shown).all(axis=None)


@pytest.mark.parametrize(("more", "shown"), [(0, True), (1, False), (10, False), (11, True)])
def test_nor_are_ten_patients_found_by_taking_a_kind_from_its_disease(more, shown):
    prevalence = [("gout", 0.5, 100, 200), ("arthritis", (100 + more) / (250 + more), 100 + more, 250 + more)]
    found = audit([("gout", 2010, 1, 9), ("arthritis", 2010, 4, 9)], prevalence, [("gout", "arthritis")])
    assert found["patient_share"].notna().xs("all", level="year").to_dict() == {
        "arthritis": True,
        "gout": shown,
    }


@pytest.mark.parametrize(
    ("members", "shown"), [(203, ["diabetes", "type 2"]), (211, ["diabetes", "type 1", "type 2"])]
)
def test_kinds_that_leave_a_few_of_a_diseases_patients_are_not_all_shown(members, shown):
    counts = pd.DataFrame(
        {
            "concept": ["diabetes", "type 1", "type 2"],
            "members": [members, 50, 150],
            "patients": [600, 100, 300],
        }
    )
    prevalence = counts.assign(share=counts["members"] / counts["patients"])
    kinds = pd.DataFrame({"concept": ["type 1", "type 2"], "broader": "diabetes"})

    assert patient_shares(prevalence, counts["concept"], kinds, 11, Attrition()).index.tolist() == shown
