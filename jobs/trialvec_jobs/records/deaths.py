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
    of_the_dead = (registered.notna() | registered.index.isin(stays["patient"][died])).to_numpy()
    rows = of_the_dead[stays["patient"]]  # visits can be tens of millions, and few are of such patients
    death, after_death, registered = _weighed(stays[rows], died[rows], registered, raw, attrition)
    gone = stays["donor"] | after_death.reindex(stays.index, fill_value=False)
    stays = attrition.drop("admissions", "of organ donors, or after death", stays, gone)

    # The hospital's time of death is exact, and a register's only a date.
    some = stays[of_the_dead[stays["patient"]]]
    some = some.assign(death=death.reindex(some.index))
    in_hospital = some.groupby("patient")["death"].min().reindex(registered.index)
    death = _for_each(some, in_hospital)
    overlaps = some["stay"] & death.between(some["start"], some["end"])
    death = some["death"].fillna(death.where(overlaps)).reindex(stays.index)
    return stays.assign(death=death), in_hospital.fillna(registered)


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


def _weighed(
    stays: pd.DataFrame, died: pd.Series, registered: pd.Series, raw: Raw, attrition: Attrition
) -> tuple[pd.Series, pd.Series, pd.Series]:
    """The death in each admission, whether it began after one, and the dates of death that are believed."""
    registered = _believed(registered, stays, died, attrition)
    given = _for_each(stays, registered)
    first_day = stays["start"].dt.normalize()
    if raw.tells_every_death:
        within = given + DAY <= stays["end"]
    else:
        within = (given <= stays["end"]) | (given < stays["closed"])
    within &= stays["stay"] & (given >= first_day)
    death = stays["death"].where(stays["death"] >= first_day)
    death = death.fillna(given.mask(given > stays["end"], stays["end"]).where(within))
    death = death.fillna(stays["end"].fillna(stays["start"]).where(died))

    earliest = pd.Series(seconds(death), stays.index).groupby(stays["patient"]).cummin()
    since = seconds(stays["start"]) - earliest.groupby(stays["patient"]).shift(fill_value=NEVER)
    _check_died_once(stays.loc[died, "patient"], (stays["dated"] & (since > DONATION.total_seconds()))[died])
    after_death = (stays["dated"] & (since >= 0)) | (stays["stay"] & (first_day > given))
    return death, after_death, registered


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
