"""Pairs of diseases as examples: does each make the other likelier, within one group's patients?"""

from statistics import NormalDist

import numpy as np
import pandas as pd
from scipy import sparse

from trialvec.runtime.errors import Skip
from trialvec.study.outcomes import DEALS, FOLDS
from trialvec_jobs.cohort.diseases.diagnosed import FEWEST_PATIENTS, common
from trialvec_jobs.cohort.folds import SEED, VALIDATION_EVERY
from trialvec_jobs.cohort.stays.outcomes import OutcomeRules

ALPHA = 0.05
FEWEST_DISEASES = 3 * FOLDS


def pairs(rows: pd.DataFrame, patients: int, rules: OutcomeRules) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Examples and items, from the diagnoses of a group that has this many patients."""
    has = incidence(rows["patient"].to_numpy(), rows["disease"].to_numpy())
    diseases = common(np.bincount(has.indices), rules.outcome, "in", rules.attrition)
    if len(diseases) < FEWEST_DISEASES:
        raise Skip(
            f"{rules.outcome} needs {FEWEST_DISEASES} diseases that are each in {FEWEST_PATIENTS} of the "
            f"group's patients, and has {len(diseases)}"
        )
    first, second = np.triu_indices(len(diseases), 1)
    labels = comorbid(has[:, diseases], patients)[first, second]
    if (rarer := min(labels.sum(), (~labels).sum())) < FOLDS:
        raise Skip(
            f"{rules.outcome} needs {FOLDS} pairs that are comorbid and {FOLDS} that are not; one has {rarer}"
        )

    rng = np.random.default_rng(SEED)
    turn = np.argsort(np.lexsort((rng.permutation(len(labels)), labels)))
    once = pd.DataFrame(
        {"label": labels, "fold": turn % FOLDS, "validation": turn // FOLDS % VALIDATION_EVERY == 0}
    )
    # Both orders of a pair are examples, and always on one side.
    first, second = np.append(first, second), np.append(second, first)
    examples = pd.concat([once, once], ignore_index=True).assign(
        cluster=diseases[first], partner=diseases[second], died=None
    )
    for deal in range(DEALS if by_disease(rules) else 0):
        fold = (rng.permutation(len(diseases)) % FOLDS).astype(np.int8)
        examples[f"deal_{deal}_first"], examples[f"deal_{deal}_second"] = fold[first], fold[second]
    items = pd.DataFrame(
        {
            "example": np.tile(np.arange(len(examples), dtype=np.int32), 2),
            "field": pd.Categorical.from_codes(
                np.repeat([0, 1], len(examples)), ["first_disease", "second_disease"]
            ),
            "position": 0,
            "text": np.append(examples["cluster"], examples["partner"]),
        }
    )
    return examples, items


def by_disease(rules: OutcomeRules) -> bool:
    return rules.strict and rules.row.unseen_diseases


def incidence(patients: np.ndarray, diseases: np.ndarray) -> sparse.csr_array:
    """Patients by diseases: 1 where the patient ever had it."""
    shape = patients.max(initial=0) + 1, diseases.max(initial=0) + 1
    return sparse.csr_array((np.ones(len(patients), bool), (patients, diseases)), shape).astype(np.int32)


def comorbid(has: sparse.csr_array, patients: int) -> np.ndarray:
    """Diseases by diseases: whether a one-sided, unpooled z-test finds each likelier with the other."""
    both = (has.T @ has).toarray().astype(float)
    ill = both.diagonal()[:, None]
    with np.errstate(divide="ignore", invalid="ignore"):  # a disease that everyone has is comorbid with none
        among_ill, among_rest = both / ill, (ill.T - both) / (patients - ill)
        variance = among_ill * (1 - among_ill) / ill + among_rest * (1 - among_rest) / (patients - ill)
        likelier = (among_ill - among_rest) / np.sqrt(variance) > NormalDist().inv_cdf(1 - ALPHA)
    return likelier & likelier.T


def note(rules: OutcomeRules) -> str:
    folds = (
        f"Diseases were dealt into {FOLDS} folds, {DEALS} times over, and neither disease of a test pair "
        "was seen in training"
        if by_disease(rules)
        else (
            f"Pairs were dealt into {FOLDS} folds, so a classifier could learn each disease's base rate "
            "from its other pairs"
        )
    )
    return (
        f"Two diseases, each in at least {FEWEST_PATIENTS} of the group's adults, were comorbid if a "
        "one-sided "
        f"z-test found each likelier with the other (p < {ALPHA}). {folds}. Scores are means over the "
        "folds, and the arm none had random vectors."
    )
