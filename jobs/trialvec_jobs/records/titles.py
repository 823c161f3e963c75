"""Each code's title. A code gets one from a dictionary only if it can be what the dictionary means by it."""

import numpy as np
import pandas as pd

from trialvec.runtime.errors import UserError
from trialvec.study.records import NO_TEXT, NOT_ICD
from trialvec_jobs.records.raw import Raw

_SHAPES = {9: r"\d{3,5}|V\d{2,4}|E\d{3,4}", 10: r"[A-Z][0-9A-Z]{2,6}"}
# With more than these shares of them no ICD-9 codes, the other numbers are so by chance.
MOST_STRANGE_CODES, MOST_STRANGE_USES = 0.2, 0.1
MOST_NOT_UNDERSTOOD = 0.05  # of the diagnoses
FILLERS = 2  # so many codes such as UNKNOWN or 999999 show no other system
_KEY = ["version", "code"]


def titled_diagnoses(raw: Raw, vocabulary: pd.DataFrame | None) -> pd.DataFrame:
    """With each one's title as `name`, and with the version NOT_ICD where its code is of another system."""
    rows, used, own = raw.diagnoses, _uses(raw.diagnoses), _dictionary(raw.diagnosis_titles)
    further = own[:0] if vocabulary is None else _dictionary(vocabulary)
    untitled = ~used.index.isin(own.index)
    foreign = _foreign(used, further if raw.versions_guessed else own[:0])
    for dictionary in (own, further):
        _check_zeros("diagnoses", used.index, used.index[untitled | ~foreign], dictionary)
    lost = used[foreign & untitled]
    if lost.sum() > (MOST_NOT_UNDERSTOOD if len(lost) > FILLERS else 0.5) * used.sum():
        raise UserError(
            "many of the diagnoses' codes are no ICD codes, and have no title; give ICD codes, or a column "
            "`title`" + (", or set records.icd to 9 if they are ICD-9" if raw.versions_guessed else "")
        )
    titles = pd.concat([own, further[~further.index.isin(own.index.append(used.index[foreign]))]])
    is_foreign = _looked_up(rows, pd.Series(0, used.index[foreign])) == 0
    return rows.assign(name=_names(rows, titles), version=rows["version"].mask(is_foreign, NOT_ICD))


def titled_procedures(raw: Raw) -> pd.DataFrame:
    used, own = _uses(raw.procedures).index, _dictionary(raw.procedure_titles)
    _check_zeros("procedures", used, used, own)
    return raw.procedures.assign(name=_names(raw.procedures, own))


def _uses(rows: pd.DataFrame) -> pd.Series:
    uses = rows.groupby(_KEY, observed=True).size().reset_index(name="uses")
    return uses.astype({"code": "str"}).set_index(_KEY)["uses"]


def _dictionary(titles: pd.DataFrame) -> pd.Series:
    """One code can mean two things, so its version is part of the key. A code's first title counts."""
    titles = titles.astype({"code": "str", "title": "str"}).dropna().drop_duplicates(_KEY)
    return titles.set_index(_KEY)["title"]


def _check_zeros(subject: str, used: pd.Index, wanted: pd.Index, dictionary: pd.Series) -> None:
    """A spreadsheet makes 389 of 0389. Most such codes are then unlisted, and the rest other diseases."""
    unlisted = wanted[~wanted.isin(dictionary.index)]
    shortened = {(version, code.lstrip("0")) for version, code in dictionary.index if code[:1] == "0"}
    lost = sum(key in shortened and key[1].isdigit() for key in unlisted)
    if lost > sum(code[:1] == "0" and code.isdigit() for _, code in used):
        raise UserError(
            f"the codes of the {subject} have lost their leading zeros, which the table of titles has; "
            "export them again as text, and do not save the file from a spreadsheet"
        )


def _foreign(used: pd.Series, listed: pd.Series) -> np.ndarray:
    """Which codes are not of their version of ICD. Numbers are held against `listed`, if it has ICD-9."""
    versions, codes = (used.index.get_level_values(name) for name in _KEY)
    foreign = np.zeros(len(used), bool)
    for version, shape in _SHAPES.items():
        foreign |= (versions == version) & ~codes.str.fullmatch(shape)
    numbers, strange = (versions == 9) & codes.str.isdigit(), foreign
    if 9 in listed.index.get_level_values("version"):
        strange = foreign | ~used.index.isin(listed.index)
    uses, strange = used[numbers], strange[numbers]
    by_chance = (
        strange.sum() > MOST_STRANGE_CODES * len(uses)
        and uses[strange].sum() > MOST_STRANGE_USES * uses.sum()
    )
    return foreign | (numbers & by_chance)


def _names(rows: pd.DataFrame, titles: pd.Series) -> pd.Categorical:
    names = titles.astype("category")
    return pd.Categorical.from_codes(_looked_up(rows, names.cat.codes), dtype=names.dtype)


def _looked_up(rows: pd.DataFrame, numbers: pd.Series) -> np.ndarray:
    """For each row, the number that `numbers` has for its version and code, or else NO_TEXT."""
    codes, versions = rows["code"].cat, rows["version"].to_numpy()
    found = np.full(len(rows), NO_TEXT, dtype=np.int32)
    for version, of_version in numbers.groupby(level="version"):
        here = (versions == version) & (codes.codes >= 0).to_numpy()
        by_code = of_version.droplevel("version").reindex(codes.categories, fill_value=NO_TEXT)
        found[here] = by_code.to_numpy()[codes.codes[here]]
    return found
