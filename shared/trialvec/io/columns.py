"""Reads a source's table into typed columns, a batch at a time. Errors never quote a cell."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trialvec.io import cells
from trialvec.io.delimited import Column, read_batches
from trialvec.io.files import File
from trialvec.runtime.errors import UserError

# How MIMIC, the UCI file, R, pandas, spreadsheets and databases write a missing value.
MISSING = ("", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "None", "NULL", "null", "NaN", "nan", "NaT", "\\N")


class Kind(NamedTuple):
    convert: Callable[..., pa.Array]  # raises ValueError for a cell that is not of this kind
    expected: str
    dated: bool = False  # `convert` also takes the `order` of day and month
    missing: tuple[str, ...] = MISSING


Columns = dict[str, tuple[Column, Kind]]  # for each column of the result, the file's column and its kind


class BadCell(UserError):
    def __init__(self, message: str, row: int = 0) -> None:
        super().__init__(message)
        self.row = row


class Ambiguous(UserError):
    """Only the whole file, or a setting, can tell the order of day and month."""


def by_value(tidy: Callable[[pa.Array], pa.Array]) -> Callable[[pa.Array], pa.Array]:
    """Tidies each distinct value once, and gives a categorical column."""

    def convert(texts: pa.Array) -> pa.Array:
        encoded = texts.dictionary_encode()
        return tidy(encoded.dictionary).dictionary_encode().take(encoded.indices)

    return convert


def _time(texts: pa.Array, order: str | None) -> pa.Array:
    short = texts.filter(pc.less_equal(pc.binary_length(texts), len("September 30, 2180")))
    if pc.match_substring(short, ":").false_count:
        raise ValueError  # read as midnight, it would be known too early
    return cells.times(texts, order)


def _day(texts: pa.Array, order: str | None) -> pa.Array:
    return pc.floor_temporal(cells.times(texts, order), unit="day")


NUMBER = Kind(cells.numbers, "a number")
WHOLE = Kind(cells.whole_numbers, "a whole number with all its digits")
TIME_OF_DAY = Kind(_time, "a time with a four-digit year, like 2180-07-23 14:05:00", dated=True)
DAY = Kind(_day, "a date with a four-digit year, like 2180-07-23", dated=True)
TEXT = Kind(lambda texts: texts, "text")
LABEL = Kind(by_value(lambda texts: pc.utf8_rtrim(pc.utf8_upper(cells.words(texts)), ".")), "text")
NAME = Kind(by_value(lambda texts: pc.utf8_lower(cells.words(texts))), "text")
DIAGNOSIS = Kind(by_value(partial(cells.codes, before_dot=3)), "an ICD code with its leading zeros")
PROCEDURE = DIAGNOSIS._replace(convert=by_value(partial(cells.codes, before_dot=2)))


def choice(meanings: dict[str, str | float | None]) -> Kind:
    """One of a few words, in any letter case."""

    def convert(texts: pa.Array) -> pa.Array:
        places = pc.index_in(pc.utf8_lower(texts), pa.array([word.lower() for word in meanings]))
        if places.null_count > texts.null_count:
            raise ValueError
        return pa.array(meanings.values()).take(places)

    return Kind(convert, f"one of {', '.join(meanings)}")


def read(file: File, order: str | None, /, **columns: tuple[Column, Kind]) -> pd.DataFrame:
    """With no `order` of day and month, the one in which all the file's dates make sense."""
    try:
        return _whole(file, order, columns).to_pandas()
    except Ambiguous:
        readings, faults = [], []
        for tried in cells.ORDERS:
            try:
                readings.append(_whole(file, tried, columns))
            except BadCell as fault:
                faults.append(fault)
        if not readings:
            raise max(faults, key=lambda fault: fault.row) from None
        if len(readings) > 1 and not readings[0].equals(readings[1]):
            raise
        return readings[0].to_pandas()


def converted(
    file: File,
    order: str | None,
    columns: Columns,
    wanted: Callable[[pa.RecordBatch], pa.Array] | None = None,
) -> Iterator[pa.RecordBatch]:
    """`wanted` chooses rows by their text, before any is converted."""
    before = 0
    for whole in read_batches(file, [column for column, _ in columns.values()]):
        kept = wanted(whole) if wanted else None
        batch, typed = whole if kept is None else whole.filter(kept), {}
        for ours, (column, kind) in columns.items():
            name = column if isinstance(column, str) else column[0]
            try:
                typed[ours] = _convert(batch[name], kind, order)
            except cells.OrderUnknown:
                raise Ambiguous(
                    f"{file.name}: the dates of column '{name}' can be read day first or month first; "
                    "set records.dates to day-first or month-first"
                ) from None
            except ValueError:
                row = _first_bad(batch[name], kind, order)
                row = before + 1 + (row if kept is None else pc.indices_nonzero(kept)[row].as_py())
                raise BadCell(f"{file.name}: column '{name}' {_fault(kind, order, row)}", row) from None
        before += len(whole)
        yield pa.record_batch(typed)


def _whole(file: File, order: str | None, columns: Columns) -> pa.Table:
    none = pa.array([], pa.string())
    schema = pa.schema({name: _convert(none, kind, order).type for name, (_, kind) in columns.items()})
    return pa.Table.from_batches(converted(file, order, columns), schema)


def _convert(texts: pa.Array, kind: Kind, order: str | None) -> pa.Array:
    if pc.less_equal(pc.binary_length(texts), max(map(len, kind.missing))).true_count:  # a quicker test
        missing = pc.is_in(texts, pa.array(kind.missing))
        texts = pc.if_else(missing, None, texts) if missing.true_count else texts
    return kind.convert(texts, order) if kind.dated else kind.convert(texts)


def _fault(kind: Kind, order: str | None, row: int) -> str:
    expected = f"{kind.expected} ({order})" if order and kind.dated else kind.expected
    fix = "mend it, or have your spreadsheet show it as yyyy-mm-dd hh:mm" if kind.dated else "mend it"
    return f"has a value that is not {expected}, in row {row:,} under the header; {fix}"


def _first_bad(texts: pa.Array, kind: Kind, order: str | None) -> int:
    def fails(last: int) -> bool:
        try:
            _convert(texts[: last + 1], kind, order)
        except cells.OrderUnknown:
            return False
        except ValueError:
            return True
        return False

    return bisect_left(range(len(texts) - 1), True, key=fails)


def one_row_each(frame: pd.DataFrame, key: str, file: File, column: str) -> pd.DataFrame:
    if frame[key].isna().any():
        raise UserError(f"{file.name} has a row with no '{column}'; mend it, or get the file again")
    if frame[key].duplicated().any():
        raise UserError(f"{file.name} has several rows with the same '{column}'; keep one row for each")
    return frame
