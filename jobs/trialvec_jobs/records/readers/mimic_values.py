"""What the cells of MIMIC's admissions mean."""

from datetime import time

import pandas as pd

from trialvec.io.files import File
from trialvec.runtime.errors import UserError

# By how a label starts. Any other label is "other".
RACES = {
    "WHITE": "white",
    "BLACK": "black",
    "ASIAN": "asian",
    "HISPANIC": "hispanic",
    "AMERICAN INDIAN": "native_american",
    "NATIVE HAWAIIAN": "pacific_islander",
    "MULTI": "multiple",
    "UNKNOWN": None,
    "UNABLE TO OBTAIN": None,
    "PATIENT DECLINED": None,
}


def check_hours(stays: pd.DataFrame, file: File) -> None:
    """A date that was saved as a time reads midnight, and a transfer on that day would pass for a return."""
    start, end = (stays[name].dropna().dt.time for name in ("start", "end"))
    if start.nunique() > 20 and (end == time.min).mean() > 0.5:
        raise UserError(
            f"{file.name}: column 'dischtime' has lost its times of day, unlike 'admittime'; export it again"
        )


def race_of(label: str) -> str | None:
    return next((race for start, race in RACES.items() if label.startswith(start)), "other")
