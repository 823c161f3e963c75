"""The start and end of stays, some of which may be known only by their day."""

import pandas as pd

from trialvec.io.times import Clock


def spans(rows: pd.DataFrame, start: str, end: str, clock: Clock) -> pd.DataFrame:
    """A stay that begins or ends with a date alone is in `whole_days`, or it would be half a day out."""
    times = pd.DataFrame({"start": rows[start], "end": rows[end]})
    flags = [f"{start}_timed", f"{end}_timed"]
    timed = rows.reindex(columns=flags, fill_value=True).to_numpy(bool)
    whole = (times.notna().to_numpy() & ~timed).any(axis=1)
    if whole.any() and timed.any():
        clock.require_days(f"some of '{start}' and '{end}' are dates with no time")
        times = times.apply(lambda column: column.mask(whole, column.dt.normalize()))
    return rows.drop(columns=[start, end, *flags], errors="ignore").assign(**times, whole_days=whole)
