"""A hospital's own tables. A diagnosis with a date and no admission belongs to a visit: a patient's day."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trialvec.io.files import File, Files
from trialvec.io.times import Clock
from trialvec.io.typed import Tables, one_row_each
from trialvec.runtime.errors import UserError
from trialvec.settings.records import OWN_COLUMNS, RecordFiles
from trialvec.study.records import NOT_ICD
from trialvec.study.timeline import DAY, moments, seconds
from trialvec_jobs.records.groups import age_group, years_between
from trialvec_jobs.records.meanings import with_kinds
from trialvec_jobs.records.raw import ONE_HOSPITAL, Raw, Reader, empty
from trialvec_jobs.records.readers.own_checks import check_no_other_file, check_no_visits, check_same_patients
from trialvec_jobs.records.readers.own_codes import icd_versions, own_titles
from trialvec_jobs.records.readers.own_spans import spans
from trialvec_jobs.records.readers.own_tables import find, read_own_table

OLDEST = 125  # an age above it, or below zero, stands for none
LONGEST_AFTER = 5 * 365 * DAY  # so does a discharge this long after the records' last admission
_UNLISTED, _NO_ID = -1, np.int32(-2)
_LISTED_IN = {"patient_id": "patients", "admission_id": "admissions"}
_TIME = "datetime64[us]"
_ABSENT = {
    "admissions": {"admission_id": "str", "patient_id": "str", "admitted": _TIME, "discharged": _TIME},
    "icu_stays": {"admission_id": "str", "entered": _TIME, "left": _TIME},
    "procedures": {"admission_id": "str", "code": "category"},
    "drugs": {"admission_id": "str", "started": _TIME, "name": "category"},
}


def is_own(files: Files, settings: RecordFiles) -> bool:
    mapped = any(getattr(settings, table) for table in OWN_COLUMNS)
    return mapped or (not files.find("diagnoses_icd") and files.find("diagnoses") is not None)


def read_own(files: Files, settings: RecordFiles) -> Raw:
    found = {table: find(files, settings, table) for table in OWN_COLUMNS}
    ids: dict[str, pa.Array] = {}
    tables = Tables(settings.dates, settings.timezone)
    taken = {part for file in found.values() if file for part in (file, *file.parts)}
    unread = [file for file in files.all if file not in taken]

    def table(name: str, *needed: str, key: str | None = None) -> pd.DataFrame:
        """With each id as its row among the patients or the admissions, which are in order of id."""
        file = found[name]
        rows = read_own_table(file, tables, settings, name, needed) if file else empty(**_ABSENT[name])
        if key:
            rows = one_row_each(rows, key, file, key).sort_values(key, ignore_index=True) if file else rows
            ids[key] = pa.array(rows[key])
        for column in [column for column in ids if column in rows]:
            places = _places(rows.pop(column), ids[column], file)
            if (places == _UNLISTED).any() and (listing := found[_LISTED_IN[column]]):
                check_no_other_file(_LISTED_IN[column], listing, tables.used[listing.name], unread)
            rows[column.removesuffix("_id")] = places
        return rows

    patients = table("patients", key="patient_id")
    stays = _stays(table("admissions", key="admission_id"), files, tables.clock)
    diagnoses = table("diagnoses", *(() if found["admissions"] else ("patient_id", "date")))
    if "admission" not in diagnoses and not {"patient", "date"} <= set(diagnoses):
        raise UserError(
            f"the diagnoses of {files.location} need a column 'admission_id', or 'patient_id' and 'date'; "
            "give your columns' names under records.diagnoses"
        )
    if len(stays) and {"admission", "patient"} <= set(diagnoses):
        check_same_patients(diagnoses, stays, files.location)
    visits, diagnoses = _visits(diagnoses, len(stays))
    admissions = _with_patients(stays, visits, patients)
    versions, guessed = icd_versions(diagnoses, settings, files)
    diagnoses = diagnoses.assign(version=versions)
    procedures = table("procedures").assign(version=np.int8(NOT_ICD))
    icu_stays, drugs = table("icu_stays"), table("drugs")
    counts = procedures["admission"].value_counts()
    return Raw(
        patients=patients.assign(death=_death_dates(patients, stays)),
        admissions=admissions.assign(
            procedures=admissions["admission"].map(counts).fillna(0) if found["procedures"] else np.nan
        ),
        icu_stays=spans(icu_stays, "entered", "left", tables.clock).assign(
            known=_day_end(icu_stays["entered"]), unit=icu_stays.get("unit")
        ),
        diagnoses=diagnoses.filter(["admission", "code", "version", "position"]),
        procedures=procedures[["admission", "code", "version"]],
        drugs=drugs.assign(known=_day_end(drugs["started"]))[["admission", "known", "name"]],
        diagnosis_titles=own_titles(diagnoses),
        procedure_titles=own_titles(procedures),
        tables=tables,
        tells_every_death=False,
        versions_guessed=guessed,
        hispanic_as_race=not ("ethnicity" in patients or "ethnicity" in stays)
        and any("race" in rows and (rows["race"] == "hispanic").any() for rows in (patients, stays)),
    )


def _places(ids: pd.Series, known: pa.Array, file: File | None) -> np.ndarray:
    """_UNLISTED for an id that is not known, and _NO_ID for none."""
    places = pc.index_in(pa.array(ids), known)
    if file and len(known) and ids.count() and places.null_count == len(places):
        raise UserError(
            f"{file.name}: no '{ids.name}' is one of those that its own table lists; use the same ids in both"
        )
    return np.where(ids.isna(), _NO_ID, places.fill_null(_UNLISTED).to_numpy())


def _day_end(times: pd.Series) -> pd.Series:
    """Midnight is a date with no time, and that is known at the day's end."""
    return times.mask(times == times.dt.normalize(), times + DAY)


