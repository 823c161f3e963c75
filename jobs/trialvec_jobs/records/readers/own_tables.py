"""Finds a hospital's own tables and their columns."""

from pathlib import PurePosixPath

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trialvec.io import cells, columns
from trialvec.io.columns import DIAGNOSIS, LABEL, NAME, NUMBER, PROCEDURE, WHOLE, Kind, by_value
from trialvec.io.delimited import header
from trialvec.io.files import File, Files, split_name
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
        "dod",
        "date_of_death",
        "death_time",
        "death_datetime",
        "deceased_date",
        "deceased_datetime",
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


def _moment(texts: pa.Array, order: str | None) -> pa.Array:
    """Databases write a date such as 9999-12-31 or 1753-01-01 for none."""
    times = cells.times(texts, order)
    years = pc.year(times)
    return pc.if_else(pc.and_(pc.greater(years, 1753), pc.less(years, 2999)), times, None)


_ID = Kind(cells.ids, "an id with all its digits", missing=(*columns.MISSING, "Total", "TOTAL"))
_MOMENT = columns.DAY._replace(convert=_moment)
_AS_WRITTEN = Kind(by_value(cells.words), "text")
_KINDS = {
    **dict.fromkeys(("patient_id", "admission_id"), _ID),
    **dict.fromkeys(("birth_date", "death_date", "admitted", "discharged"), _MOMENT),
    **dict.fromkeys(("date", "entered", "left", "started"), _MOMENT),
    **dict.fromkeys(MEANINGS, _AS_WRITTEN._replace(missing=("",))),  # NA may be Native American
    "admission_type": LABEL,
    "age": NUMBER,
    "position": NUMBER,
    "birth_year": WHOLE,
    "title": _AS_WRITTEN,
    "name": NAME,
    "admitting_diagnosis": NAME,
}


def find(files: Files, settings: RecordFiles, table: str) -> File | None:
    mapped = getattr(settings, table)
    stem = split_name(PurePosixPath(mapped.get("file", table).replace("\\", "/")).name)[0]
    file = files.find(stem) or files.find(mapped.get("file", table).lower())  # the name may hold a dot
    if not file and (mapped or table in ("patients", "diagnoses")):
        raise UserError(f"{files.location} has no table '{stem}'; add it, or set records.{table}.file")
    return file


def read_own_table(
    file: File, settings: RecordFiles, table: str, needed: tuple[str, ...]
) -> tuple[pd.DataFrame, list[str]]:
    """Those of our columns that the file has, under our names, and the names of its other columns.

    An id keeps its name from table to table.
    """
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
    rows = columns.read(
        file, settings.dates, **{ours: (theirs[ours], kinds.get(ours, LABEL)) for ours in theirs}
    )
    return with_meanings(rows, theirs, settings, file), found.besides(list(theirs.values()))
