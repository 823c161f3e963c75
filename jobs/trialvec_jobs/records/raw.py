"""What a reader declares of its source, and what it hands on."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import pandas as pd

from trialvec.io.files import File, Files
from trialvec.io.typed import Tables
from trialvec.settings.records import RecordFiles
from trialvec.study.attrition import Attrition

ONE_HOSPITAL = "A return to another hospital is not in the records, and counts as no readmission."


class Raw(NamedTuple):
    """What a source's reader gives: every row, in any order, with `patient` and `admission` as its ids."""

    patients: pd.DataFrame  # patient, death, and any of sex, race and ethnicity
    # admission, donor, destination (one of its MEANINGS), and those of ADMISSIONS' columns that it has.
    # `reason` is text, and `death` a time of death that the admission itself records.
    admissions: pd.DataFrame
    icu_stays: pd.DataFrame  # ICU_STAYS' columns, of which `whole_days` may be absent
    diagnoses: pd.DataFrame  # admission, code (categorical), version, and if known position
    procedures: pd.DataFrame  # admission, code (categorical), version
    drugs: pd.DataFrame  # admission, known, name (categorical)
    diagnosis_titles: pd.DataFrame  # code, version, title
    procedure_titles: pd.DataFrame  # likewise
    tables: Tables  # that read them: their clock, their repeated rows, and what they passed over
    hispanic_as_race: bool = True  # so a patient with any other race is not Hispanic
    tells_every_death: bool = True  # if not, a date of death on the day of discharge is one in hospital
    versions_guessed: bool = False  # some diagnoses are taken for ICD only because they look so


class Charts(NamedTuple):
    table: str
    read: Callable[[File, Tables, pd.Index, Attrition], Iterator[pd.DataFrame]]  # batches of CHARTS


class Reader(NamedTuple):
    name: str
    recognises: Callable[[Files, RecordFiles], bool]
    read: Callable[[Files, RecordFiles], Raw]
    looks_for: str  # in the words of an error: "name a folder with ..."
    called: str | None = None  # by the report's "The records were ...", if not by its name
    true_dates: bool = False  # neither shifted nor made up, so the records have an end
    charts: Charts | None = None
    notes: tuple[str, ...] = ()  # what the report should say of it


def empty(**columns: str) -> pd.DataFrame:
    """For a table that a source lacks."""
    return pd.DataFrame({name: pd.Series(dtype=kind) for name, kind in columns.items()})
