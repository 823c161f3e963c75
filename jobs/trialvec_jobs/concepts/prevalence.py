"""A user's table of a group's share of each disease's patients."""

import re
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pandas as pd

from trialvec.io.delimited import NO_VALUE, read_table
from trialvec.io.files import File, Files
from trialvec.runtime.errors import UserError
from trialvec.study.attrition import Attrition
from trialvec.study.groups import read_group
from trialvec.study.text import tokenise
from trialvec_jobs.concepts.codes import OWN, Coder
from trialvec_jobs.concepts.names import spellings
from trialvec_jobs.concepts.vocabulary import Vocabulary

SUBJECT = "rows of the prevalence table"
DISEASE = ("disease", "diagnosis", "condition", "name", "concept", "code", "icd_code")
_ICD = re.compile(r"(\d{1,3}|[A-Z]\d[0-9A-Z])\.?([0-9A-Z]{0,4})")
_EITHER_ICD = re.compile(r"E(0[0-2]\d|030|[89]\d\d)\d?")  # with no dot, E849 is a place or cystic fibrosis
_SHARE = re.compile(r"(\d*[.,]?\d+(?:e-\d+)?)\s*(%?)", re.IGNORECASE)
_COUNT = re.compile(r"(\d{1,12}|\d{1,3}(?:[,\s]\d{3}){1,3})(?:\.0{1,2})?")


class Diseases:
    """Finds the concept of an id, a name, a synonym or an ICD code."""

    def __init__(self, vocabulary: Vocabulary, files: Files, studied: set[str]) -> None:
        known = spellings(vocabulary.names)
        self.names, self._studied = vocabulary.titles(), studied
        self._coder = Coder(vocabulary.codes, known.phrases, files)
        self._acronyms = {
            "".join(tokenise(word)): min(meant) for word, meant in known.acronyms.items() if len(meant) == 1
        }
        self._ids = vocabulary.of_cui | {concept: concept for concept in self.names}

    def find(self, label: str, counted: bool) -> str | None:
        """Counts add up to a broader disease, as the records' codes do. A share holds only for its own."""
        word = "".join(tokenise(label))
        found = [self._ids.get(word), self._coder.named(label)]
        if (code := _ICD.fullmatch(label.upper())) and not _EITHER_ICD.fullmatch(code[0]):
            whole = code[1].zfill(3)  # a spreadsheet makes 38.9 of 038.9
            for version in (9,) if whole.isdigit() else (10, 9):
                routes = self._coder.concepts((version, whole + code[2]), "")
                found += [concept for concept, route in routes if counted or route == OWN]
        concepts = [concept for concept in found if concept]
        return min(concepts, key=lambda each: each not in self._studied, default=self._acronyms.get(word))


def read_rows(file: File, group: str, attrition: Attrition) -> pd.DataFrame:
    """The group's rows: `disease`, and either `members` and `patients` or else `share`."""
    columns = ["group", ("share", "patient_share", f"{group}_share"), ("count", group), "total"]
    rows = read_table(file, [DISEASE], columns)  # type: ignore[arg-type]
    if rows["group"].any():
        rows = attrition.drop(SUBJECT, "of another group", rows, rows["group"].map(_group) != group)
        if rows.empty:
            raise UserError(f"{file.name} has no row whose group is '{group}'; add some, or change group")
    if rows["count"].any() and rows["total"].any():
        members, patients = (
            _numbers(rows[name], file, _count, "a whole number") for name in ("count", "total")
        )
        if (wrong := rows["disease"][members > patients]).size:
            raise UserError(f"{file.name}: the count of '{wrong.iloc[0]}' is above its total; mend it")
        rows = rows.assign(members=members, patients=patients, share=members / patients)
    elif rows["share"].any():
        share = _numbers(rows["share"], file, _share, "a share such as 0.51 or 51%")
        rows = rows.assign(members=np.nan, patients=np.nan, share=share)
    else:
        raise UserError(
            f"{file.name} needs a column 'share' (the part of a disease's patients who are {group}), "
            f"or the columns 'count' ({group} patients) and 'total'"
        )
    return attrition.drop(SUBJECT, "with no value", rows, rows["share"].isna())


def by_concept(rows: pd.DataFrame, file: File, attrition: Attrition) -> pd.DataFrame:
    """PREVALENCE, from rows that have a `concept` where one was found."""
    rows = attrition.drop(SUBJECT, "that match no disease", rows, rows["concept"].isna())
    if rows.empty:
        raise UserError(
            f"no row of {file.name} is of use ({attrition.explain(SUBJECT)}); "
            "name diseases as the vocabulary does, or by their ids or ICD codes"
        )
    if rows["patients"].notna().all():
        counts = rows.groupby("concept")[["members", "patients"]].sum().reset_index()
        return counts.assign(share=counts["members"] / counts["patients"])
    rows = rows.drop_duplicates(["concept", "share"])
    if (twice := rows[rows.duplicated("concept", keep=False)].sort_values("concept", kind="stable")).size:
        first, second = twice["disease"].iloc[:2]
        raise UserError(
            f"{file.name}: '{first}' and '{second}' are one disease, with two shares; "
            "keep one row, or give 'count' and 'total', which add up"
        )
    return rows


def _group(cell: str) -> str | None:
    with suppress(ValueError):
        return read_group(cell)
    return None


def _numbers(cells: pd.Series, file: File, number: Callable[[str], float | None], kind: str) -> pd.Series:
    """A count that its publisher withheld, such as <11, is no value."""
    given = cells[~cells.str.lower().isin(NO_VALUE) & ~cells.str.startswith(("<", "*"))]
    numbers = given.map(number).astype(float)
    if (wrong := given[numbers.isna()]).size:
        raise UserError(f"{file.name}: column '{cells.name}' has '{wrong.iloc[0][:30]}'; write {kind}")
    return numbers.reindex(cells.index)


def _count(cell: str) -> float | None:
    found = _COUNT.fullmatch(cell)
    return int(re.sub(r"\D", "", found[1])) if found else None


def _share(cell: str) -> float | None:
    found = _SHARE.fullmatch(cell)
    share = float(found[1].replace(",", ".")) / (100 if found[2] else 1) if found else None
    return share if share is not None and share <= 1 else None
