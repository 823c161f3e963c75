"""The record tables, which every source is read into. Rows refer to one another by row number."""

from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from trialvec.study.tables import Table

TIME = pa.timestamp("us")
LABELS = pa.dictionary(pa.int32(), pa.string())  # categorical, in no particular order
NO_TEXT = -1
NOT_ICD = 0  # as a code's `version`

# `death` is a time, or the start of the day where only the day is known. Groups use the whole record.
PATIENTS = Table("patients", {"death": TIME}, {"group_": pa.string()})

# In order of patient and start. The second block of columns is known at `start`, the third at `closed`.
ADMISSIONS = Table(
    "admissions",
    {
        "patient": pa.int32(),
        "start": TIME,
        "dated": pa.bool_(),  # if not, the times only put a patient's admissions in order
        "stay": pa.bool_(),  # if not, a visit: to a clinic, or a day with diagnoses outside any stay
        "site": LABELS,
        #
        "age": pa.float64(),
        "age_group": LABELS,
        "sex": LABELS,
        "race": LABELS,  # a group of race, or "hispanic"
        "ethnicity": LABELS,  # only where the source has a column of its own for it
        "admission_type": LABELS,
        "admission_location": LABELS,
        "insurance": LABELS,
        "marital_status": LABELS,
        "elective": pa.bool_(),
        "unplanned": pa.bool_(),  # neither of the two where the records do not tell
        "reason": pa.int32(),  # the admitting diagnosis: a row of TEXTS, or NO_TEXT
        #
        "end": TIME,
        "whole_days": pa.bool_(),  # `start` and `end` are dates alone
        "closed": TIME,  # `end` or its day's end, but after `start`, so that no admission precedes itself
        "death": TIME,  # in this admission
        "hospice": pa.bool_(),
        "destination_known": pa.bool_(),
        "procedures": pa.float64(),
        "diagnoses": pa.float64(),  # the number of distinct codes
        "primary": pa.int32(),  # the title of the first-listed diagnosis, as `reason`
        #
        "readmitted": pa.float64(),  # the source's own label, where it is not dated
    },
)
# `known` is `start`, or its day's end.
ICU_STAYS = Table(
    "icu_stays",
    {
        "admission": pa.int32(),
        "start": TIME,
        "known": TIME,
        "end": TIME,
        "whole_days": pa.bool_(),
        "unit": pa.string(),
    },
)

# Events, in order of admission, newest first, and text. `known` is null where nothing says when.
# `text` is a row of TEXTS, or NO_TEXT. Within an admission, all rows of one text have one time.
_EVENT = {"admission": pa.int32(), "known": TIME, "text": pa.int32()}
_CODE = {"code": LABELS, "version": pa.int8()}
DIAGNOSES = Table("diagnoses", _EVENT | _CODE)
PROCEDURES = Table("procedures", _EVENT | _CODE)
DRUGS = Table("drugs", _EVENT)

RECORD_TABLES = (PATIENTS, ADMISSIONS, ICU_STAYS, DIAGNOSES, PROCEDURES, DRUGS)

# Written only if asked for, in any order, and too large to hold. `variable` is a place in `charts.VARIABLES`.
CHARTS = Table(
    "charts",
    {"admission": pa.int32(), "variable": pa.int8(), "time": TIME, "known": TIME, "value": pa.float32()},
)


class Records(NamedTuple):
    patients: pd.DataFrame
    admissions: pd.DataFrame
    icu_stays: pd.DataFrame
    diagnoses: pd.DataFrame
    procedures: pd.DataFrame
    drugs: pd.DataFrame

    @property
    def dated(self) -> bool:
        return bool(self.admissions["dated"].all())
