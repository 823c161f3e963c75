"""The groups of each stay's patient."""

import numpy as np
import pandas as pd

from trialvec.study.groups import AGE_BANDS, GROUPS, parts_of
from trialvec.study.records import Records


def age_band(ages: pd.Series) -> pd.Series:
    """Null under 18."""
    return pd.cut(ages, [*AGE_BANDS.values(), np.inf], right=False, labels=list(AGE_BANDS)).astype("str")


def of_admissions(records: Records, stays: pd.DataFrame, attribute: str) -> pd.DataFrame:
    """The `group_` columns of each stay. Its group of an intersection is known only if each part is."""
    rows = records.patients.filter(like="group_").astype("category").take(stays["patient"])
    rows = rows.set_axis(stays.index).assign(
        group_age=stays["age_group"].astype("category").cat.set_categories(GROUPS["age"])
    )
    if len(parts := parts_of(attribute)) > 1:
        first, *others = (rows[f"group_{part}"].astype("str") for part in parts)
        rows[f"group_{attribute}"] = first.str.cat(others, sep="+")
    return rows
