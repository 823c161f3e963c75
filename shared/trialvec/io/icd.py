"""A vocabulary's tables of ICD codes: their titles, and HCUP's CCS groups. Codes come without their dot."""

import pandas as pd

from trialvec.io.columns import DIAGNOSIS, TEXT
from trialvec.io.files import Files
from trialvec.io.names import TABLE_SUFFIXES
from trialvec.io.typed import Tables

# By a table's name: its version of ICD, and its columns.
_CCS_10 = "ccs_dx_icd10cm_2019_1"
_TITLES = {
    "icd9_titles": (9, "code", "title"),
    "icd10_titles": (10, "code", "title"),
    _CCS_10: (10, "ICD-10-CM code", "ICD-10-CM code description"),
}
_GROUPS = {"$dxref 2015": (9, "ICD-9-CM code"), _CCS_10: (10, "ICD-10-CM code")}


def read_titles(vocabulary: Files, versions: tuple[int, ...] = (9, 10)) -> pd.DataFrame | None:
    """`code`, `title` and `version`. A single table may have any name, and is then of ICD-9."""
    first = vocabulary.all[0]
    alone = first.name == vocabulary.location and first.suffix in TABLE_SUFFIXES and first.stem not in _TITLES
    tables = [
        Tables().read(file, code=(code, DIAGNOSIS), title=(title, TEXT)).assign(version=version)
        for stem, (version, code, title) in _TITLES.items()
        if version in versions
        and (file := first if alone and stem == "icd9_titles" else vocabulary.find(stem))
    ]
    return pd.concat(tables) if tables else None


def read_groups(vocabulary: Files) -> pd.DataFrame | None:
    """`code`, `version`, and the `label` of its group. The ICD-10 file's win: the other's are cut short."""
    group = {"group": ("CCS category", TEXT), "label": ("CCS category description", TEXT)}
    tables = [
        Tables()
        .read(file, code=(("code", code), TEXT), **group)
        .apply(lambda cells: cells.str.strip("' "))
        .assign(version=version)
        for stem, (version, code) in _GROUPS.items()
        if (file := vocabulary.find(stem))
    ]
    if not tables:
        return None
    rows = pd.concat(tables).dropna()
    return rows[["code", "version"]].assign(label=rows.groupby("group")["label"].transform("last").array)
