"""An owner (a patient, an admission) and a time as one integer, so that one search serves all owners."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

DAY = pd.Timedelta(days=1)
_BITS = 39  # the seconds of the years 0 to 9999
NEVER = (1 << _BITS) - 1
_YEAR_0 = np.datetime64("0000-01-01", "s").astype(np.int64)


def seconds(times: ArrayLike) -> np.ndarray:
    """A missing time is NEVER, which is later than any other."""
    whole = np.asarray(times).astype("datetime64[s]")
    missing = np.isnat(whole)
    counted = whole.view(np.int64)
    counted -= _YEAR_0
    counted[missing] = NEVER
    return counted


def moments(owners: ArrayLike, when: np.ndarray | int) -> np.ndarray:
    """These sort by owner, and then by `when`, which is in `seconds`."""
    keys = np.asarray(owners).astype(np.int64)
    keys <<= _BITS
    keys |= when
    return keys


def ranges(first: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every number of every range, each beside the number of its range."""
    sizes = after - first
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return owner, np.arange(len(owner)) + (after - sizes.cumsum())[owner]


def changes(*columns: np.ndarray) -> np.ndarray:
    """Which rows differ from the row before. The first does."""
    differs = np.zeros(len(columns[0]), dtype=bool)
    differs[:1] = True
    for column in columns:
        differs[1:] |= column[1:] != column[:-1]
    return differs
