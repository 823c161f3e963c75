"""Summaries of the chart events before each prediction, from one batch at a time."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from trialvec.study.charts import VARIABLES
from trialvec.study.timeline import ranges, seconds

HOURS = 48


def chart_features(stays: pd.DataFrame, charts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Of the HOURS up to each stay's `at`, what was stored by its `cutoff`. `stays` are by admission."""
    admissions, cutoff, at = stays["admission"].to_numpy(), stays["cutoff"].to_numpy(), seconds(stays["at"])
    size = len(stays) * len(VARIABLES)
    count, total, latest = np.zeros(size), np.zeros(size), np.full(size, -1, np.int64)
    lowest, highest = np.full(size, np.inf, np.float32), np.full(size, -np.inf, np.float32)
    for rows in charts:
        row, stay = ranges(
            *(np.searchsorted(admissions, rows["admission"], side) for side in ("left", "right"))
        )
        into = seconds(rows["time"])[row] - (at[stay] - HOURS * 3600)
        kept = (into > 0) & (into <= HOURS * 3600) & (seconds(rows["known"])[row] <= cutoff[stay])
        cell = stay[kept] * len(VARIABLES) + rows["variable"].to_numpy()[row[kept]]
        value = rows["value"].to_numpy(np.float32)[row[kept]]
        np.add.at(count, cell, 1.0)
        np.add.at(total, cell, value.astype(np.float64))  # exact, so the order of rows has no effect
        np.minimum.at(lowest, cell, value)
        np.maximum.at(highest, cell, value)
        np.maximum.at(latest, cell, into[kept] << 32 | value.view(np.int32))  # by time, and then by value
    summaries: dict[str, np.ndarray] = {
        "mean": total / np.maximum(count, 1),
        "lowest": lowest,
        "highest": highest,
        "last": latest.astype(np.int32).view(np.float32),
    }
    return pd.DataFrame(
        {
            f"chart_{name}_{summary}": np.where(
                count[n :: len(VARIABLES)], values[n :: len(VARIABLES)], np.nan
            )
            for n, name in enumerate(VARIABLES)
            for summary, values in summaries.items()
        },
        index=stays.index,
        dtype=float,
    )
