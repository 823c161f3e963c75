"""When each patient died, from all that the records say of it. Signs of life outweigh those of death."""

import re

import pandas as pd

from trialvec.runtime.errors import UserError
from trialvec.study.attrition import Attrition
from trialvec.study.timeline import DAY, NEVER, seconds
from trialvec_jobs.records.raw import Raw

DONATION = 3 * DAY  # an organ donor is admitted anew after death, for about this long at most
_BEFORE_A_STAY = "before a later stay of the living patient"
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
    first_day = stays["start"].dt.normalize()
    recorded = stays["death"].where(stays["death"] >= first_day)
    told = recorded.fillna(stays["end"].fillna(stays["start"])).where(died)
    _check_died_once(stays[died & stays["dated"]], told)
    disproved = _disproved(told, stays, died, attrition)
    registered = _believed(registered, stays, died, attrition)
    given = _for_each(stays, registered)
    if raw.tells_every_death:
        within = given + DAY <= stays["end"]
    else:
        within = (given <= stays["end"]) | (given < stays["closed"])
    within &= stays["stay"] & (given >= first_day)
    death = recorded.fillna(given.mask(given > stays["end"], stays["end"]).where(within))
    death = death.fillna(told).mask(disproved)

    earliest = pd.Series(seconds(death), stays.index).groupby(stays["patient"]).cummin()
    since = seconds(stays["start"]) - earliest.groupby(stays["patient"]).shift(fill_value=NEVER)
    after_death = (stays["dated"] & (since >= 0)) | (stays["stay"] & (first_day > given))
    return death, after_death, registered


def _disproved(told: pd.Series, stays: pd.DataFrame, died: pd.Series, attrition: Attrition) -> pd.Series:
    """Which stays record a death, though the patient came back alive later than a donor's account opens."""
    living = _left_alive(stays, died) | _took_place(stays, died)
    last = stays["start"].where(living & stays["dated"]).groupby(stays["patient"]).transform("max")
    wrong = last > told + DONATION
    if wrong.any():
        attrition.drop("deaths in hospital", _BEFORE_A_STAY, stays[died], wrong[died])
    return wrong


def _believed(registered: pd.Series, stays: pd.DataFrame, died: pd.Series, attrition: Attrition) -> pd.Series:
    """Without the dates that come before a stay of the living patient."""
    next_day = _for_each(stays, registered).dt.normalize() + DAY
    lasted = _took_place(stays, died) & (stays["end"] >= next_day + DONATION)
    living = (stays["start"] >= next_day) & (_left_alive(stays, died) | lasted)
    known = registered.dropna().to_frame()
    wrong = known.index.isin(stays.loc[living, "patient"])
    return attrition.drop("dates of death", _BEFORE_A_STAY, known, wrong)["death"].reindex(registered.index)


def _left_alive(stays: pd.DataFrame, died: pd.Series) -> pd.Series:
    return _ended(stays) & stays["destination"].notna() & ~died


def _took_place(stays: pd.DataFrame, died: pd.Series) -> pd.Series:
    """An elective stay may be only a booking, even with a discharge."""
    return _ended(stays) & (died | ~stays["elective"])


def _ended(stays: pd.DataFrame) -> pd.Series:
    return stays["stay"] & ~stays["donor"] & stays["end"].notna()


def _for_each(stays: pd.DataFrame, of_patients: pd.Series) -> pd.Series:
    return pd.Series(of_patients.to_numpy()[stays["patient"]], stays.index)


def _check_died_once(fatal: pd.DataFrame, told: pd.Series) -> None:
    """An export may copy `has died by now` to each of a patient's admissions."""
    first = told[fatal.index].groupby(fatal["patient"]).transform("min")
    again = fatal.loc[fatal["start"] > first + DONATION, "patient"]
    if again.nunique() > max(fatal["patient"].nunique() / 10, 2):
        raise UserError(
            "many patients die in more than one of their admissions, so the column that tells of death "
            "seems to be about the patient; remove it, and give their dates of death as `death_date`"
        )
