"""From the record tables to one outcome's examples and items."""

from collections.abc import Iterable

import pandas as pd

from trialvec.runtime.errors import Skip
from trialvec.study.charts import VARIABLES
from trialvec.study.outcomes import FOLDS
from trialvec.study.records import Records
from trialvec.study.timeline import NEVER, seconds
from trialvec_jobs.cohort.folds import deal, held_out
from trialvec_jobs.cohort.groups import age_band, of_admissions
from trialvec_jobs.cohort.stays.charts import HOURS
from trialvec_jobs.cohort.stays.features import plain_features
from trialvec_jobs.cohort.stays.items import text_items
from trialvec_jobs.cohort.stays.outcomes import WINDOW, OutcomeRules, labelled_stays

SMALLEST_COHORT = 11  # patients

Charts = Iterable[pd.DataFrame] | None  # batches of CHARTS, if they are asked for


def build(
    records: Records, rules: OutcomeRules, attribute: str, charts: Charts = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    binary = rules.row.kind == "classification"
    if reason := _not_offered(records, rules):
        raise Skip(f"{rules.outcome} {reason}")
    stays = labelled_stays(records, rules)
    stays = held_out(stays, rules, stays["end"] + WINDOW if binary else stays["end"])
    if reason := _too_few(stays, binary):
        raise Skip(f"{rules.outcome} {reason} ({rules.attrition.main_loss(rules.outcome)})")
    features, items = featurise(stays, records, rules, charts)
    examples = of_admissions(records, stays, attribute).assign(
        band_age=age_band(stays["age"]),
        cluster=pd.factorize(stays["patient"])[0],
        label=stays["label"],
        died=stays["died"] if records.dated and records.patients["death"].count() else None,
    )
    folds = deal(examples.join(stays.filter(["test"])), attribute, rules.strict, binary)
    return pd.concat([examples, folds, features], axis=1), items


def featurise(
    stays: pd.DataFrame, records: Records, rules: OutcomeRules, charts: Charts = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    stays = stays.assign(cutoff=seconds(stays["at"]) if rules.strict else NEVER)
    # An ICU stay can be on record as ending after discharge; its codes were still not written by then.
    own_codes = rules.row.at_discharge or not rules.strict
    fields = rules.paper.fields[rules.row.kind]
    return plain_features(stays, records, rules.paper, charts), text_items(stays, records, fields, own_codes)


def notes(rules: OutcomeRules) -> list[str]:
    """The outcome's definition, for the report's methods."""
    outcome, settings = rules.row, rules.settings
    death = ", or death," if settings.count_deaths else ""
    when = outcome.when.format(hours=settings.prediction_hour) if rules.strict else "after the fact"
    codes = (
        "" if outcome.at_discharge or not rules.strict else ", before the admission's own codes were written"
    )
    said = [f"The label was {outcome.means.format(death=death)}, predicted {when}{codes}."]
    binary, paper = rules.row.kind == "classification", rules.paper
    if not rules.strict and binary and paper.drops_negatives:
        said.append("The negative stays of patients who had a positive one were left out.")
    if not rules.strict and not binary and paper.longest_percentile:
        said.append(f"Stays above the {paper.longest_percentile}th percentile of length were left out.")
    if "primary_diagnosis" in paper.fields[rules.row.kind]:
        kind = "the admitting diagnosis" if codes else "the first-listed code"
        said.append(f"The primary diagnosis was {kind}, where the records had one.")
    if settings.chart_events:
        until = "the prediction, as stored by then" if rules.strict else "the stay ended"
        said.append(
            f"Chart events gave the mean, lowest, highest and last value of {len(VARIABLES)} variables over "
            f"the {HOURS} hours before {until}."
        )
    return said


def _not_offered(records: Records, rules: OutcomeRules) -> str | None:
    outcome = rules.row
    if not records.admissions["stay"].any():
        return "needs admissions, and these records have only diagnoses with dates"
    if outcome.icu and records.icu_stays.empty:
        return "needs ICU stays, and these records have none"
    if rules.strict and not records.dated and not outcome.at_discharge:
        return "needs times under the strict protocol, and these records have none"
    return None


def _too_few(stays: pd.DataFrame, binary: bool) -> str | None:
    if stays["patient"].nunique() < SMALLEST_COHORT:
        return f"needs {SMALLEST_COHORT} patients, and has fewer"
    for test, side in {True: "test", False: "training"}.items() if "test" in stays else ():
        if stays.loc[stays["test"] == test, "patient"].nunique() < SMALLEST_COHORT:
            return f"needs {SMALLEST_COHORT} patients on the {side} side of the split, and has fewer"
    for label, word in {1: "positive", 0: "negative"}.items() if binary else ():
        if stays.loc[stays["label"] == label, "patient"].nunique() < FOLDS:
            return f"needs {FOLDS} patients with a {word} stay, and has fewer"
    return None
