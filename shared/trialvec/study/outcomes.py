"""The table of outcomes, as data: planning must not import pandas. The cohort job makes their examples."""

from typing import Literal, NamedTuple

from trialvec.study.estimators import Kind


class Outcome(NamedTuple):
    title: str
    kind: Kind
    examples: Literal["stays", "pairs", "histories"] = "stays"  # the last two are of diseases


OUTCOMES = {
    "los": Outcome("Length of hospital stay", "regression"),
    "icu_los": Outcome("Length of ICU stay", "regression"),
    "icu_readmission": Outcome("ICU readmission", "classification"),
    "readmission": Outcome("Hospital readmission", "classification"),
    "comorbidity": Outcome("Comorbidity", "classification", "pairs"),
    "comorbidity_by_pairs": Outcome("Comorbidity with folds over pairs", "classification", "pairs"),
    "next_diagnosis": Outcome("Next diagnosis", "sequence", "histories"),
}
OF_STAYS = tuple(name for name, outcome in OUTCOMES.items() if outcome.examples == "stays")
OF_DISEASES = tuple(name for name in OUTCOMES if name not in OF_STAYS)
PAIRED = tuple(name for name, outcome in OUTCOMES.items() if outcome.examples == "pairs")

METRICS: dict[Kind, tuple[str, ...]] = {
    "regression": ("mae", "mse"),
    "classification": ("accuracy", "auroc"),
    "sequence": ("auroc",),
}
FOLDS = 5
DEALS = 3  # of diseases into folds: one deal tests only a fifth of the pairs
