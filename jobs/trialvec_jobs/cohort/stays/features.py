"""The plain features of each stay, from what was known by its `cutoff` (in `timeline.seconds`)."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from trialvec.study.records import Records
from trialvec.study.timeline import DAY, moments, seconds
from trialvec_jobs.cohort.stays.charts import chart_features
from trialvec_jobs.cohort.stays.papers import Paper


def plain_features(
    stays: pd.DataFrame, records: Records, paper: Paper, charts: Iterable[pd.DataFrame] | None
) -> pd.DataFrame:
    """A feature that no stay has is left out."""
    unit = stays["unit"] if "unit" in stays else _first_unit(stays, records.icu_stays)
    categories = stays.assign(first_care_unit=unit)[list(paper.categories)]
    numbers = _history(stays, records).assign(age=stays["age"])[list(paper.numbers)]
    if charts is not None:
        numbers = numbers.join(chart_features(stays, charts))
    features = pd.concat([categories.add_prefix("category_"), numbers.add_prefix("number_")], axis=1)
    return features.dropna(axis=1, how="all")


def _first_unit(stays: pd.DataFrame, icu_stays: pd.DataFrame) -> pd.Series:
    first = icu_stays.drop_duplicates("admission").set_index("admission").reindex(stays["admission"])
    return first["unit"].set_axis(stays.index).where(seconds(first["known"]) <= stays["cutoff"])


def _history(stays: pd.DataFrame, records: Records) -> pd.DataFrame:
    """Previous admissions are those that were over when this one began. A visit adds only its diagnoses."""
    admissions = records.admissions
    closings = moments(admissions["patient"], seconds(admissions["closed"]))
    order = np.argsort(closings, kind="stable")
    first = np.searchsorted(closings[order], moments(stays["patient"], 0))
    after = np.searchsorted(closings[order], moments(stays["patient"], seconds(stays["admitted"])), "right")

    def previous(column: str) -> np.ndarray:
        sums = np.append(0, admissions[column].fillna(0).to_numpy()[order].cumsum())
        return sums[after] - sums[first] if admissions[column].count() else np.full(len(stays), np.nan)

    earlier_stays = previous("stay")
    last_stay = np.maximum.accumulate(np.arange(len(order)) * admissions["stay"].to_numpy()[order])[after - 1]
    since = (stays["admitted"] - admissions["closed"].to_numpy()[order[last_stay]]) / DAY
    return pd.DataFrame(
        {
            "days_since_last_admission": since.where((earlier_stays > 0) & records.dated),
            "previous_admissions": earlier_stays,
            "previous_procedures": previous("procedures"),
            "previous_diagnosis_count": previous("diagnoses"),
        },
        dtype=float,
    )
