"""Finds a hospital's own tables and their columns."""

import pandas as pd

from trialvec.io import cells
from trialvec.io.columns import (
    BIRTH,
    BIRTH_YEAR,
    DIAGNOSIS,
    FLAGGED_MOMENT,
    ID,
    LABEL,
    MOMENT,
    NAME,
    NUMBER,
    PROCEDURE,
    Kind,
    by_value,
)
from trialvec.io.files import File, Files
from trialvec.io.headers import header
from trialvec.io.names import split_name
from trialvec.io.typed import Tables
from trialvec.runtime.errors import UserError
from trialvec.settings.records import MEANINGS, OWN_COLUMNS, RecordFiles
from trialvec_jobs.records.meanings import with_meanings

NEEDED = {
    "patients": ("patient_id",),
    "admissions": ("admission_id", "patient_id", "admitted", "discharged"),
    "diagnoses": ("code",),
    "icu_stays": ("admission_id", "entered", "left"),
    "procedures": ("admission_id", "code"),
    "drugs": ("admission_id", "started", "name"),
}
OTHER_NAMES = {
    "sex": ("gender",),
    "birth_date": ("dob", "date_of_birth"),
    "birth_year": ("year_of_birth",),
    "death_date": (
        *("dod", "date_of_death", "death_time", "death_datetime", "death_dt", "died_on", "deceased_date"),
        *("deceased_datetime", "expired_date"),
    ),
    "destination": (
        *("discharge_disposition", "discharge_disposition_id", "discharge_disposition_code", "disposition"),
        *("discharge_destination", "discharge_location", "discharged_to", "discharge_status", "vital_status"),
    ),
    "died": (
        *("hospital_expire_flag", "died_in_hospital", "in_hospital_death", "hospital_death", "death_flag"),
        *("in_hospital_mortality", "hospital_mortality", "expired", "deceased", "dead", "death"),
    ),
    "admission_type": ("admit_type", "type_of_admission", "admission_type_id", "admission_type_code"),
    "patient_class": ("encounter_class", "encounter_type", "visit_type", "patient_type"),
    "admitted": ("admittime", "admission_time", "admission_date"),
    "discharged": ("dischtime", "discharge_time", "discharge_date"),
    "code": ("icd_code",),
    "version": ("icd_version", "code_system", "coding_system", "vocabulary_id"),
    "position": ("seq_num",),
    "date": ("diagnosis_date",),
}


_AS_WRITTEN = Kind(by_value(cells.words), "text")
_KINDS = {
    **dict.fromkeys(("patient_id", "admission_id"), ID),
    **dict.fromkeys(("admitted", "discharged", "entered", "left"), FLAGGED_MOMENT),
    **dict.fromkeys(("death_date", "date", "started"), MOMENT),
    "birth_date": BIRTH,
    **dict.fromkeys(MEANINGS, _AS_WRITTEN._replace(missing=("",))),  # NA may be Native American
    "admission_type": LABEL,
    "age": NUMBER,
    "position": NUMBER,
    "birth_year": BIRTH_YEAR,
    "title": _AS_WRITTEN,
    "name": NAME,
    "admitting_diagnosis": NAME,
}


def find(files: Files, settings: RecordFiles, table: str) -> File | None:
    mapped = getattr(settings, table)
    stems = {
        name: split_name(getattr(settings, name).get("file", name).replace("\\", "/"))[0]
        for name in OWN_COLUMNS
    }
    stem, taken = stems[table], stems.values()
    file = files.find(stem, taken) or files.find(
        mapped.get("file", table).lower(), taken
    )  # it may hold a dot
    if not file and (mapped or table in ("patients", "diagnoses")):
        raise UserError(f"{files.location} has no table '{stem}'; add it, or set records.{table}.file")
    return file


def read_own_table(
    file: File, tables: Tables, settings: RecordFiles, table: str, needed: tuple[str, ...]
) -> pd.DataFrame:
    """Those of our columns that the file has, under our names. An id keeps its name from table to table."""
    mapped: dict[str, str] = getattr(settings, table)
    ids = {"patient_id": settings.patients, "admission_id": settings.admissions}
    names = {
        ours: (mapped[ours],)
        if ours in mapped
        else (ids.get(ours, {}).get(ours, ours), ours, *OTHER_NAMES.get(ours, ()))
        for ours in OWN_COLUMNS[table]
    }
    required = [names[ours] for ours in names if ours in mapped or ours in (*NEEDED[table], *needed)]
    found = header(file, required, f"give your columns' names under records.{table}")
    # A column that the user named means only that, whatever else its name suggests.
    taken = {found.place_of(mapped[ours]) for ours in mapped if ours != "file"}
    names |= {
        ours: tuple(name for name in names[ours] if found.place_of(name) not in taken)
        for ours in ("died", "destination", "death_date", "patient_class")
        if ours in names and ours not in mapped
    }
    kinds = _KINDS | {"code": PROCEDURE if table == "procedures" else DIAGNOSIS}
    theirs = {ours: name for ours in names if (name := found.name_of(names[ours]))}
    once = None if table == "drugs" else table  # a drug counts from its first start anyway
    rows = tables.read(file, once, **{ours: (theirs[ours], kinds.get(ours, LABEL)) for ours in theirs})
    return with_meanings(rows, theirs, settings, file)
