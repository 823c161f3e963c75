"""From the record tables to the examples and items of an outcome that is about diseases, not stays."""

import numpy as np
import pandas as pd

from trialvec.runtime.errors import Skip
from trialvec.study.records import Records
from trialvec_jobs.cohort.diseases import comorbidity, histories
from trialvec_jobs.cohort.diseases.diagnosed import diagnosed, in_half
from trialvec_jobs.cohort.folds import deal
from trialvec_jobs.cohort.groups import of_admissions
from trialvec_jobs.cohort.stays.outcomes import ADULT, OutcomeRules


def build(
    records: Records, texts: pd.Series, rules: OutcomeRules, attribute: str, within: str | None, halved: bool
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """Examples, items and notes. Pairs are labelled `within` one group; `halved` shares out the patients."""
    paired = rules.row.paired
    if not (paired or records.dated):
        raise Skip(f"{rules.outcome} needs dates, and these records have none")
    rows, subject = diagnosed(records, texts, rules.outcome, rules.attrition), f"{rules.outcome}: diagnoses"
    groups = of_admissions(records, records.admissions, attribute)[f"group_{attribute}"]
    usable = np.ones(len(groups), bool)
    halved = halved and records.dated
    notes = ["Half of the patients were kept for the other outcome of diseases."] if halved else []
    if halved:
        usable = in_half(len(records.patients), int(paired))[records.admissions["patient"]]
        rows = rules.attrition.drop(
            subject, "of the other half of the patients", rows, ~usable[rows["admission"]]
        )
    if paired:
        usable &= ((records.admissions["age"] >= ADULT) & (groups == within)).to_numpy()
        rule = f"outside the group, under {ADULT} or of unknown age"
        rows = rules.attrition.drop(subject, rule, rows, ~usable[rows["admission"]])
        patients = records.admissions["patient"][usable].nunique()
        examples, items = comorbidity.pairs(rows, patients, rules)
        rules.attrition.start(f"{rules.outcome}: patients of the group", patients)
        examples[f"group_{attribute}"] = pd.Series(within, examples.index, "category")
        return examples, items, [comorbidity.note(rules), *notes]
    examples, items = histories.histories(rows, records, rules)
    examples[f"group_{attribute}"] = groups.array.take(examples["admission"].to_numpy())
    examples["cluster"] = pd.factorize(examples["patient"])[0]
    return (
        examples.join(deal(examples, attribute, rules.strict, binary=True)),
        items,
        [histories.NOTE, *notes],
    )
