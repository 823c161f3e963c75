from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import test_proportions_2indep as z_test

from tests.support.records import removed
from trialvec.runtime.errors import Skip
from trialvec.settings.records import Cohort
from trialvec.study.attrition import Attrition
from trialvec.study.split import split
from trialvec_jobs.cohort.diseases.comorbidity import pairs
from trialvec_jobs.cohort.stays.outcomes import OutcomeRules

PATIENTS, DISEASES = 600, 22


@pytest.fixture(scope="module")
def has():
    """Diseases that share a frailty to different degrees. The last is in 29 patients."""
    rng = np.random.default_rng(3)
    risk = rng.normal(size=(PATIENTS, 1)) * rng.uniform(-0.5, 1.2, DISEASES) + rng.uniform(-2.6, 0, DISEASES)
    found = risk > rng.logistic(size=risk.shape)
    found[:, -1] = np.arange(PATIENTS) < 29
    return found


def built(has, outcome="comorbidity", strict=True):
    rows = pd.DataFrame(np.argwhere(has), columns=["patient", "disease"])
    rules = OutcomeRules(outcome, strict, Cohort(), Attrition())
    return *pairs(pd.concat([rows, rows[::3]]), len(has), rules), rules.attrition.table()


def test_labels_are_statsmodels_z_test_in_both_directions(has):
    def likelier(a, b):
        counts = has[has[:, a], b], has[~has[:, a], b]
        sizes = counts[0].sum(), len(counts[0]), counts[1].sum(), len(counts[1])
        return z_test(*sizes, method="wald", alternative="larger").pvalue < 0.05

    examples, items, attrition = built(has)
    labels = examples.set_index(["cluster", "partner"])["label"].to_dict()
    expected = {(a, b): likelier(a, b) and likelier(b, a) for a, b in combinations(range(DISEASES - 1), 2)}
    assert labels == expected | {(b, a): label for (a, b), label in expected.items()}
    assert 0.05 < np.mean(list(expected.values())) < 0.9
    assert any(likelier(a, b) != likelier(b, a) for a, b in expected)
    assert removed(attrition, "comorbidity: diseases") == {"in fewer than 30 patients": 1}
    texts = items.pivot(index="example", columns="field", values="text")
    assert texts.to_numpy().tolist() == examples[["cluster", "partner"]].to_numpy().tolist()


def sides(examples, fold):
    rows = split(examples, fold, True, "classification")
    found = examples[["cluster", "partner"]].to_numpy()
    return [
        set(map(tuple, found[at])) for at in (rows.train, rows.predict[~rows.test], rows.predict[rows.test])
    ]


def test_under_strict_neither_disease_of_a_test_pair_is_trained_or_validated_on(has):
    examples, tested = built(has)[0], []
    for fold in range(15):
        train, validation, test = sides(examples, fold)
        diseases = {disease for pair in test for disease in pair}
        assert diseases.isdisjoint(disease for pair in train | validation for disease in pair)
        assert len(test) == len(diseases) * (len(diseases) - 1)
        tested.append(diseases)
    for deal in range(3):
        assert sorted(d for diseases in tested[5 * deal : 5 * deal + 5] for d in diseases) == list(range(21))
    assert len(set(map(frozenset, tested))) == 15


@pytest.mark.parametrize(("outcome", "strict"), [("comorbidity", False), ("comorbidity_by_pairs", True)])
def test_with_folds_over_pairs_each_is_tested_once_beside_its_mirror(has, outcome, strict):
    examples = built(has, outcome, strict)[0]
    folds = [sides(examples, fold) for fold in range(5)]
    assert all(side == {(b, a) for a, b in side} for fold in folds for side in fold)
    assert (
        sum(len(test) for _, _, test in folds) == len(set().union(*(test for _, _, test in folds))) == 21 * 20
    )


def test_too_few_common_diseases_are_a_reason_to_skip(has):
    with pytest.raises(
        Skip, match="needs 15 diseases that are each in 30 of the group's patients, and has 14"
    ):
        built(has[:, :14])
