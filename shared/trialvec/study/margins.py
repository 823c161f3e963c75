"""A group's participants in each trial, from the margins that trials report."""

from fractions import Fraction
from functools import reduce

import numpy as np
import pandas as pd

from trialvec.study.groups import parts_of


def participants(enrolment: pd.DataFrame, group: str) -> pd.DataFrame:
    """`count` and `total` by `nct_id`, of the trials that give a count for every part of the group."""
    rows = enrolment.set_index("nct_id")
    return reduce(_crossed, (rows.loc[rows["group"] == part, ["count", "total"]] for part in parts_of(group)))


def _crossed(one: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """The exact count to expect if the attributes are independent, among the people that both tables have."""
    one, other = one.align(other, join="inner", axis=0)
    larger = np.maximum(one["total"], other["total"])
    expected = map(Fraction, one["count"].astype(object) * other["count"].astype(object), larger.tolist())
    return pd.DataFrame(
        {"count": pd.Series(expected, one.index, object), "total": np.minimum(one["total"], other["total"])}
    )
