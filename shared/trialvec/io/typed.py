"""Reads the tables of a source of patients into typed columns. Errors never quote a cell."""

from bisect import bisect_left
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trialvec.io import cells, dates, times
from trialvec.io.columns import Kind
from trialvec.io.delimited import read_batches
from trialvec.io.files import File
from trialvec.io.headers import Column, first_name, header
from trialvec.io.repeats import repeats
from trialvec.runtime.errors import UserError

Columns = dict[str, tuple[Column, Kind]]  # for each column of the result, the file's column and its kind
Wanted = Callable[[pa.RecordBatch], pa.Array]


class BadCell(UserError):
    def __init__(self, message: str, row: int = 0) -> None:
        super().__init__(message)
        self.row = row


class Ambiguous(UserError):
    """Only the whole file, or a setting, can tell the order of day and month."""


class Tables:
    """Reads one source's tables, and holds what they must agree on: the clock, and their ids' digits."""

    def __init__(self, order: str | None = None, zone: str | None = None) -> None:
        self.clock = times.Clock(zone)
        self.repeated: dict[str, tuple[int, int]] = {}  # by table: the rows read, and those that stood before
        self.files: set[str] = set()  # the names of those that were read
        self.used: dict[str, list[Column]] = {}  # by such a file, its columns that were
        self.passed_over: dict[str, list[str]] = {}  # and those that were not
        self._order = order
        self._odd_ids: dict[str, tuple[str, float]] = {}

    def read(self, file: File, once: str | None = None, /, **columns: tuple[Column, Kind]) -> pd.DataFrame:
        """If `once` names the table, identical rows count once. The index is a row's place in the file."""
        self.files |= {part.name for part in (file, *file.parts)}
        table = self._settled(_in_either_order(file, self._order, columns), file, columns)
        theirs = [column for column, _ in columns.values()]
        used = self.used[file.name] = list(dict.fromkeys([*self.used.get(file.name, []), *theirs]))
        self.passed_over[file.name] = header(file, used).besides(used)
        for ours in (ours for ours, (_, kind) in columns.items() if kind.joins):
            self._compare_digits(ours, table[ours], _where(file, columns[ours][0]))
        rows = table.to_pandas()
        del table
        if once and (again := repeats(rows, file, theirs)).any():
            self.repeated[once] = len(rows), int(again.sum())
            return rows[~again]
        return rows

    def batches(self, file: File, columns: Columns, wanted: Wanted) -> Iterator[pd.DataFrame]:
        """For a table too large to hold. `wanted` chooses rows by their text, before any is converted."""
        for batch in _converted(file, self._order, columns, wanted):
            yield self._settled(pa.table(batch), file, columns).to_pandas()

    def _settled(self, table: pa.Table, file: File, columns: Columns) -> pa.Table:
        """With its dates on the source's clock, and no placeholders."""
        parsed = {}
        of_events: dict[str, np.ndarray] = {}
        for ours, (column, kind) in columns.items():
            if dated := kind.dated:
                time, timed = pc.struct_field(table[ours], "time"), pc.struct_field(table[ours], "timed")
                time, timed = time.to_numpy(), timed.fill_null(False).to_numpy()
                time = np.where(dated.placeholders(time), np.datetime64("NaT", "us"), time)
                timed = ~np.isnat(time) & (dated.needs_time or ~times.dates_alone(time, timed))
                offset = pc.struct_field(table[ours], "offset").cast(pa.float32()).to_numpy()
                parsed[ours] = dated, time, timed, np.where(timed, offset, np.nan)
                of_events |= {} if dated.births else {_where(file, column): offset[timed]}
        self.clock.note(of_events)
        for ours, (dated, time, timed, offset) in parsed.items():
            time = self.clock.shown(time, offset)
            if dated.days:
                time = time.astype("datetime64[D]").astype(time.dtype)
            table = table.set_column(table.column_names.index(ours), ours, pa.array(time))
            if dated.flagged:
                table = table.append_column(f"{ours}_timed", pa.array(~times.dates_alone(time, timed)))
        return table

    def _compare_digits(self, name: str, ids: pa.ChunkedArray, where: str) -> None:
        """Ids that passed through a float of 32 bits are all even from 2^24, whatever they were saved as."""
        # At random, since every second one of a series would be even too.
        rows = np.random.default_rng(0).choice(len(ids), min(len(ids), 5000), replace=False)
        sample = ids.take(rows).unique().cast(pa.string())
        numbers = sample.filter(pc.match_substring_regex(sample, r"^\d{8,18}$")).cast(pa.int64()).to_numpy()
        if len(odd := numbers[numbers >= 1 << 24] % 2) < 30:
            return
        first, share = self._odd_ids.setdefault(name, (where, odd.mean()))
        if min(share, odd.mean()) == 0 and max(share, odd.mean()) > 0.4:
            rounded, whole = (where, first) if share else (first, where)
            raise UserError(
                f"{rounded} has only even ids, unlike {whole}, so they have lost their last digits; "
                "export that column again, as text or as integers"
            )


