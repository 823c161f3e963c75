"""Patients' groups, and the counts that describe a source."""

from typing import Any

import numpy as np
import pandas as pd

from trialvec.study.groups import GROUPS, OLDER_FROM
from trialvec.study.records import Records
from trialvec.study.summaries import GroupDeaths
from trialvec.study.timeline import DAY, changes, moments, seconds
from trialvec_jobs.records.raw import Raw

# Hispanic origin shares the column of race, and says nothing of race.
_ETHNICITY = dict.fromkeys(GROUPS["race"], "not_hispanic") | {"hispanic": "hispanic"}


def years_between(birth: pd.Series, day: pd.Series) -> pd.Series:
    born, now = birth.dt, day.dt
    return now.year - born.year - (now.month * 32 + now.day < born.month * 32 + born.day)


def age_group(youngest: pd.Series, oldest: pd.Series) -> pd.Categorical:
    """Null for a band that lies on both sides of the edge."""
    codes = np.select([youngest >= OLDER_FROM, oldest < OLDER_FROM], [np.int8(0), np.int8(1)], np.int8(-1))
    return pd.Categorical.from_codes(codes, ["older", "younger"])


def patient_groups(raw: Raw) -> pd.DataFrame:
    """By patient id: the most frequent known label, the latest of equals; age at the first admission."""
    patients = raw.patients.set_index("patient").reindex(columns=["sex", "race", "ethnicity"])
    stays = raw.admissions.reindex(columns=["age_group", *patients.columns])
    owners = patients.index.get_indexer(raw.admissions["patient"])
    order = np.lexsort((raw.admissions["admission"], moments(owners, seconds(raw.admissions["start"]))))
    order = order[owners[order] >= 0]
    owners = owners[order]

    def most_frequent(column: str, meanings: dict[str, str]) -> pd.Series:
        names = pd.Index([None, *dict.fromkeys(meanings.values())], dtype="str")
        labels = stays[column].astype("category").cat
        places = names.get_indexer([*(meanings.get(label, "") for label in labels.categories), ""]).clip(0)
        cells = owners * len(names) + places[labels.codes.to_numpy()[order]]
        latest = np.zeros(len(patients) * len(names), np.int64)
        np.maximum.at(latest, cells, np.arange(len(cells)))
        scores = (latest + np.bincount(cells, minlength=len(latest)) * len(cells)).reshape(-1, len(names))
        scores[:, 0] = 0  # of the unknown labels
        found = pd.Series(names.take(scores.argmax(axis=1)), patients.index)
        return found.fillna(
            patients[column].astype("category").map(meanings, na_action="ignore").astype("str")
        )

    groups = {name: most_frequent(name, {group: group for group in GROUPS[name]}) for name in patients}
    ethnicity = most_frequent("race", _ETHNICITY if raw.hispanic_as_race else {"hispanic": "hispanic"})
    firsts = changes(owners)
    ages = stays["age_group"].take(order[firsts]).astype("str").set_axis(patients.index[owners[firsts]])
    return pd.DataFrame(
        groups | {"ethnicity": groups["ethnicity"].fillna(ethnicity), "age": ages},
        patients.index,
        list(GROUPS),
    )


def describe(raw: Raw, groups: pd.DataFrame) -> dict[str, Any]:
    """Of every row, before any rule."""
    stays = raw.admissions.loc[raw.admissions["stay"], ["start", "end"]]
    days = ((stays["end"] - stays["start"]) / DAY).dropna().sort_values()
    counts = {attribute: groups[attribute].fillna("unknown").value_counts() for attribute in GROUPS}
    return {
        "patients": len(raw.patients),
        "admissions": len(stays),
        "icu_stays": len(raw.icu_stays),
        "diagnoses": len(raw.diagnoses),
        "los_mean_days": float(days.mean()) if len(days) else None,
        "groups": {
            attribute: {
                group: int(found[group]) for group in (*GROUPS[attribute], "unknown") if group in found
            }
            for attribute, found in counts.items()
        },
    }


def deaths(records: Records) -> list[GroupDeaths]:
    """Admissions that ended in death, by group. They never become examples of readmission."""
    admissions = records.admissions.loc[records.admissions["stay"], ["patient", "death", "age_group"]]
    groups = records.patients.filter(like="group_").take(admissions["patient"]).set_axis(admissions.index)
    return [
        {
            "group": group,
            "patients": stays["patient"].nunique(),
            "admissions": len(stays),
            "deaths": int(stays["death"].count()),
        }
        for labels in [*(column for _, column in groups.items()), admissions["age_group"].astype("str")]
        for group, stays in admissions[["patient", "death"]].groupby(labels)
    ]
