"""The UCI file of diabetic patients' stays in 130 US hospitals."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trialvec.io.columns import LABEL, NUMBER, WHOLE, Kind, choice
from trialvec.io.files import Files
from trialvec.io.names import TABLE_SUFFIXES
from trialvec.io.typed import Tables, one_row_each
from trialvec.runtime.errors import UserError
from trialvec.settings.records import RecordFiles
from trialvec_jobs.records.groups import age_group
from trialvec_jobs.records.raw import Raw, Reader, empty

# From the data set's IDS_mapping.csv.
ELECTIVE = 3
UNPLANNED = (1, 2, 4, 7)
DESTINATIONS = (
    dict.fromkeys(range(1, 31), "other")
    | dict.fromkeys((11, 19, 20, 21), "died")
    | {13: "hospice", 14: "hospice"}
)
UNKNOWN_TYPES = (5, 6, 8)
UNKNOWN_SOURCES = (9, 15, 17, 20, 21)

DIAGNOSES = ("diag_1", "diag_2", "diag_3")
DRUGS = (
    *("metformin", "repaglinide", "nateglinide", "chlorpropamide", "glimepiride", "acetohexamide"),
    *("glipizide", "glyburide", "tolbutamide", "pioglitazone", "rosiglitazone", "acarbose", "miglitol"),
    *("troglitazone", "tolazamide", "examide", "citoglipton", "insulin", "glyburide-metformin"),
    *("glipizide-metformin", "glimepiride-pioglitazone", "metformin-rosiglitazone", "metformin-pioglitazone"),
)
_RACE = choice(
    {
        "Caucasian": "white",
        "AfricanAmerican": "black",
        "Asian": "asian",
        "Hispanic": "hispanic",
        "Other": "other",
    }
)
_GIVEN = choice({"No": 0, "Steady": 1, "Up": 1, "Down": 1})


def _as_codes(cells: pa.Array) -> pa.Array:
    if pc.match_substring_regex(cells, r"^[VvEe]?\d{1,3}([.,]\d+)?$").false_count:
        raise ValueError
    return cells


_COLUMNS = {
    "admission": ("encounter_id", WHOLE),
    "patient": ("patient_nbr", WHOLE),
    "race": ("race", _RACE),
    "sex": ("gender", choice({"Female": "female", "Male": "male", "Unknown/Invalid": None})),
    "youngest": ("age", choice({f"[{age}-{age + 10})": age for age in range(0, 100, 10)})),
    "type": ("admission_type_id", NUMBER),
    "source": ("admission_source_id", NUMBER),
    "destination": ("discharge_disposition_id", NUMBER),
    "days": ("time_in_hospital", NUMBER),
    "insurance": ("payer_code", LABEL),
    "procedures": ("num_procedures", NUMBER),
    "readmitted": ("readmitted", choice({"<30": 1.0, ">30": 0.0, "NO": 0.0})),
    **{column: (column, Kind(_as_codes, "an ICD-9 code such as 38, 250.83 or V57")) for column in DIAGNOSES},
    **{drug: (drug, _GIVEN) for drug in DRUGS},
}


def is_uci(files: Files, settings: RecordFiles) -> bool:
    """A file given by itself may have any name."""
    alone = len(files.all) == 1 and files.all[0].suffix in TABLE_SUFFIXES
    return alone or files.find("diabetic_data") is not None


def read_uci(files: Files, settings: RecordFiles) -> Raw:
    file = files.table("diabetic_data", "MIMIC's tables")
    tables = Tables()
    stays = tables.read(file, "encounters", **_COLUMNS)
    stays = one_row_each(stays, "admission", file, "encounter_id").sort_values("admission")
    if not stays["days"].dropna().between(0, 365).all():
        raise UserError(f"{file.name}: column 'time_in_hospital' has a value outside 0 to 365 days; fix it")
    if not stays["destination"].dropna().isin(DESTINATIONS).all():
        raise UserError(
            f"{file.name}: column 'discharge_disposition_id' has a value that IDS_mapping.csv lacks; "
            "use the file as it was published"
        )
    # Times that only keep the order: each of a patient's stays begins a day after the one before.
    days = pd.to_timedelta(stays["days"], unit="D").dt.as_unit("us")
    taken = days.fillna(pd.Timedelta(0)) + pd.Timedelta(days=1)
    start = np.datetime64("2000-01-01", "us") + (taken.groupby(stays["patient"]).cumsum() - taken)
    stays = stays.assign(
        start=start,
        end=start + days,
        dated=False,
        stay=True,
        donor=False,
        age=stays["youngest"] + 5,
        age_group=age_group(stays["youngest"], stays["youngest"] + 9),
        admission_type=_category(stays["type"], UNKNOWN_TYPES),
        admission_location=_category(stays["source"], UNKNOWN_SOURCES),
        elective=stays["type"] == ELECTIVE,
        unplanned=stays["type"].isin(UNPLANNED),
        destination=stays["destination"].map(DESTINATIONS).astype("category"),
    )
    codes = stays.melt("admission", list(DIAGNOSES), value_name="code").dropna()
    codes["position"] = pd.Index(DIAGNOSES).get_indexer(codes.pop("variable"))
    drugs = pd.concat(
        stays.loc[stays[drug] == 1, ["admission", "end"]].assign(name=drug) for drug in DRUGS
    ).rename(columns={"end": "known"})
    no_titles = empty(code="category", version="int8", title="str")
    return Raw(
        patients=stays[["patient"]].dropna().drop_duplicates().assign(death=np.datetime64("NaT", "us")),
        admissions=stays,
        icu_stays=empty(
            admission="float", unit="str", **dict.fromkeys(("start", "known", "end"), "datetime64[us]")
        ),
        diagnoses=codes.assign(code=_icd9(codes["code"]).astype("category"), version=np.int8(9)),
        procedures=empty(admission="float", code="category", version="int8"),
        drugs=drugs.astype({"name": "category"}),
        diagnosis_titles=no_titles,
        procedure_titles=no_titles,
        tables=tables,
    )


def _category(ids: pd.Series, unknown: tuple[int, ...]) -> pd.Series:
    return ids.map({number: f"{number:g}" for number in ids.dropna().unique() if number not in unknown})


def _icd9(codes: pd.Series) -> pd.Series:
    """`38` is 038, and `250.1` (or `250,10`) is 2501. The file has no zeros at a code's end."""
    parts = {code: code.upper().replace(",", ".").partition(".") for code in codes.unique()}
    return codes.map({code: whole.zfill(3) + rest.rstrip("0") for code, (whole, _, rest) in parts.items()})


READER = Reader(
    "uci-diabetes",
    is_uci,
    read_uci,
    looks_for="the UCI file diabetic_data.csv",
    notes=(
        "The UCI file has no dates: a patient's encounters are assumed to be in order of id.",
        "Readmission is the UCI file's own label, which does not tell planned returns from others.",
        "The UCI file gives ages in bands of ten years: 10 to 19 counts as under 18, "
        "and 60 to 69 as neither older nor younger.",
    ),
)
