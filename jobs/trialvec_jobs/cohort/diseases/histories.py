"""A patient and a disease that they have not had as an example: will they be given it?"""

import numpy as np
import pandas as pd

from trialvec.runtime.errors import Skip
from trialvec.study.records import Records
from trialvec_jobs.cohort.diseases.diagnosed import FEWEST_PATIENTS, common
from trialvec_jobs.cohort.folds import SEED
from trialvec_jobs.cohort.stays.outcomes import ADULT, OutcomeRules

YEARS_SEEN, YEARS_PREDICTED = 5, 3
# Every new diagnosis is an example, and a random share of the far more that were not given.
NEGATIVES_PER_PATIENT, FEWEST_NEGATIVES = 10, 1_000_000
NOTE = (
    f"Patients had diagnoses over at least {YEARS_SEEN} years. Those of the last {YEARS_PREDICTED} were the "
    f"labels, for each disease that was new to {FEWEST_PATIENTS} patients, and earlier ones the history. "
    "The AUROC is the mean over diseases, each among the patients who had not had it."
)


def histories(rows: pd.DataFrame, records: Records, rules: OutcomeRules) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Examples by patient, with the history's last `admission`. A patient's first has the items."""
    rows = rules.attrition.drop(f"{rules.outcome}: diagnoses", "with no date", rows, rows["known"].isna())
    people = _people(rows, records, rules)
    if len(people) < FEWEST_PATIENTS:
        raise Skip(
            f"{rules.outcome} needs {FEWEST_PATIENTS} adults with diagnoses over {YEARS_SEEN} years, and has "
            f"fewer ({rules.attrition.main_loss(rules.outcome)})"
        )
    firsts = rows[rows["patient"].isin(people.index)].sort_values("known", kind="stable")
    firsts = firsts.drop_duplicates(["patient", "disease"]).astype({"patient": "int64"})
    firsts["new"] = firsts["known"] > firsts["patient"].map(people["cutoff"])
    diseases = common(np.bincount(firsts["disease"][firsts["new"]]), rules.outcome, "new to", rules.attrition)
    if not len(diseases):
        raise Skip(f"{rules.outcome} needs a disease that is new to {FEWEST_PATIENTS} patients, and has none")
    positive = firsts.loc[firsts["new"] & firsts["disease"].isin(diseases), ["patient", "disease"]]
    drawn = _drawn(people.index.to_numpy(), diseases).merge(firsts[["patient", "disease", "new"]], how="left")
    examples = pd.concat([positive.assign(label=1.0), drawn[drawn["new"].isna()].assign(label=0.0)])
    examples = examples.sort_values(["patient", "disease"], ignore_index=True)
    first_example = examples.reset_index().groupby("patient")["index"].first()
    rules.attrition.remove(rules.outcome, "with no example drawn", len(people) - len(first_example))

    past = firsts[~firsts["new"] & firsts["patient"].isin(first_example.index)]
    items = pd.DataFrame(
        {
            "example": past["patient"].map(first_example),
            "field": pd.Categorical.from_codes(np.zeros(len(past), np.int8), ["previous_diagnoses"]),
            "position": past.groupby("patient")["known"].rank(method="dense", ascending=False) - 1,
            "text": past["disease"],
        }
    )
    examples = examples.assign(
        admission=examples["patient"].map(people["admission"]), target=examples["disease"], died=None
    )
    return examples, items.sort_values(["example", "position", "text"], ignore_index=True)


def _people(rows: pd.DataFrame, records: Records, rules: OutcomeRules) -> pd.DataFrame:
    """By patient: the `cutoff` between history and labels, and the last `admission` before it."""
    people = rows.groupby("patient")["known"].agg(["min", "max"])
    brief = people["min"] > people["max"] - pd.DateOffset(years=YEARS_SEEN)
    people = rules.drop(f"with diagnoses over less than {YEARS_SEEN} years", people, brief)
    people = people.assign(cutoff=people["max"] - pd.DateOffset(years=YEARS_PREDICTED))
    past = rows[rows["known"] <= people["cutoff"].reindex(rows["patient"]).to_numpy()]
    people["admission"] = past.groupby("patient")["admission"].max()
    age = pd.Series(records.admissions["age"].to_numpy()[people["admission"].to_numpy(int)], people.index)
    return rules.drop(f"under {ADULT} when their history ends, or of unknown age", people, ~(age >= ADULT))


def _drawn(patients: np.ndarray, diseases: np.ndarray) -> pd.DataFrame:
    """Every pair has the same chance, so that no disease's AUROC is biased."""
    every = len(patients) * len(diseases)
    wanted = min(every, max(FEWEST_NEGATIVES, NEGATIVES_PER_PATIENT * len(patients)))
    patient, disease = np.divmod(
        np.random.default_rng(SEED).choice(every, wanted, replace=False), len(diseases)
    )
    return pd.DataFrame({"patient": patients[patient].astype("int64"), "disease": diseases[disease]})
