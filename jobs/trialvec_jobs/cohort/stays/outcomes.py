"""The outcomes: which stays are examples, when each is predicted, and its label."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from trialvec.settings.records import Cohort
from trialvec.study.attrition import Attrition
from trialvec.study.outcomes import OUTCOMES, Outcome
from trialvec.study.records import Records
from trialvec.study.timeline import DAY, moments, seconds
from trialvec_jobs.cohort.stays.papers import PAPERS, Paper

ADULT = 18
WINDOW = 30 * DAY


class OutcomeRules(NamedTuple):
    """What every outcome's rules are given."""

    outcome: str
    strict: bool
    settings: Cohort
    attrition: Attrition

    @property
    def paper(self) -> Paper:
        return PAPERS[self.settings.paper]

    @property
    def row(self) -> Outcome:
        return OUTCOMES[self.outcome]

    def drop(self, rule: str, stays: pd.DataFrame, where: pd.Series) -> pd.DataFrame:
        return self.attrition.drop(self.outcome, rule, stays, where)


def labelled_stays(records: Records, rules: OutcomeRules) -> pd.DataFrame:
    """Admissions' columns, with `start`, `end` and `unit` those of the stay; by patient and admission."""
    stays = _stays(records, rules.row.icu)
    if records.dated and (last_day := rules.settings.records_end):
        booked = stays["admitted"] >= pd.Timestamp(last_day) + DAY
        stays = rules.drop("booked or dated for after the records' end", stays, booked)
    stays = rules.drop("of unknown age", stays, stays["age"].isna())
    stays = rules.drop(f"under {ADULT}", stays, stays["age"] < ADULT)
    stays = rules.drop("with no end time", stays, stays["end"].isna())
    stays = rules.drop("ending before they start", stays, stays["end"] < stays["start"])
    stays = LABELS[rules.row.label](stays, records, rules)
    if rules.strict:
        early = stays["at"] < stays["admitted"]
        stays = rules.drop("to be predicted before the admission began", stays, early)
    return stays.reset_index(drop=True)


def _stays(records: Records, icu: bool) -> pd.DataFrame:
    admissions = records.admissions
    stays = admissions.assign(admission=admissions.index.astype("int32"), admitted=admissions["start"])
    stays = stays[stays["stay"]]
    if icu:
        of_admission = stays.drop(columns=["admission", "start", "end", "whole_days"])
        stays = records.icu_stays.join(of_admission, on="admission")
    death = records.patients["death"].to_numpy()[stays["patient"]] if records.dated else stays["death"]
    return stays.assign(died=death <= stays["end"] + WINDOW)


def _length(stays: pd.DataFrame, records: Records, rules: OutcomeRules) -> pd.DataFrame:
    hours = rules.settings.prediction_hour
    days = (stays["end"] - stays["start"]) / DAY
    if not rules.strict:
        stays = stays.assign(label=days, at=stays["end"])
        if percentile := rules.paper.longest_percentile:
            longest = days > days.quantile(percentile / 100)
            stays = rules.drop(f"above the {percentile}th percentile of length", stays, longest)
        return stays
    stays = rules.drop(f"of {hours:g} hours or less", stays.assign(label=days), days <= hours / 24)
    return stays.assign(at=stays["start"] + pd.to_timedelta(round(hours * 3600) if len(stays) else 0, "s"))


def _icu_readmission(stays: pd.DataFrame, records: Records, rules: OutcomeRules) -> pd.DataFrame:
    stays = rules.drop("died in the ICU", stays, stays["death"] <= stays["end"])
    label = _returned(stays, _stays(records, icu=True))
    return _followed_up(
        stays.assign(label=label | (stays["died"] & rules.settings.count_deaths)), records, rules
    )


def _readmission(stays: pd.DataFrame, records: Records, rules: OutcomeRules) -> pd.DataFrame:
    admissions = records.admissions
    stays = rules.drop("died in hospital", stays, stays["death"].notna())
    stays = rules.drop("discharged to a hospice", stays, stays["hospice"])
    if records.dated:
        stays = stays.assign(label=_returned(stays, admissions[admissions["stay"] & ~admissions["elective"]]))
    else:
        stays = rules.drop(
            "with no label", stays.assign(label=stays["readmitted"]), stays["readmitted"].isna()
        )
    return _followed_up(stays, records, rules).assign(at=lambda stays: stays["closed"])


def _returned(stays: pd.DataFrame, returns: pd.DataFrame) -> np.ndarray:
    """A stay that begins before this one is surely over, or just as it ends, is a transfer and no return."""
    starts = np.sort(moments(returns["patient"], seconds(returns["start"])))

    def begun_by(times: pd.Series) -> np.ndarray:
        return np.searchsorted(starts, moments(stays["patient"], seconds(times)), side="right")

    over = stays["end"].mask(stays["whole_days"], stays["end"] + DAY - pd.Timedelta(seconds=1))
    return begun_by(over + WINDOW) > begun_by(over)


def _followed_up(stays: pd.DataFrame, records: Records, rules: OutcomeRules) -> pd.DataFrame:
    if rules.settings.records_end and records.dated:
        unseen = stays["end"] + WINDOW > pd.Timestamp(rules.settings.records_end) + DAY
        stays = rules.drop("within 30 days of the records' end", stays, unseen)
    stays = stays.assign(label=stays["label"].astype(float), at=stays["end"])
    if not rules.strict and rules.paper.drops_negatives:
        hidden = stays["label"] < stays.groupby("patient")["label"].transform("max")
        stays = rules.drop("negative, of a patient with a positive stay", stays, hidden)
    return stays


# By the `label` of a row in the table of outcomes. Each adds `label`, and `at`: when it is predicted.
LABELS: dict[str, Callable[[pd.DataFrame, Records, OutcomeRules], pd.DataFrame]] = {
    "length": _length,
    "return_to_icu": _icu_readmission,
    "return_to_hospital": _readmission,
}
