"""Dates and times in a table's cells, and the one clock that a source's times are put on."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trialvec.io import cells, dates
from trialvec.runtime.errors import UserError

TIME = pa.timestamp("us")
# What a cell says: the time on its own clock, that clock's minutes east of UTC, and if it has a time of day.
WRITTEN = pa.struct({"time": TIME, "offset": pa.int16(), "timed": pa.bool_()})

_ZONE = r" ?((z|utc|gmt)?[+-]\d\d?(:?\d\d)?|z|utc|gmt)$"
_ZONED = rf"(?::\d\d(?:[.,]\d+)?(?: ?[ap]m)?)(?P<zone>{_ZONE.replace('(', '(?:')})"
# MySQL's and a spreadsheet's date zero, and a field filled with nines.
_NO_DATE = r"^(0+ 0+ 0+|1900 0?1 0+|0?1 0+ 1900|0+ 0?1 1900|9999 99 99|99 99 9999)( |$)"

# What databases, spreadsheets and clerks write for "no date". Shifted dates, as MIMIC's, end before 2250.
_FIRST, _LAST = np.datetime64("1754-01-01"), np.datetime64("2250-01-01")
_NEVER_TRUE = "1800-01-01 1840-12-31 1841-01-01 1858-11-17 1899-12-29 1899-12-30 1899-12-31 1900-01-01"
_SELDOM_TRUE = (
    "1900-01-02 1901-01-01 1904-01-01 1959-12-31 1960-01-01 1969-12-31 1970-01-01 2049-12-31 2050-01-01 "
    "2078-12-31 2079-06-06 2099-01-01 2099-09-09 2099-12-30 2099-12-31 2100-01-01 2100-12-31 2111-11-11 "
    "2199-12-31 2200-01-01 2200-12-31 2222-02-02 2222-02-22"
)
_SHIFTED = np.datetime64("2100-01-01")  # patients are then decades apart, so a lone date is no sign
_FAR = np.timedelta64(3653, "D")


def written(texts: pa.Array, order: str | None) -> pa.StructArray:
    """Raises ValueError for a cell that is no date."""
    timed, no_offset = (
        pc.greater(pc.binary_length(texts), len("2024-03-14")),
        pa.nulls(len(texts), pa.int16()),
    )
    with suppress(pa.ArrowInvalid):
        return _struct(_cast(texts, TIME), no_offset, timed)
    with suppress(pa.ArrowInvalid):
        utc = _cast(texts, pa.timestamp("us", "UTC")).cast(TIME)
        time = _cast(pc.utf8_slice_codeunits(texts, 0, len("2024-03-14 14:05:00")), TIME)
        return _struct(time, pc.minutes_between(utc, time).cast(pa.int16()), timed)
    encoded = texts.dictionary_encode()
    plain = pc.utf8_lower(cells.words(encoded.dictionary))
    zones = pc.struct_field(pc.extract_regex(plain, _ZONED), "zone").dictionary_encode()
    offset = pa.array(map(_minutes, zones.dictionary.to_pylist()), pa.int16()).take(zones.indices)
    plain = pc.if_else(offset.is_valid(), cells.replaced(plain, {_ZONE: ""}), plain)
    parts = cells.replaced(plain, {r"(:\d\d:\d\d)[.,]\d+": r"\1"} | dates.INTO_PARTS)
    timed = pc.greater(pc.count_substring(parts, " "), 2)
    return _struct(_parsed(parts, order), offset, timed).take(encoded.indices)


def _struct(*fields: pa.Array) -> pa.StructArray:
    return pa.StructArray.from_arrays(fields, fields=list(WRITTEN))


def _cast(texts: pa.Array, kind: pa.DataType) -> pa.Array:
    texts.drop_null()[:1].cast(kind)  # a cast that fails takes long to do so
    return texts.cast(kind)


def _minutes(zone: str) -> int:
    found = re.search(r"([+-])(\d\d?):?(\d\d)?$", zone)
    return int(found[1] + "1") * (int(found[2]) * 60 + int(found[3] or 0)) if found else 0


def _parsed(parts: pa.Array, order: str | None) -> pa.Array:
    if pc.match_substring_regex(parts, r"\d").false_count:
        raise ValueError  # pandas would take `now` and `today` from the clock
    left = parts.to_pandas()[~pc.match_substring_regex(parts, _NO_DATE).to_numpy(zero_copy_only=False)]
    parsed = np.full(len(parts), np.datetime64("NaT", "us"))
    while len(left):
        found = pd.to_datetime(left, format=dates.format_of(left.iloc[0], order), errors="coerce").dropna()
        if found.empty:
            raise ValueError
        left, parsed[found.index] = left.drop(found.index), found
    return pa.array(parsed, TIME)


def impossible(times: np.ndarray) -> np.ndarray:
    """Such as 0001-01-01, 1753-01-01 and 9999-12-31."""
    return (times < _FIRST) | (times >= _LAST)


def placeholders(times: np.ndarray, births: bool = False) -> np.ndarray:
    """One of _SELDOM_TRUE, or a far year's turn, is true if the column has other dates within ten years."""
    days = times.astype("datetime64[D]")
    distinct = pd.unique(days)
    never, seldom = (np.array(listed.split(), "datetime64[D]") for listed in (_NEVER_TRUE, _SELDOM_TRUE))
    listed = np.isin(distinct, [*never, *seldom]) | np.isnat(distinct) | impossible(distinct)
    year = distinct.astype("datetime64[Y]")
    turn = (distinct == year) | (distinct + 1 == year + 1)
    turn &= (year < np.datetime64("1970")) | (year >= np.datetime64("2040"))
    if len(others := distinct[~listed & ~turn]):
        turn &= (distinct < _SHIFTED) | (others.min() < _SHIFTED)
        seldom = np.union1d(seldom, distinct[turn])
    else:
        others = distinct[~listed]
    if births:
        seldom = seldom[(seldom < np.datetime64("1905")) | (seldom > np.datetime64("2000"))]
    false = [*never, *(day for day in seldom if not (abs(others - day) < _FAR).any())]
    return impossible(days) | np.isin(days, np.intersect1d(false, distinct))


