"""Gives each coded value its meaning. One that decides a group or a label, and has none, stops the run."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from trialvec.io.cells import MISSING
from trialvec.io.files import File
from trialvec.runtime.errors import UserError
from trialvec.settings.records import MEANINGS, RecordFiles
from trialvec.study.groups import FEWEST_PATIENTS_SHOWN
from trialvec_jobs.records.usual_values import USUAL_VALUES

UNKNOWN = ("unknown", "u", "declined", "refused", "not reported")
MOST_LISTED = 20


def with_meanings(
    rows: pd.DataFrame, theirs: dict[str, str], settings: RecordFiles, file: File
) -> pd.DataFrame:
    """Meanings in place of the values of the coded columns among `theirs`, which has the file's names.

    `admission_type` is a feature as it was written, so its meaning goes beside it, as `type`.
    """
    for column in (column for column in MEANINGS if column in theirs):
        deciding = rows
        if column == "admission_type":
            deciding = rows[_said(rows, "elective").isna() & (_said(rows, "patient_class") != "outpatient")]
        known = _known(column, rows[column].cat.categories, settings.values.get(column, {}))
        if strange := [label for label in deciding[column].dropna().unique() if label not in known]:
            raise UserError(
                f"{file.name}: column '{theirs[column]}' has {_described(deciding, column, strange)}; "
                f"under records.values.{column}, map each to one of {', '.join(MEANINGS[column])}, unknown"
            )
        labels = rows[column].cat
        codes = pd.Index(MEANINGS[column]).get_indexer([*map(known.get, labels.categories), None])
        meant = pd.Categorical.from_codes(codes.astype(np.int8)[labels.codes], MEANINGS[column])
        rows["type" if column == "admission_type" else column] = meant
    return rows


def with_kinds(stays: pd.DataFrame) -> pd.DataFrame:
    """`stay`, `elective`, `unplanned` and `destination`, from whichever coded columns tell."""
    kind, elective, died = (_said(stays, column) for column in ("type", "elective", "died"))
    patient_class, destination = _said(stays, "patient_class"), _said(stays, "destination")
    destination = destination.mask(destination.isna() & (died == "alive"), "other")
    return stays.drop(columns=["type", "died", "patient_class"], errors="ignore").assign(
        stay=(patient_class == "inpatient") | (patient_class.isna() & (kind != "outpatient")),
        destination=destination.mask(died == "died", "died"),
        **{word: (elective == word) | (elective.isna() & (kind == word)) for word in MEANINGS["elective"]},
    )


def _said(rows: pd.DataFrame, column: str) -> pd.Series:
    """All unknown where the table lacks the column."""
    if column in rows:
        return rows[column]
    nothing = np.full(len(rows), -1, np.int8)
    return pd.Series(pd.Categorical.from_codes(nothing, MEANINGS.get(column, ())), rows.index)


def _known(column: str, labels: pd.Index, mapped: dict[str, str]) -> dict[str, str]:
    """The labels' meanings. A spelling of "missing" has another only if it is mapped, letter for letter."""
    usual = dict.fromkeys(UNKNOWN, "unknown") | {meaning: meaning for meaning in MEANINGS[column]}
    usual |= {word: meaning for meaning, words in USUAL_VALUES[column].items() for word in words.split()}
    if _key("2") in map(_key, labels):
        usual.pop("1", None)  # beside a 2, a 1 is as often no as yes
    loose = {
        _key(value): meaning for value, meaning in (*usual.items(), *mapped.items()) if value not in MISSING
    }
    exact = dict.fromkeys(MISSING, "unknown") | mapped
    return {
        label: meaning.lower() for label in labels if (meaning := exact.get(label) or loose.get(_key(label)))
    }


def _key(value: str) -> str:
    with suppress(ValueError):
        return repr(float(value.replace(",", ".")))
    return re.sub(r"[\W_]", "", value).lower()


def _described(rows: pd.DataFrame, column: str, strange: list[str]) -> str:
    """A rare value may be a name in the wrong column, so it is told by its row, unless it is a short code."""
    rows = rows[rows[column].isin(strange)]
    owner = next(name for name in ("patient_id", "patient", "admission_id") if name in rows)
    owners = rows.groupby(column)[owner].nunique()
    shown = sorted(v for v, count in owners.items() if count >= FEWEST_PATIENTS_SHOWN or len(v) <= 2)
    parts = [f"the values {', '.join(repr(value[:60]) for value in shown[:MOST_LISTED])}"] if shown else []
    others = rows[~rows[column].isin(shown[:MOST_LISTED])].drop_duplicates(column).index + 1
    if len(others):
        places = ", ".join(str(row) for row in others[:MOST_LISTED])
        parts.append(f"{len(others):,} value(s) not shown for privacy, in row(s) {places} under the header")
    return f"what no mapping knows: {', and '.join(parts)}"
