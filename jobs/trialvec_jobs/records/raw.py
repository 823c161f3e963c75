"""What a reader hands on."""

from typing import NamedTuple

import pandas as pd


class Raw(NamedTuple):
    """What a source's reader gives: every row, in any order, with `patient` and `admission` as its ids."""

    patients: pd.DataFrame  # patient, death, and any of sex, race and ethnicity
    admissions: (
        pd.DataFrame
    )  # admission, donor, and those of ADMISSIONS' columns that it has; `reason` is text
    icu_stays: pd.DataFrame  # ICU_STAYS' columns
    diagnoses: pd.DataFrame  # admission, code (categorical), version, and if known position
    procedures: pd.DataFrame  # admission, code (categorical), version
    drugs: pd.DataFrame  # admission, known, name (categorical)
    diagnosis_titles: pd.DataFrame  # code, version, title
    procedure_titles: pd.DataFrame  # likewise
    hispanic_as_race: bool = True  # so a patient with any other race is not Hispanic


def empty(**columns: str) -> pd.DataFrame:
    """For a table that a source lacks."""
    return pd.DataFrame({name: pd.Series(dtype=kind) for name, kind in columns.items()})
