"""The last day that records with true dates cover. An export also holds admissions booked for later."""

from datetime import date

import numpy as np
import pandas as pd

from trialvec.study.timeline import DAY

# A mistyped year leaves a few dates long after all others: after a silence of over a week, which is
# several times the longest between the days before it.
MOST_STRAYS = 0.05
SHORTEST_SILENCE = 7 * DAY
TIMES_LONGER = 5
DAYS_COMPARED = 50


def records_end(admissions: pd.DataFrame) -> date | None:
    """The day of the last admission that took place.

    No later return is on record, so a stay that ended shortly before would pass for one with none.
    """
    stays = admissions.loc[admissions["stay"], ["start", "end", "elective", "unplanned", "diagnoses"]]
    stays = stays[stays["start"] < _last_usual_day(stays["start"]) + DAY]
    # A booking may have a planned discharge, but codes are written only after a true one.
    ended, coded = stays["end"].notna(), stays["diagnoses"] > 0
    codes_tell = coded[ended].sum() > ended.sum() / 2
    over = ended & (coded | (stays["unplanned"] if codes_tell else ~stays["elective"]))
    discharges = stays.loc[over if over.any() else ended, "end"]
    awaited = stays["elective"] & (~over if codes_tell else ~ended)
    begun = stays.loc[(stays["start"] < _last_usual_day(discharges) + DAY) & ~awaited, "start"]
    return begun.max().date() if len(begun) else None


def _last_usual_day(times: pd.Series) -> pd.Timestamp:
    counts = times.dt.normalize().value_counts().sort_index()
    days = pd.Series(counts.index)
    silences = days.diff()
    few_left = counts[::-1].cumsum()[::-1].to_numpy() <= MOST_STRAYS * len(times)
    for place in np.flatnonzero(few_left & (silences > SHORTEST_SILENCE) & (days.index > DAYS_COMPARED)):
        if silences[place] > TIMES_LONGER * silences.iloc[place - DAYS_COMPARED : place].max():
            return days[place - 1]
    return days.max()
