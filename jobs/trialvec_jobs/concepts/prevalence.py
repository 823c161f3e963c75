"""A user's table of a group's share of each disease's patients."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from trialvec.io.cells import plain_numbers
from trialvec.io.delimited import read_table
from trialvec.io.files import File, Files
from trialvec.io.headers import Column
from trialvec.io.repeats import REPEATED, repeats
from trialvec.runtime.errors import UserError
from trialvec.study.attrition import Attrition
from trialvec.study.groups import read_group
from trialvec.study.text import tokenise
from trialvec_jobs.concepts.codes import OWN, Coder
from trialvec_jobs.concepts.spellings import spellings
from trialvec_jobs.concepts.vocabulary import Terminology

SUBJECT = "rows of the prevalence table"
DISEASE = ("disease", "diagnosis", "condition", "name", "concept", "code", "icd_code")
_ICD = re.compile(r"(\d{1,3}|[A-Z]\d[0-9A-Z])\.?([0-9A-Z]{0,4})")
_EITHER_ICD = re.compile(r"E(0[0-2]\d|030|[89]\d\d)\d?")  # with no dot, E849 is a place or cystic fibrosis


class Diseases:
    """Finds the concept of an id, a name, a synonym or an ICD code."""

    def __init__(self, vocabulary: Terminology, files: Files, studied: set[str]) -> None:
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
    columns: list[Column] = ["group", ("share", "patient_share", f"{group}_share"), ("count", group), "total"]
    rows = read_table(file, [DISEASE], columns)
    rows = attrition.drop(SUBJECT, REPEATED, rows, repeats(rows, file, [DISEASE], columns))
    if rows["group"].any():
        rows = attrition.drop(SUBJECT, "of another group", rows, rows["group"].map(_group) != group)
        if rows.empty:
            raise UserError(f"{file.name} has no row whose group is '{group}'; add some, or change group")
    if rows["count"].any() and rows["total"].any():
        members, patients = _counts(rows, file)
        if (wrong := rows["disease"][members > patients]).size:
            raise UserError(f"{file.name}: the count of '{wrong.iloc[0]}' is above its total; fix it")
        rows = rows.assign(members=members, patients=patients)
        rows["share"] = rows["members"] / rows["patients"]
    elif rows["share"].any():
        rows = rows.assign(members=np.nan, patients=np.nan, share=_shares(rows["share"], file))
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


def _given(cells: pd.Series) -> list[str]:
    """A count that its publisher withheld, such as <11, is no value."""
    return cells.mask(cells.str.startswith(("<", "*")), "").tolist()


def _counts(rows: pd.DataFrame, file: File) -> list[np.ndarray]:
    """Both columns are read together, since one may show what the marks of the other mean."""
    texts, where = _given(rows["count"]) + _given(rows["total"]), f"{file.name} has the count or total"
    found = plain_numbers(texts, where, "a whole number", 1e12, counts=True)
    if len(wrong := np.flatnonzero(found % 1 > 0)):
        raise UserError(f"{where} '{texts[wrong[0]][:40]}'; write a whole number")
    return np.split(found, 2)


def _shares(cells: pd.Series, file: File) -> np.ndarray:
    where, wanted = f"{file.name} has the share", "a share such as 0.51 or 51%"
    texts = [text.removesuffix("%").rstrip() for text in _given(cells)]
    found = plain_numbers(texts, where, wanted, 100) / np.where(cells.str.endswith("%"), 100, 1)
    if (wrong := cells[found > 1]).size:
        raise UserError(f"{where} '{wrong.iloc[0][:40]}'; write {wanted}")
    return found
