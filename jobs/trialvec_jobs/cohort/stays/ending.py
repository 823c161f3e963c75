"""The last day that records with true dates cover. An export also holds admissions booked for later."""

from datetime import date

import numpy as np
import pandas as pd

from trialvec.study.timeline import DAY

# A mistyped year leaves a few dates far behind all others: after a silence of over a week, which is
# several times the longest among the dates before it.
MOST_STRAYS = 0.05
SHORTEST_SILENCE = 7 * DAY
TIMES_LONGER = 5
COMPARED_WITH = 100


def records_end(admissions: pd.DataFrame) -> date | None:
    """The day of the last admission that took place.

    No later return is on record, so a stay that ended shortly before would pass for one with none.
    """
    stays = admissions.loc[admissions["stay"], ["start", "end", "elective", "unplanned", "diagnoses"]]
    stays = stays[stays["start"] <= _last_usual(stays["start"])]
    # A booking may have a planned discharge, but codes are written only after a true one.
    ended, coded = stays["end"].notna(), stays["diagnoses"] > 0
    codes_tell = coded[ended].sum() > ended.sum() / 2
    over = ended & (coded | (stays["unplanned"] if codes_tell else ~stays["elective"]))
    discharges = stays.loc[over if over.any() else ended, "end"].dt.normalize()
    awaited = stays["elective"] & (~over if codes_tell else ~ended)
    begun = stays.loc[(stays["start"] < _last_usual(discharges) + DAY) & ~awaited, "start"]
    return begun.max().date() if len(begun) else None


def _last_usual(times: pd.Series) -> pd.Timestamp:
    """The latest time that is no stray."""
    ordered = times.sort_values(ignore_index=True)
    gaps = ordered.diff()
    late = ordered.index >= len(ordered) * (1 - MOST_STRAYS)
    for place in np.flatnonzero(late & (gaps > SHORTEST_SILENCE)):
        if gaps[place] > TIMES_LONGER * gaps[max(place - COMPARED_WITH, 0) : place].max():
            return ordered[place - 1]
    return ordered.max()
