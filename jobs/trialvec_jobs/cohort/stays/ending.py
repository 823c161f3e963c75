"""The last day that records with true dates cover. An export also holds admissions booked for later."""

from datetime import date

import numpy as np
import pandas as pd

from trialvec.study.timeline import DAY, moments, seconds

# A mistyped year leaves a few dates long after all others: after a silence of over a week, which is
# several times the longest between the days before it.
MOST_STRAYS = 0.05
SHORTEST_SILENCE = 7 * DAY
TIMES_LONGER = 5
DAYS_COMPARED = 50
NEARLY_ALL = 0.95


def records_end(admissions: pd.DataFrame) -> date | None:
    """The day of the last admission that took place.

    No later return is on record, so a stay that ended shortly before would pass for one with none.
    """
    columns = ["patient", "start", "end", "elective", "unplanned", "diagnoses", "destination_known"]
    stays = admissions.loc[admissions["stay"], columns]
    stays = stays[stays["start"] < _last_usual_day(stays["start"]) + DAY]
    ended = stays["end"].notna()
    over = _discharged(stays[ended], admissions).reindex(stays.index, fill_value=False)
    over = over if over.any() else ended
    in_hospital = ~ended & ~stays["elective"] & (stays["start"] < _last_usual_day(stays["end"][over]) + DAY)
    begun = stays["start"][over | in_hospital]
    return begun.max().date() if len(begun) else None


def _discharged(stays: pd.DataFrame, admissions: pd.DataFrame) -> pd.Series:
    """Which discharges are true. A booking may have a planned one, but lacks what is written afterwards."""
    coded, left = _coded(stays, admissions), stays["destination_known"]
    signs = [coded] if coded.mean() > 0.5 else []
    # Many true stays may lack a destination, and a booking may have the codes of its reason.
    earlier = stays["start"] <= stays["start"].median()
    signs += [left] if left[earlier].mean() > (NEARLY_ALL if signs else 0.5) else []
    return stays["unplanned"] | np.all(signs, axis=0) if signs else ~stays["elective"]


def _coded(stays: pd.DataFrame, admissions: pd.DataFrame) -> pd.Series:
    """With diagnoses of its own, or with some of the patient's that are dated within it."""
    own = stays["diagnoses"] > 0
    if own.mean() > 0.5:
        return own
    visits = admissions.loc[~admissions["stay"] & (admissions["diagnoses"] > 0), ["patient", "start"]]
    days = moments(visits["patient"], seconds(visits["start"]))  # in order, as the admissions are
    first, last = (
        moments(stays["patient"], seconds(t)) for t in (stays["start"].dt.normalize(), stays["end"])
    )
    return own | (np.searchsorted(days, last, "right") > np.searchsorted(days, first))


def _last_usual_day(times: pd.Series) -> pd.Timestamp:
    counts = times.dt.normalize().value_counts().sort_index()
    days = pd.Series(counts.index)
    silences = days.diff()
    few_left = counts[::-1].cumsum()[::-1].to_numpy() <= MOST_STRAYS * len(times)
    for place in np.flatnonzero(few_left & (silences > SHORTEST_SILENCE) & (days.index > DAYS_COMPARED)):
        if silences[place] > TIMES_LONGER * silences.iloc[place - DAYS_COMPARED : place].max():
            return days[place - 1]
    return days.max()
