"""Missing values, numbers, ids and codes as people spell them, for every table.

Each function takes a column of text, and raises ValueError for a cell that is not of its kind.
"""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trialvec.runtime.errors import UserError

# How R, pandas, SAS, SPSS, spreadsheets, databases and people write a missing value. `Na` is sodium.
MISSING = (
    *(
        "",
        "?",
        ".",
        "-",
        "--",
        "\u2013",
        "\u2014",
        "\\N",
        "NA",
        "na",
        "N/A",
        "n/a",
        "N/a",
        "#N/A",
        "#n/a",
        "<NA>",
    ),
    *("NaN", "nan", "NAN", "NaT", "None", "none", "NONE", "NULL", "null", "Null"),
    *("#NULL!", "(null)", "[NULL]", "<null>"),
)
# 1.23E+11, 1e+11, or a float of more digits than it can hold.
_EXPONENT = r"^(\d+([.,]\d+[eE]\+?|[eE]\+)\d+|\d{16,}[.,]0+)$"
_NUMBER = re.compile(
    r"(?=[+-]?[.,]?\d)(?P<whole>[+-]?(\d*|[1-9]\d{0,2}(?P<group>[.,' ])\d{3}((?P=group)\d{3})*))"
    r"((?!(?P=group))(?P<decimal>[.,])(?P<fraction>\d*))?(?P<exponent>[eE][+-]?\d+)?"
)
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_OTHER_MARK = {".": ",", ",": "."}


class TwoReadings(ValueError):
    """A number such as 1,200, in a column whose other cells do not tell what its mark is."""


def without_missing(cells: pa.Array, missing: tuple[str, ...] = MISSING) -> pa.Array:
    """With a null for each missing value."""
    if not pc.less_equal(pc.binary_length(cells), max(len(word.encode()) for word in missing)).true_count:
        return cells  # a quicker test
    found = pc.is_in(cells, pa.array(missing))
    return pc.if_else(found, None, cells) if found.true_count else cells


def numbers(cells: pa.Array, counts: bool = False) -> pa.Array:
    """Whether 1,200 is over a thousand is told by the column's other cells, or by their being `counts`."""
    found = None
    if not counts:
        with suppress(pa.ArrowInvalid):
            found = cells.cast(pa.float64())
    if found is None:
        encoded = cells.dictionary_encode()
        texts = replaced(encoded.dictionary, {"\u2019": "'"}).to_pylist()
        found = pa.array(_numbers(texts, counts), pa.float64()).take(encoded.indices)
    if (finite := pc.is_finite(found)).false_count:
        raise ValueError(cells.filter(pc.invert(finite))[0].as_py())
    return found


def plain_numbers(texts: list[str], where: str, wanted: str, most: float, counts: bool = False) -> np.ndarray:
    """From 0 to `most`, or NaN for "". Not for tables of patients, since an error quotes the cell."""
    try:
        found = numbers(without_missing(pa.array(texts, pa.string())), counts).to_numpy(zero_copy_only=False)
        if len(wrong := np.flatnonzero((found < 0) | (found > most))):
            raise ValueError(texts[wrong[0]])
    except TwoReadings as cell:
        raise UserError(
            f"{where} '{cell}', which can be read in two ways; use no mark for thousands"
        ) from None
    except ValueError as cell:
        raise UserError(f"{where} '{str(cell)[:40]}'; write {wanted}") from None
    return found


def _numbers(texts: list[str], counts: bool) -> list[float]:
    either = {text: match[1] for text in texts if (match := _EITHER.fullmatch(text))}
    values, decimals = {}, set()
    for text in (text for text in texts if text not in either):
        if not (parts := _NUMBER.fullmatch(text)):
            raise ValueError(text)
        whole = parts["whole"].replace(parts["group"] or " ", "")
        values[text] = float(f"{whole}.{parts['fraction'] or ''}{parts['exponent'] or ''}")
        decimals |= {parts["decimal"] or _OTHER_MARK.get(parts["group"])} - {None}
    # Counts that all end in 000 may have been saved with three decimals.
    whole_counts = counts and (values or not all(text.endswith("000") for text in either))
    for text, mark in either.items():
        if len(decimals) > 1 or not (decimals or whole_counts or (mark == "." and not counts)):
            raise TwoReadings(text)
        decimal = mark in decimals if decimals else not counts
        values[text] = float(text.replace(mark, "." if decimal else ""))
    return [values[text] for text in texts]


def whole_numbers(cells: pa.Array) -> pa.Array:
    try:
        return cells.cast(pa.int64())
    except pa.ArrowInvalid:
        return ids(cells).cast(pa.int64())


def ids(cells: pa.Array) -> pa.Array:
    """A spreadsheet or a data frame may have taken them for numbers: 01234, 1234.0 and 1,234 are 1234."""
    if pc.match_substring_regex(cells, r"^0|[^\w-]").true_count:
        if (rounded := pc.match_substring_regex(cells, _EXPONENT)).true_count:
            raise ValueError(cells.filter(rounded)[0].as_py())  # its last digits may be lost
        cells = pc.replace_substring_regex(ungrouped(cells), r"^0+(\d+)$", r"\1")
    return pc.ascii_upper(cells)


def ungrouped(cells: pa.Array) -> pa.Array:
    """Whole numbers as digits alone. Other text stays as it is."""
    cells = replaced(cells, {r"^([\d,.' ]+)[.,]00?$": r"\1"})
    grouped = pc.match_substring_regex(cells, r"^\d{1,3}([,.' ]\d{3})+$")
    return pc.if_else(grouped, pc.replace_substring_regex(cells, r"\D", ""), cells)


def codes(cells: pa.Array, before_dot: int) -> pa.Array:
    """ICD codes with no dot. A dot shows how many leading zeros were lost: 38.9 is 0389."""
    cells = replaced(pc.ascii_upper(cells), {r"""['"= ]""": "", ",": ".", r"^(\d{4,})\.0$": r"\1"})
    padding = {rf"^(\d{{{digits}}}\.)": r"0\1" for digits in range(1, before_dot)}
    cells = replaced(cells, padding | {r"\.": ""})
    zeros_kept = pc.match_substring_regex(cells, r"^0\d+$").true_count
    shortest = before_dot if zeros_kept else 3  # a category of procedures has two digits
    if pc.match_substring_regex(cells, rf"^\d{{1,{shortest - 1}}}$").true_count:
        raise ValueError  # a spreadsheet has been at it, and 0389 (sepsis) now reads 389 (hearing loss)
    return cells


def words(cells: pa.Array) -> pa.Array:
    """As they look, whatever was typed or pasted."""
    return replaced(cells, {r"\s+": " "})


def replaced(cells: pa.Array, changes: dict[str, str]) -> pa.Array:
    if pc.string_is_ascii(cells).false_count:
        # Wide letters, spaces that do not break, and marks that cannot be seen.
        cells = pc.replace_substring_regex(pc.utf8_normalize(cells, "NFKC"), r"\p{Cf}", "")
    for pattern, replacement in changes.items():
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    return cells
