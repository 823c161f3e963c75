"""When each patient died, from all that the records say of it. Signs of life outweigh a register's date."""

import re

import numpy as np
import pandas as pd

from trialvec.runtime.errors import UserError
from trialvec.study.attrition import Attrition
from trialvec.study.timeline import DAY, NEVER, seconds
from trialvec_jobs.records.raw import Raw

DONATION = 3 * DAY  # an organ donor is admitted anew after death, for about this long at most
_OF_DEATH = re.compile(
    r"death|died|dead|deceas|expir|mortal|vital|dispo|destinat|outcome|^dod", re.IGNORECASE
)


def with_deaths(
    stays: pd.DataFrame, registered: pd.Series, raw: Raw, attrition: Attrition
) -> tuple[pd.DataFrame, pd.Series]:
    """The admissions of the living, each with its `death` if it ended in one, and each patient's death.

    `stays` are in order of patient and start. `registered` has each patient's date of death.
    """
    died = (stays["destination"] == "died") | stays["death"].notna()
    registered = _believed(registered, stays, died, attrition)
    given = _for_each(stays, registered)
    first_day = stays["start"].dt.normalize()
    if raw.tells_every_death:
        within = given + DAY <= stays["end"]
    else:
        within = (given <= stays["end"]) | (given < stays["closed"])
    death = (
        stays["death"]
        .where(stays["death"] >= first_day)
        .fillna(
            given.mask(given > stays["end"], stays["end"]).where(
                stays["stay"] & within & (given >= first_day)
            )
        )
        .fillna(stays["end"].fillna(stays["start"]).where(died))
    )

    earliest = pd.Series(seconds(death), stays.index).groupby(stays["patient"]).cummin()
    since = seconds(stays["start"]) - earliest.groupby(stays["patient"]).shift(fill_value=NEVER)
    _check_died_once(stays.loc[died, "patient"], (stays["dated"] & (since > DONATION.total_seconds()))[died])
    after_death = (stays["dated"] & (since >= 0)) | (stays["stay"] & (first_day > given))
    stays = attrition.drop(
        "admissions",
        "of organ donors, or after death",
        stays.assign(death=death),
        stays["donor"] | after_death,
    )

    # The hospital's time of death is exact, and a register's only a date.
    in_hospital = stays.groupby("patient")["death"].min().reindex(registered.index)
    death = _for_each(stays, in_hospital)
    overlaps = stays["stay"] & death.between(stays["start"], stays["end"])
    return stays.assign(death=stays["death"].fillna(death.where(overlaps))), in_hospital.fillna(registered)


def unknown_deaths(raw: Raw) -> list[str]:
    """What to tell the reader of records that show no death."""
    stays = raw.admissions
    dated = raw.patients["death"].count() or ("death" in stays and stays["death"].count())
    if dated or (stays["destination"] == "died").any() or not stays["stay"].any():
        return []
    unused = [name for names in raw.tables.passed_over.values() for name in names if _OF_DEATH.search(name)]
    return [
        "No deaths are known from these records, so a patient who died counts as one who left alive and did "
        "not return.",
        *(f"The column '{name}' was not used." for name in dict.fromkeys(unused)),
    ]


def _believed(registered: pd.Series, stays: pd.DataFrame, died: pd.Series, attrition: Attrition) -> pd.Series:
    """Without the dates that come before a stay of the living patient. A booking is no sign of life."""
    day = _for_each(stays, registered).dt.normalize()
    left_alive = stays["destination"].notna() & ~died
    lasted = (stays["end"] >= day + DAY + DONATION) & (died | ~stays["elective"])
    later = stays["stay"] & ~stays["donor"] & (stays["start"] >= day + DAY) & stays["end"].notna()
    known = registered.dropna().to_frame()
    wrong = known.index.isin(stays.loc[later & (left_alive | lasted), "patient"])
    kept = attrition.drop("dates of death", "before a later stay of the living patient", known, wrong)
    return kept["death"].reindex(registered.index)


def _for_each(stays: pd.DataFrame, of_patients: pd.Series) -> pd.Series:
    return pd.Series(of_patients.to_numpy()[stays["patient"]], stays.index)


def _check_died_once(patients: pd.Series, again: pd.Series) -> None:
    """An export may copy `has died by now` to each of a patient's admissions."""
    if len(np.unique(patients[again])) > max(patients.nunique() / 10, 2):
        raise UserError(
            "many patients die in more than one of their admissions, so the column that tells of death "
            "seems to be about the patient; remove it, and give their dates of death as `death_date`"
        )
