"""The table of readers, and the titles that a vocabulary adds to theirs."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from trialvec.io.columns import DIAGNOSIS, TEXT, read
from trialvec.io.files import TABLE_SUFFIXES, Files
from trialvec.runtime.errors import UserError
from trialvec.settings.records import RecordFiles
from trialvec_jobs.records.raw import Raw
from trialvec_jobs.records.readers import mimic, own, uci


class Reader(NamedTuple):
    name: str
    recognises: Callable[[Files, RecordFiles], bool]
    read: Callable[[Files, RecordFiles], Raw]
    true_dates: bool = False  # neither shifted nor made up, so the records have an end
    notes: tuple[str, ...] = ()  # what the report should say of it


_SHIFTED = "MIMIC shifts each patient's dates, so a stay near the end of the records cannot be left out."
_ONE_HOSPITAL = "A return to another hospital is not in the records, and counts as no readmission."
_DATES = "Where the records gave a date and no time, the event was known at that day's end."

READERS = (
    Reader("own", own.is_own, own.read_own, true_dates=True, notes=(_ONE_HOSPITAL, _DATES)),
    Reader("mimic-iv", mimic.is_iv, mimic.read_iv, notes=(_SHIFTED, _ONE_HOSPITAL)),
    Reader(
        "mimic-iii",
        mimic.is_iii,
        mimic.read_iii,
        notes=(
            _SHIFTED,
            _ONE_HOSPITAL,
            "MIMIC-III holds only admissions with intensive care, so others are neither history nor returns.",
            "MIMIC-III gives only the day on which a drug started, so a drug is known at that day's end.",
        ),
    ),
    Reader(
        "uci-diabetes",
        uci.is_uci,
        uci.read_uci,
        notes=(
            "The UCI file has no dates: a patient's encounters are assumed to be in order of id.",
            "Readmission is the UCI file's own label, which does not tell planned returns from others.",
            "The UCI file gives ages in bands of ten years: 10 to 19 counts as under 18, "
            "and 60 to 69 as neither older nor younger.",
        ),
    ),
)

# By a vocabulary's table: the version of ICD, and its columns of codes and titles.
_TITLES = {
    "icd9_titles": (9, "code", "title"),
    "icd10_titles": (10, "code", "title"),
    "ccs_dx_icd10cm_2019_1": (10, "ICD-10-CM code", "ICD-10-CM code description"),
}


def reader_of(files: Files, settings: RecordFiles) -> Reader:
    for reader in READERS:
        if reader.recognises(files, settings):
            return reader
    raise UserError(
        f"{files.location} holds no records that trialvec knows; name a folder with MIMIC's tables "
        "(patients, admissions and the rest), with your own (patients, diagnoses and any more, or those "
        "that records.patients.file and the like name), or the UCI file diabetic_data.csv"
    )


def vocabulary_titles(vocabulary: Files) -> pd.DataFrame | None:
    """Titles of diagnoses. A vocabulary that is one table may have any name, and is then of ICD-9."""
    first = vocabulary.all[0]
    alone = first.name == vocabulary.location and first.suffix in TABLE_SUFFIXES and first.stem not in _TITLES
    tables = [
        read(file, None, code=(code, DIAGNOSIS), title=(title, TEXT)).assign(version=version)
        for stem, (version, code, title) in _TITLES.items()
        if (file := first if alone and stem == "icd9_titles" else vocabulary.find(stem))
    ]
    return pd.concat(tables) if tables else None
