"""Finds a table's header, under any titles, and its columns, however their names are spelled."""

import csv
import io
import re
from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from trialvec.io import parquet
from trialvec.io.names import PARQUET
from trialvec.io.opening import File, require_readable
from trialvec.runtime.errors import UserError

SEPARATORS = ",\t;|"
MOST_TITLE_LINES = 20

# A column's name, or its name followed by the other names that it goes by.
Column = str | tuple[str, ...]


class Header(NamedTuple):
    line: int
    separator: str
    names: list[str]
    alone: bool  # no row follows
    written: list[str]  # the names as the file has them

    def name_of(self, column: Column) -> str | None:
        """The first of the column's names that is here."""
        return next((name for name in _names(column) if _plain(name) in self.names), None)

    def place_of(self, column: Column) -> int | None:
        name = self.name_of(column)
        return None if name is None else self.names.index(_plain(name))

    def besides(self, columns: Sequence[Column]) -> list[str]:
        """The names of the file's other columns."""
        places = {self.place_of(column) for column in columns}
        return [
            name.strip() for place, name in enumerate(self.written) if place not in places and _plain(name)
        ]


def header(file: File, columns: Sequence[Column], advice: str = "") -> Header:
    """The first line that names all the columns."""
    best = _best_header(file, columns)
    if missing := _missing(best, columns):
        raise UserError(
            f"{file.name} has no column '{missing[0]}'; {advice or f'it needs {_listed(columns)}'}"
        )
    return best


def has_columns(file: File, columns: Sequence[Column]) -> bool:
    return not _missing(_best_header(file, columns), columns)


def first_name(column: Column) -> str:
    return _names(column)[0]


def _best_header(file: File, columns: Sequence[Column]) -> Header:
    require_readable(file)
    if file.suffix in PARQUET:
        names = parquet.names(file)
        return Header(0, "", [_plain(name) for name in names], False, names)
    return min(
        _first_lines(file.parts[0] if file.parts else file), key=lambda line: len(_missing(line, columns))
    )


def _first_lines(file: File) -> list[Header]:
    """Each of them, with each separator."""
    with file.stream() as stream:
        try:
            text = io.TextIOWrapper(stream, encoding="utf-8-sig")
            lines = list(islice(iter(partial(text.readline, 100_000), ""), MOST_TITLE_LINES + 1))
        except UnicodeDecodeError:
            raise not_utf8(file) from None
    return [
        Header(
            number,
            separator,
            [_plain(name) for name in names],
            not line.endswith("\n") and number + 1 == len(lines),
            names,
        )
        for number, line in enumerate(lines or [""])
        for separator in SEPARATORS
        for names in csv.reader([line], delimiter=separator)
    ]


def not_utf8(file: File) -> UserError:
    return UserError(f"{file.name} is not UTF-8 text; save it as CSV UTF-8")


def _plain(name: str) -> str:
    """`NCT ID`, `nct_id` and `nctid` are one name."""
    return re.sub(r"[\W_]", "", name).lower()


def _names(column: Column) -> tuple[str, ...]:
    return (column,) if isinstance(column, str) else column


def _listed(columns: Sequence[Column]) -> str:
    return ", ".join(" or ".join(_names(column)) for column in columns)


def _missing(found: Header, columns: Sequence[Column]) -> list[str]:
    return [first_name(column) for column in columns if not found.name_of(column)]


def only_place(file: File, found: Header, column: Column) -> int | None:
    if (name := found.name_of(column)) and found.names.count(_plain(name)) > 1:
        raise UserError(f"{file.name} has two columns '{name}'; remove one")
    return found.place_of(column)
