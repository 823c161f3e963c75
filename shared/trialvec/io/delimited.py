"""Tables as people save them: Parquet, or text with any usual separator, letter case, titles and empty rows.

Every cell is read as text, so that codes keep their zeros. An empty cell is "".
Errors never quote a row, since it may be a patient's.
"""

from collections.abc import Iterator, Sequence
from functools import reduce

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from trialvec.io import damage, parquet
from trialvec.io.cells import without_missing
from trialvec.io.files import File
from trialvec.io.headers import (
    SEPARATORS,
    Column,
    Header,
    first_name,
    has_columns,
    header,
    not_utf8,
    only_place,
)
from trialvec.io.names import PARQUET
from trialvec.io.table_files import several_files
from trialvec.runtime.errors import UserError

BLOCK_BYTES = 8 << 20  # also the longest row

Places = dict[str, int | None]  # by a column's first name; None where the file lacks it


def read_batches(
    file: File, columns: Sequence[Column], optional: Sequence[Column] = ()
) -> Iterator[pa.RecordBatch]:
    """The columns under their first names, a few megabytes at a time. Absent optional ones are empty."""
    found = header(file, columns)
    used = [column for column in [*columns, *optional] if found.name_of(column)]
    for other in file.namesakes:
        if has_columns(other, used):
            raise several_files(file.stem, file, other)
    return (_tidy(batch, places) for batch, places in _batches(file, columns, optional, whole=False))


def read_table(
    file: File, columns: Sequence[Column], optional: Sequence[Column] = (), as_written: Sequence[str] = ()
) -> pd.DataFrame:
    """A missing value is "" however it was spelled, but in the columns `as_written`."""
    schema = pa.schema([(first_name(column), pa.string()) for column in [*columns, *optional]])
    table = pa.Table.from_batches(read_batches(file, columns, optional), schema)
    cells = {
        name: table[name]
        if name in as_written
        else pa.chunked_array(
            [without_missing(part).fill_null("") for part in table[name].chunks], pa.string()
        )
        for name in schema.names
    }
    return pa.table(cells).to_pandas()


def unread_cells(file: File, columns: Sequence[Column], optional: Sequence[Column]) -> Iterator[pa.Array]:
    """For each row that `read_batches` gives, all its other cells as one. Nothing if there are none."""
    found = header(file, columns)
    if len(found.names) > len({found.place_of(column) for column in [*columns, *optional]} - {None}):
        for batch, places in _batches(file, columns, optional, whole=True):
            rest = batch.drop_columns(list({str(place) for place in places.values() if place is not None}))
            cells = [pa.repeat(b"", len(batch)), *(column.cast(pa.binary()) for column in rest.columns)]
            yield pc.binary_join_element_wise(*cells, b"\0").filter(_filled(_named(batch, places)))


def _batches(
    file: File, columns: Sequence[Column], optional: Sequence[Column], whole: bool
) -> Iterator[tuple[pa.RecordBatch, Places]]:
    """Each column is named by its place. Unless `whole`, those that were not asked for may be left out."""
    names = sorted(header(file, columns).names)
    for part in file.parts if file.parts and file.suffix not in PARQUET else [file]:
        found = header(part, columns)
        if sorted(found.names) != names:
            raise UserError(f"{part.name} has other columns than {file.parts[0].name}; give both the same")
        places = {first_name(column): only_place(part, found, column) for column in [*columns, *optional]}
        present = sorted({place for place in places.values() if place is not None})
        if part.suffix in PARQUET:
            yield from ((batch, places) for batch in parquet.as_text(part, present, whole))
        elif not found.alone:
            yield from ((batch, places) for batch in _parsed(part, found, present))


def _parsed(file: File, found: Header, places: list[int]) -> Iterator[pa.RecordBatch]:
    kinds = {str(place): pa.string() if place in places else pa.binary() for place in range(len(found.names))}
    ragged, last_column, rows = [], pa.array([], pa.binary()), 0

    def on_ragged_row(row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.strip(SEPARATORS + ' "'):
            return "skip"
        ragged.append(
            f"row {row.number} has {row.actual_columns} cells, and the header {row.expected_columns}"
        )
        return "error"

    with file.open() as stream:
        try:
            for batch in pyarrow.csv.open_csv(
                stream,
                pyarrow.csv.ReadOptions(
                    skip_rows=found.line,
                    skip_rows_after_names=1,
                    column_names=list(kinds),
                    block_size=BLOCK_BYTES,
                    use_threads=False,
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=found.separator, newlines_in_values=True, invalid_row_handler=on_ragged_row
                ),
                pyarrow.csv.ConvertOptions(column_types=kinds),
            ):
                damage.check_quotes(batch, found.separator, file, rows)
                # An unended last row comes in a batch of its own.
                last_column = pa.concat_arrays(
                    [last_column[-1000:], batch.columns[-1][-1000:].cast(pa.binary())]
                )
                rows += len(batch)
                yield batch
        except pa.ArrowInvalid as error:
            if "UTF8" in str(error):
                raise not_utf8(file) from None
            cause = ragged[0] if ragged else f"a quote is not closed, or a row is over {BLOCK_BYTES >> 20} MB"
            raise UserError(f"{file.name}: {cause}; fix it, or get the file again") from None
    damage.check_end(last_column, found.separator, file)


def _named(batch: pa.RecordBatch, places: Places) -> pa.RecordBatch:
    return pa.record_batch(
        {
            name: pa.repeat("", len(batch)) if place is None else pc.utf8_trim_whitespace(batch[str(place)])
            for name, place in places.items()
        }
    )


def _filled(batch: pa.RecordBatch) -> pa.Array:
    return reduce(pc.or_, (pc.not_equal(column, "") for column in batch.columns))


def _tidy(batch: pa.RecordBatch, places: Places) -> pa.RecordBatch:
    named = _named(batch, places)
    filled = _filled(named)
    return named.filter(filled) if filled.false_count else named
