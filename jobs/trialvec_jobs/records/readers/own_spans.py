"""The start and end of stays, some of which may be known only by their day."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from trialvec.io.times import Clock


def spans(rows: pd.DataFrame, start: str, end: str, patients: ArrayLike, clock: Clock) -> pd.DataFrame:
    """A stay with a date alone is in whole days, or it would be half a day out.

    So are the patient's later stays, whose hours would tell a return from a transfer where nothing can.
    """
    times = pd.DataFrame({"start": rows[start], "end": rows[end]})
    flags = [f"{start}_timed", f"{end}_timed"]
    timed = rows.reindex(columns=flags, fill_value=True).to_numpy(bool)
    undated = (times.notna().to_numpy() & ~timed).any(axis=1)
    if undated.any() and timed.any():
        days = times["start"].dt.normalize()
        whole = undated | (days >= days.where(undated).groupby(np.asarray(patients)).transform("min"))
        clock.require_days(f"some of '{start}' and '{end}' are dates with no time")
        times = times.apply(lambda column: column.mask(whole, column.dt.normalize()))
    return rows.drop(columns=[start, end, *flags], errors="ignore").assign(**times)
