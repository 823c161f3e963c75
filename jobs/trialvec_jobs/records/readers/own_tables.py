"""Finds a hospital's own tables and their columns, and gives each coded value its meaning."""

import re
from contextlib import suppress
from pathlib import PurePosixPath

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trialvec.io import cells, columns
from trialvec.io.columns import DIAGNOSIS, LABEL, NAME, NUMBER, PROCEDURE, WHOLE, Kind, by_value
from trialvec.io.delimited import header
from trialvec.io.files import File, Files, split_name
from trialvec.runtime.errors import UserError
from trialvec.settings.records import MEANINGS, OWN_COLUMNS, RecordFiles
from trialvec.study.groups import FEWEST_PATIENTS_SHOWN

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
    "death_date": ("dod", "date_of_death"),
    "admitted": ("admittime", "admission_time", "admission_date"),
    "discharged": ("dischtime", "discharge_time", "discharge_date"),
    "code": ("icd_code",),
    "version": ("icd_version",),
    "position": ("seq_num",),
    "date": ("diagnosis_date",),
}
# Values that need no mapping, beside the meanings themselves. Case and punctuation do not count.
USUAL_VALUES = {
    "female": "f woman",
    "male": "m man",
    "white": "caucasian",
    "black": "african-american black-or-african-american",
    "native_american": "american-indian-or-alaska-native",
    "pacific_islander": "native-hawaiian-or-other-pacific-islander",
    "multiple": "two-or-more-races more-than-one-race multiracial",
    "hispanic": "hispanic-or-latino",
    "not_hispanic": "non-hispanic not-hispanic-or-latino",
    "died": "dead deceased expired",
    "elective": "yes y true 1 planned",
    "unplanned": "no n false 0 emergency urgent",
    "9": "icd-9 icd-9-cm",
    "10": "icd-10 icd-10-cm",
}
UNKNOWN = (*columns.MISSING, "unknown", "u", "declined", "refused", "not reported")
MOST_LISTED = 20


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


def read_own_table(file: File, settings: RecordFiles, table: str, needed: tuple[str, ...]) -> pd.DataFrame:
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
    kinds = _KINDS | {"code": PROCEDURE if table == "procedures" else DIAGNOSIS}
    theirs = {ours: name for ours in names if (name := found.name_of(names[ours]))}
    rows = columns.read(
        file, settings.dates, **{ours: (theirs[ours], kinds.get(ours, LABEL)) for ours in theirs}
    )
    for ours in (ours for ours in MEANINGS if ours in theirs):
        rows[ours] = _meant(
            rows, ours, settings.values.get(ours, {}), f"{file.name}: column '{theirs[ours]}'"
        )
    return rows


def _meant(rows: pd.DataFrame, column: str, values: dict[str, str], where: str) -> pd.Categorical:
    meanings = MEANINGS[column]
    usual = {
        word: meaning for meaning in meanings for word in (meaning, *USUAL_VALUES.get(meaning, "").split())
    }
    usual |= {"sex": {"other": "unknown"}, "destination": {"home": "other", "alive": "other"}}.get(column, {})
    known = dict.fromkeys(UNKNOWN, "unknown") | usual
    known = {_key(value): meaning.lower() for value, meaning in (*known.items(), *values.items())}
    labels = rows[column].cat
    if strange := [label for label in labels.categories if _key(label) not in known]:
        raise UserError(
            f"{where} has {_described(rows, column, strange)}; "
            f"under records.values.{column}, map each to one of {', '.join(meanings)}, unknown"
        )
    codes = pd.Index(meanings).get_indexer([*(known[_key(label)] for label in labels.categories), "unknown"])
    return pd.Categorical.from_codes(codes.astype(np.int8)[labels.codes], meanings)


def _key(value: str) -> str:
    with suppress(ValueError):
        return repr(float(value.replace(",", ".")))
    return re.sub(r"[\W_]", "", value).lower()


def _described(rows: pd.DataFrame, column: str, strange: list[str]) -> str:
    """A rare value may be a name in the wrong column, so it is told by its row, unless it is a short code."""
    rows = rows[rows[column].isin(strange)]
    owners = rows.groupby(column)["patient_id" if "patient_id" in rows else "admission_id"].nunique()
    shown = sorted(v for v, count in owners.items() if count >= FEWEST_PATIENTS_SHOWN or len(v) <= 2)
    parts = [f"the values {', '.join(repr(value[:60]) for value in shown[:MOST_LISTED])}"] if shown else []
    others = rows[~rows[column].isin(shown[:MOST_LISTED])].drop_duplicates(column).index + 1
    if len(others):
        places = ", ".join(str(row) for row in others[:MOST_LISTED])
        parts.append(f"{len(others):,} value(s) not shown for privacy, in row(s) {places} under the header")
    return f"what no mapping knows: {', and '.join(parts)}"