def _of_patient(patients: pd.DataFrame, column: str, rows: pd.DataFrame) -> pd.Series:
    return pd.Series(patients[column].array.take(rows["patient"].clip(lower=-1), allow_fill=True), rows.index)


def _stays(rows: pd.DataFrame, files: Files, clock: Clock) -> pd.DataFrame:
    rows["discharged"] = rows["discharged"].mask(rows["discharged"] > rows["admitted"].max() + LONGEST_AFTER)
    kinds = with_kinds(rows).rename(columns={"admitting_diagnosis": "reason"})
    stays = spans(kinds, "admitted", "discharged", clock)
    unsaid = stays["stay"] & (rows["patient_class"].isna() if "patient_class" in rows else True)
    check_no_visits(stays.loc[unsaid, ["start", "end", "whole_days", "elective"]], files.location)
    return stays.assign(closed=_day_end(rows["discharged"]))


def _death_dates(patients: pd.DataFrame, stays: pd.DataFrame) -> pd.Series:
    """Either table may have them."""
    dates = patients.get("death_date", pd.Series(None, patients.index, _TIME))
    return dates.fillna(stays.groupby("patient")["death_date"].min()) if "death_date" in stays else dates


def _visits(diagnoses: pd.DataFrame, first: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The visits, numbered from `first`, and the diagnoses with a visit where they have no admission."""
    admission = (
        np.array(diagnoses["admission"])
        if first and "admission" in diagnoses
        else np.full(len(diagnoses), _NO_ID)
    )
    days = (
        diagnoses["date"].dt.normalize() if "date" in diagnoses else pd.Series(None, diagnoses.index, _TIME)
    )
    patient = diagnoses["patient"].to_numpy() if "patient" in diagnoses else np.full(len(diagnoses), _NO_ID)
    rows = np.flatnonzero((admission == _NO_ID) & (patient >= 0) & days.notna())
    start = days.to_numpy()[rows]
    _, firsts, visit = np.unique(
        moments(patient[rows], seconds(start)), return_index=True, return_inverse=True
    )
    admission[rows], start = first + visit, start[firsts]
    visits = {
        "admission": first + np.arange(len(firsts), dtype=np.int32),
        "patient": patient[rows[firsts]],
        "start": start,
    }
    facts = {"end": start, "closed": start + DAY, "whole_days": True}
    kinds = dict.fromkeys(("stay", "elective", "unplanned"), False)
    return pd.DataFrame(visits | facts | kinds), diagnoses.assign(admission=admission)


def _with_patients(stays: pd.DataFrame, visits: pd.DataFrame, patients: pd.DataFrame) -> pd.DataFrame:
    """What an admission does not say of the patient, the table of patients may."""
    rows = pd.concat([stays, visits], ignore_index=True)
    for column in [column for column in ("sex", "race", "ethnicity", "site") if column in patients]:
        usual = _of_patient(patients, column, rows)
        rows[column] = rows[column].astype("str").fillna(usual.astype("str")) if column in rows else usual
    age = _possible(rows.get("age", pd.Series(np.nan, rows.index)))
    if "birth_date" in patients:
        age = age.fillna(years_between(_of_patient(patients, "birth_date", rows), rows["start"]))
    if "birth_year" in patients:
        age = age.fillna(rows["start"].dt.year - _of_patient(patients, "birth_year", rows))
    if "age" in patients:
        age = age.fillna(_of_patient(patients, "age", rows))
    age = _possible(age)
    return rows.assign(age=age, age_group=age_group(age, age), dated=True, donor=False)


def _possible(ages: pd.Series) -> pd.Series:
    return ages.where(ages.between(0, OLDEST))


READER = Reader(
    "own",
    is_own,
    read_own,
    looks_for="your own tables (patients and diagnoses, or those that records.patients.file and so on name)",
    called="a hospital's own",
    true_dates=True,
    notes=(ONE_HOSPITAL, "Where the records gave a date and no time, the event was known at that day's end."),
)