def one_row_each(frame: pd.DataFrame, key: str, file: File, column: str) -> pd.DataFrame:
    if frame[key].isna().any():
        raise UserError(f"{file.name} has a row with no '{column}'; fix it, or get the file again")
    if frame[key].duplicated().any():
        raise UserError(
            f"{file.name} has several rows with the same '{column}' that differ; keep one row for each"
        )
    return frame


def _where(file: File, column: Column) -> str:
    return f"column '{first_name(column)}' of {file.name}"


def _in_either_order(file: File, order: str | None, columns: Columns) -> pa.Table:
    """With no `order` of day and month, the one in which all the file's dates make sense."""
    try:
        return _whole(file, order, columns)
    except Ambiguous:
        readings, faults = [], []
        for tried in dates.ORDERS:
            try:
                readings.append(_whole(file, tried, columns))
            except BadCell as fault:
                faults.append(fault)
        if not readings:
            raise max(faults, key=lambda fault: fault.row) from None
        if len(readings) > 1 and not readings[0].equals(readings[1]):
            raise
        return readings[0]


def _whole(file: File, order: str | None, columns: Columns) -> pa.Table:
    none = pa.array([], pa.string())
    schema = pa.schema({name: _convert(none, kind, order).type for name, (_, kind) in columns.items()})
    return pa.Table.from_batches(_converted(file, order, columns), schema)


def _converted(
    file: File, order: str | None, columns: Columns, wanted: Wanted | None = None
) -> Iterator[pa.RecordBatch]:
    before = 0
    for whole in read_batches(file, [column for column, _ in columns.values()]):
        kept = wanted(whole) if wanted else None
        batch, typed = whole if kept is None else whole.filter(kept), {}
        for ours, (column, kind) in columns.items():
            name = first_name(column)
            try:
                typed[ours] = _convert(batch[name], kind, order)
            except dates.OrderUnknown:
                raise Ambiguous(
                    f"{file.name}: the dates of column '{name}' can be read day first or month first; "
                    "set records.dates to day-first or month-first"
                ) from None
            except cells.TwoReadings:
                raise UserError(
                    f"{file.name}: column '{name}' has a number of the form 1,200, whose mark may be for "
                    "thousands or for decimals; write numbers with a decimal point and no other mark"
                ) from None
            except ValueError:
                row = _first_bad(batch[name], kind, order)
                row = before + 1 + (row if kept is None else pc.indices_nonzero(kept)[row].as_py())
                raise BadCell(f"{file.name}: column '{name}' {_fault(kind, order, row)}", row) from None
        before += len(whole)
        yield pa.record_batch(typed)


def _convert(texts: pa.Array, kind: Kind, order: str | None) -> pa.Array:
    texts = cells.without_missing(texts, kind.missing)
    return kind.convert(texts, order) if kind.dated else kind.convert(texts)


def _fault(kind: Kind, order: str | None, row: int) -> str:
    expected = f"{kind.expected} ({order})" if order and kind.dated else kind.expected
    fix = "fix it, or have your spreadsheet show it as yyyy-mm-dd hh:mm" if kind.dated else "fix it"
    fix = "export the column again, as text or as integers" if kind.joins else fix
    return f"has a value that is not {expected}, in row {row:,} under the header; {fix}"


def _first_bad(texts: pa.Array, kind: Kind, order: str | None) -> int:
    def fails(last: int) -> bool:
        try:
            _convert(texts[: last + 1], kind, order)
        except (dates.OrderUnknown, cells.TwoReadings):
            return False
        except ValueError:
            return True
        return False

    return bisect_left(range(len(texts) - 1), True, key=fails)