def is_placeholder(text: str) -> bool:
    """For a cell that stands alone, and need not be a date."""
    with suppress(ValueError):
        time = pc.struct_field(written(pa.array([text]), "month-first"), "time").to_numpy(
            zero_copy_only=False
        )
        return bool(np.isnat(time[0]) or placeholders(time, births=True)[0])
    return False


def dates_alone(times: np.ndarray, timed: np.ndarray) -> np.ndarray:
    """Cells with no time, and midnights if too many for chance: that is how typed columns hold dates."""
    midnight = timed & (times == times.astype("datetime64[D]"))
    if not (midnights := np.count_nonzero(midnight)):
        return ~timed
    count, others = np.count_nonzero(~np.isnat(times)), times[timed & ~midnight & ~np.isnat(times)]
    by_minute = np.bincount((others - others.astype("datetime64[D]")) // np.timedelta64(1, "m"), minlength=1)
    return ~timed | (midnight & (midnights > min(count / 2, 3 + count / 10, 3 + 2 * by_minute.max())))


class Clock:
    """The hospital's, if its zone is given. Or else the most frequent local one of the first zoned table."""

    def __init__(self, zone: str | None = None) -> None:
        self._zone = zone
        self._offset: int | None = None
        self._offsets: set[int] = set()
        self._first: dict[bool, str] = {}  # a column of times with a zone, and one of times with none

    def note(self, offsets: dict[str, np.ndarray]) -> None:
        """A table's offsets by column, of the cells with a time of day. NaN stands for none."""
        if self._zone:
            return
        zoned = {column: found[~np.isnan(found)] for column, found in offsets.items()}
        for column, found in zoned.items():
            if len(found):
                self._first.setdefault(True, column)
            if len(found) < len(offsets[column]):
                self._first.setdefault(False, column)
        if len(self._first) > 1:
            raise UserError(
                f"{self._first[True]} has times with a zone, and {self._first[False]} has times with none; "
                "set records.timezone to the zone of the latter, such as America/New_York or UTC"
            )
        counts = pd.Series(np.concatenate([[], *zoned.values()])).value_counts().sort_index()
        self._offsets |= set(counts.index.astype(int))
        if self._offset is None and len(counts):
            local = counts[counts.index != 0]
            self._offset = int(local.idxmax()) if len(local) else 0

    def shown(self, times: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """What this clock showed at those times. One with no offset is taken to be read from it."""
        zoned = ~np.isnan(offsets)
        if not zoned.any() or (not self._zone and self._offset is None):
            return times
        utc, shown = times[zoned] - offsets[zoned].astype("timedelta64[m]"), times.copy()
        if self._zone:
            shown[zoned] = pd.DatetimeIndex(utc, tz="UTC").tz_convert(self._zone).tz_localize(None)
        else:
            shown[zoned] = utc + np.timedelta64(self._offset, "m")
        return shown

    def require_days(self, why: str) -> None:
        """Refuses unless this clock's days are the hospital's. UTC and +01:00 may be winter and summer."""
        if self._offsets and (self._offsets - {0} != {self._offset} or self._offsets == {0, 60}):
            raise UserError(
                f"{why}, and the zones of {self._first[True]} do not tell on which day a time was; "
                "set records.timezone to the hospital's zone, such as America/New_York or UTC"
            )
