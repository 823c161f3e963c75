"""The table of outcomes, as data: planning must not import pandas. The cohort job makes their examples."""

from typing import Any, Literal, NamedTuple

from trialvec.study.estimators import Kind

FOLDS = 5
DEALS = 3  # of diseases into folds: one deal tests only a fifth of the pairs

_METRICS: dict[Kind, tuple[str, ...]] = {
    "regression": ("mae", "mse"),
    "classification": ("accuracy", "auroc"),
    "sequence": ("auroc",),
}
_PRIMARY = {
    "regression": {"estimator": "LGBMRegressor", "metric": "mae", "margin": 0.05},
    "classification": {"estimator": "LogisticRegression", "metric": "auroc", "margin": 0.01},
    "sequence": {"estimator": "LSTM", "metric": "auroc", "margin": 0.01},
    "pairs": {"estimator": "ComorbidityNetwork", "metric": "auroc", "margin": 0.01},
}


class Outcome(NamedTuple):
    title: str
    kind: Kind
    examples: Literal["stays", "pairs", "histories"] = "stays"  # the last two are of diseases
    default: bool = False  # whether an experiment that lists no outcomes has it

    # Of stays.
    label: str = ""  # the name of its rule in the cohort job
    means: str = ""  # the label in words
    when: str = "at hour {hours:g} of the stays that lasted longer"  # it is predicted, under `strict`
    icu: bool = False  # one example per ICU stay, or else per admission
    at_discharge: bool = False  # from hospital: only then are the admission's own codes known

    # Of pairs.
    unseen_diseases: bool = False  # under `strict`, whether folds are over diseases and not over pairs
    published_as: str = ""  # the outcome that it would only repeat under `published`

    @property
    def of_stays(self) -> bool:
        return self.examples == "stays"

    @property
    def paired(self) -> bool:
        return self.examples == "pairs"

    @property
    def metrics(self) -> tuple[str, ...]:
        return _METRICS[self.kind]

    @property
    def primary(self) -> dict[str, Any]:
        """The defaults of what its verdict rests on."""
        return _PRIMARY["pairs" if self.paired else self.kind]


OUTCOMES = {
    "los": Outcome(
        "Length of hospital stay", "regression", default=True, label="length", means="the days in hospital"
    ),
    "icu_los": Outcome(
        "Length of ICU stay",
        "regression",
        default=True,
        label="length",
        means="the days in the ICU",
        icu=True,
    ),
    "icu_readmission": Outcome(
        "ICU readmission",
        "classification",
        default=True,
        label="return_to_icu",
        means="a return to an ICU{death} within 30 days",
        when="on leaving it alive",
        icu=True,
    ),
    "readmission": Outcome(
        "Hospital readmission",
        "classification",
        default=True,
        label="return_to_hospital",
        means="another admission within 30 days, not elective as far as the records tell",
        when="on leaving alive and not to a hospice",
        at_discharge=True,
    ),
    "comorbidity": Outcome("Comorbidity", "classification", "pairs", unseen_diseases=True),
    "comorbidity_by_pairs": Outcome(
        "Comorbidity with folds over pairs", "classification", "pairs", published_as="comorbidity"
    ),
    "next_diagnosis": Outcome("Next diagnosis", "sequence", "histories"),
}
DEFAULT_OUTCOMES = tuple(name for name, outcome in OUTCOMES.items() if outcome.default)
