"""Dates and numbers as people spell them. Each function raises ValueError for a cell that is none."""

from contextlib import suppress
from datetime import datetime
from itertools import product

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trialvec.study.records import TIME

ORDERS = {"day-first": "%d %m %Y", "month-first": "%m %d %Y"}
_DAYS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d")
_CLOCKS = ("", " %H %M", " %H %M %S", " %I %M %p", " %I %M %S %p")
_AFTER_SECONDS = r"(:\d\d:\d\d)[.,]\d+"
_ZONE = r"(:\d\d) ?(Z|UTC|GMT|[+-]\d\d(:?\d\d)?)$"


class OrderUnknown(Exception):
    """A date such as 01/02/2024, and no order to read it in."""


def times(cells: pa.Array, order: str | None) -> pa.Array:
    """As the clock showed them: a zone is ignored, since dates and most exports have none."""
    with suppress(pa.ArrowInvalid):
        cells.drop_null()[:1].cast(TIME)  # a cast that fails takes long to do so
        return cells.cast(TIME)
    encoded = cells.dictionary_encode()
    plain = _replaced(encoded.dictionary, {_AFTER_SECONDS: r"\1", _ZONE: r"\1"})
    parts = _replaced(
        pc.utf8_lower(plain),
        {
            r"^(\d{4})(\d\d)(\d\d)\b": r"\1 \2 \3",
            r"(\d)t(\d)": r"\1 \2",
            r"(\d)([a-z])": r"\1 \2",
            r"([a-z])(\d)": r"\1 \2",
            r"[-/.,:\s]+": " ",
        },
    )
    if pc.match_substring_regex(parts, r"\d").false_count:
        raise ValueError  # pandas would take `now` and `today` from the clock
    left = parts.to_pandas()
    parsed: list[pd.Series] = []
    while len(left):
        found = pd.to_datetime(left, format=_format(left.iloc[0], order), errors="coerce").dropna()
        if found.empty:
            raise ValueError
        left, parsed = left.drop(found.index), [*parsed, found]
    return pa.array(pd.concat(parsed).sort_index(), TIME).take(encoded.indices)


def _format(parts: str, order: str | None) -> str:
    for day, clock in product((*_DAYS, *([ORDERS[order]] if order else ORDERS.values())), _CLOCKS):
        with suppress(ValueError):
            datetime.strptime(parts, day + clock)
            if not order and day not in _DAYS:
                raise OrderUnknown
            return day + clock
    raise ValueError


def numbers(cells: pa.Array) -> pa.Array:
    """Ages, days and measurements, which are under a thousand: so a comma is a decimal mark."""
    try:
        found = cells.cast(pa.float64())
    except pa.ArrowInvalid:
        found = _replaced(cells, {",": "."}).cast(pa.float64())
    if pc.is_finite(found).false_count:
        raise ValueError
    return found


def whole_numbers(cells: pa.Array) -> pa.Array:
    try:
        return cells.cast(pa.int64())
    except pa.ArrowInvalid:
        return ids(cells).cast(pa.int64())


def ids(cells: pa.Array) -> pa.Array:
    """A spreadsheet or a data frame may have taken them for numbers: 01234, 1234.0 and 1,234 are 1234."""
    if pc.match_substring_regex(cells, r"^0|[^\w-]").true_count:
        if pc.match_substring_regex(cells, r"^\d[.,]\d+[eE]\+?\d+$").true_count:
            raise ValueError  # its last digits may be lost
        cells = pc.replace_substring_regex(ungrouped(cells), r"^0+(\d+)$", r"\1")
    return pc.ascii_upper(cells)


def ungrouped(cells: pa.Array) -> pa.Array:
    """Whole numbers as digits alone. Other text stays as it is."""
    cells = _replaced(cells, {r"^([\d,.' ]+)[.,]00?$": r"\1"})
    grouped = pc.match_substring_regex(cells, r"^\d{1,3}([,.' ]\d{3})+$")
    return pc.if_else(grouped, pc.replace_substring_regex(cells, r"\D", ""), cells)


def codes(cells: pa.Array, before_dot: int) -> pa.Array:
    """ICD codes with no dot. A dot shows how many leading zeros were lost: 38.9 is 0389."""
    cells = _replaced(pc.ascii_upper(cells), {r"""['"= ]""": "", ",": ".", r"^(\d{4,})\.0$": r"\1"})
    padding = {rf"^(\d{{{digits}}}\.)": r"0\1" for digits in range(1, before_dot)}
    cells = _replaced(cells, padding | {r"\.": ""})
    if pc.match_substring_regex(cells, r"^\d\d?$").true_count:
        raise ValueError  # a spreadsheet has been at it, and 0389 (sepsis) now reads 389 (hearing loss)
    return cells


def words(cells: pa.Array) -> pa.Array:
    """As they look, whatever was typed or pasted."""
    return _replaced(cells, {r"\s+": " "})


def _replaced(cells: pa.Array, changes: dict[str, str]) -> pa.Array:
    if pc.string_is_ascii(cells).false_count:
        # Wide letters, spaces that do not break, and marks that cannot be seen.
        cells = pc.replace_substring_regex(pc.utf8_normalize(cells, "NFKC"), r"\p{Cf}", "")
    for pattern, replacement in changes.items():
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    return cells
