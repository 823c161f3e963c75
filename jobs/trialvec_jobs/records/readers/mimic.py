"""MIMIC-IV (1.0, 2.x, 3.x) and MIMIC-III, as PhysioNet ships them."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from trialvec.io.columns import (
    DAY,
    DIAGNOSIS,
    LABEL,
    NAME,
    NUMBER,
    PROCEDURE,
    SHIFTED_BIRTH,
    TEXT,
    TIME_OF_DAY,
    WHOLE,
    Kind,
    choice,
)
from trialvec.io.files import Files
from trialvec.io.headers import first_name, header
from trialvec.io.typed import Tables, one_row_each
from trialvec.settings.records import RecordFiles
from trialvec.study.records import NOT_ICD
from trialvec_jobs.records.charts import read_charts
from trialvec_jobs.records.groups import age_group, years_between
from trialvec_jobs.records.meanings import with_kinds, with_meanings
from trialvec_jobs.records.raw import ONE_HOSPITAL, Charts, Raw, Reader
from trialvec_jobs.records.readers.mimic_values import check_hours, race_of

TABLES = (
    "patients",
    "admissions",
    "icustays",
    "diagnoses_icd",
    "d_icd_diagnoses",
    "procedures_icd",
    "d_icd_procedures",
    "prescriptions",
)
# Repeated rows of the others do no harm: a code has one title, and a drug one start.
_ONCE = ("patients", "admissions", "icustays", "diagnoses_icd", "procedures_icd")
OVER_89 = 91  # as MIMIC-IV stores it

_NOT_MIMIC = "for records that are not MIMIC's, add a table `diagnoses` or set records.diagnoses.file"
_VERSION = choice({"9": 9, "10": 10, "9.0": 9, "10.0": 10})
_PATIENT = {"patient": ("subject_id", WHOLE)}
_ADMISSION = {"admission": ("hadm_id", WHOLE)}
_TITLE = {"title": ("long_title", TEXT)}
_PERSON = _PATIENT | {"sex": ("gender", choice({"F": "female", "M": "male"})), "death": ("dod", DAY)}
_STAY = {
    "start": ("admittime", TIME_OF_DAY),
    "end": ("dischtime", TIME_OF_DAY),
    "death": ("deathtime", TIME_OF_DAY),
    "admission_type": ("admission_type", LABEL),
    "admission_location": ("admission_location", LABEL),
    "destination": ("discharge_location", LABEL),
    "insurance": ("insurance", LABEL),
    "marital_status": ("marital_status", LABEL),
}
_DIED = "hospital_expire_flag"


class _Tables:
    """All are found first, so that a missing one is told before any is read."""

    def __init__(self, files: Files, settings: RecordFiles) -> None:
        self.found = {table: files.require(table) for table in TABLES}
        self.settings = settings
        self.typed = Tables(settings.dates, settings.timezone)

    def read(self, table: str, key: str | None = None, /, **columns: tuple) -> pd.DataFrame:
        file = self.found[table]
        rows = self.typed.read(file, table if table in _ONCE else None, **columns)
        if not key:
            return rows
        return one_row_each(rows, key, file, first_name(columns[key][0]))


def is_iii(files: Files, settings: RecordFiles) -> bool:
    patients = files.find("patients")
    return patients is not None and "dob" in header(patients, ["subject_id"], _NOT_MIMIC).names


def is_iv(files: Files, settings: RecordFiles) -> bool:
    return any(files.find(table) for table in TABLES) and not is_iii(files, settings)


def read_iv(files: Files, settings: RecordFiles) -> Raw:
    tables, anchor = _Tables(files, settings), {"age": ("anchor_age", NUMBER), "year": ("anchor_year", WHOLE)}
    patients = tables.read("patients", "patient", **_PERSON, **anchor)
    admissions = _admissions(tables, patients, race=(("race", "ethnicity"), LABEL))
    age = admissions["age"] + admissions["start"].dt.year - admissions["year"]
    admissions = admissions.assign(age=age, age_group=age_group(age, age), donor=False)
    return _with_events(tables, patients, admissions, _coded_iv, ("starttime", TIME_OF_DAY))


def read_iii(files: Files, settings: RecordFiles) -> Raw:
    tables = _Tables(files, settings)
    patients = tables.read("patients", "patient", **_PERSON, birth=("dob", SHIFTED_BIRTH))
    admissions = _admissions(tables, patients, race=("ethnicity", LABEL), reason=("diagnosis", NAME))
    age = years_between(admissions["birth"], admissions["start"])
    age = age.mask(age > 150, OVER_89)  # their birth is put 300 years back
    donor = admissions["reason"].astype("str").str.contains("organ donor|donor account")
    admissions = admissions.assign(age=age, age_group=age_group(age, age), donor=donor)
    raw = _with_events(tables, patients, admissions, _coded_iii, ("startdate", DAY))
    raw.drugs["known"] += pd.Timedelta(days=1)  # a date is known at that day's end
    return raw


def _admissions(tables: _Tables, patients: pd.DataFrame, **further: tuple) -> pd.DataFrame:
    file = tables.found["admissions"]
    coded = {"destination": "discharge_location", "admission_type": "admission_type"}
    if header(file, ["hadm_id"]).name_of(_DIED):
        further, coded = further | {"died": (_DIED, LABEL)}, coded | {"died": _DIED}
    stays = tables.read("admissions", "admission", **_PATIENT, **_ADMISSION, **_STAY, **further)
    check_hours(stays, file)
    stays, races = with_kinds(with_meanings(stays, coded, tables.settings, file)), stays["race"].cat
    return stays.assign(
        dated=True,
        race=pd.Categorical([*map(race_of, races.categories), None]).take(races.codes),
        marital_status=stays["marital_status"].mask(stays["marital_status"] == "UNKNOWN (DEFAULT)"),
    ).merge(patients.drop(columns="death").astype({"sex": "category"}), on="patient", how="left")


def _coded_iv(tables: _Tables, table: str, kind: Kind, further: dict) -> pd.DataFrame:
    rows = tables.read(table, code=("icd_code", kind), version=("icd_version", _VERSION), **further)
    return rows.assign(version=rows["version"].fillna(NOT_ICD).astype("int8"))


def _coded_iii(tables: _Tables, table: str, kind: Kind, further: dict) -> pd.DataFrame:
    return tables.read(table, code=("icd9_code", kind), **further).assign(version=np.int8(9))


def _with_events(
    tables: _Tables, patients: pd.DataFrame, admissions: pd.DataFrame, coded: Callable, started: tuple
) -> Raw:
    icu_stays = tables.read(
        "icustays",
        "id",
        **_ADMISSION,
        id=(("stay_id", "icustay_id"), WHOLE),
        start=("intime", TIME_OF_DAY),
        end=("outtime", TIME_OF_DAY),
        unit=("first_careunit", LABEL),
    )
    procedures = coded(tables, "procedures_icd", PROCEDURE, _ADMISSION)
    counts = procedures["admission"].value_counts()
    return Raw(
        patients=patients,
        admissions=admissions.assign(procedures=admissions["admission"].map(counts).fillna(0)),
        icu_stays=icu_stays.assign(known=icu_stays["start"]),
        procedures=procedures,
        procedure_titles=coded(tables, "d_icd_procedures", PROCEDURE, _TITLE),
        diagnosis_titles=coded(tables, "d_icd_diagnoses", DIAGNOSIS, _TITLE),
        diagnoses=coded(tables, "diagnoses_icd", DIAGNOSIS, _ADMISSION | {"position": ("seq_num", NUMBER)}),
        drugs=tables.read("prescriptions", **_ADMISSION, known=started, name=("drug", NAME)),
        tables=tables.typed,
    )


READER_IV = Reader(
    "mimic-iv",
    is_iv,
    read_iv,
    looks_for="MIMIC's tables (patients, admissions and the rest)",
    charts=Charts("chartevents", read_charts),
    notes=(
        "MIMIC shifts each patient's dates, so a stay near the end of the records cannot be left out.",
        ONE_HOSPITAL,
    ),
)
READER_III = READER_IV._replace(
    name="mimic-iii",
    recognises=is_iii,
    read=read_iii,
    notes=(
        *READER_IV.notes,
        "MIMIC-III holds only admissions with intensive care, so others are neither history nor returns.",
        "MIMIC-III gives only the day on which a drug started, so a drug is known at that day's end.",
    ),
)
