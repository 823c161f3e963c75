"""A source as its reader sees it: named files, wherever they lie and however they are packed."""

import gzip
import re
import shutil
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, cast
from uuid import uuid4

import pyarrow as pa

from trialvec.runtime.errors import UserError
from trialvec.runtime.listing import fetch_source, hidden
from trialvec.runtime.task import Source

PARQUET = (".parquet", ".pq")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *PARQUET)
# How Spark, Dask, DuckDB, Arrow and the warehouses name the parts of a table. Athena gives them no suffix.
_PART = re.compile(
    r"((part[-._]|data_)\d.*|\d+(_part)?(_\d+)?|.*-\d{12}|[0-9a-f]{32}.*)(\.\w+)?\.(parquet|pq)"
    r"|\d{8}_\d{6}_\d{5}_[^.]+"
)


def split_name(name: str) -> tuple[str, str]:
    """`admissions` and `.csv` of hosp/ADMISSIONS.csv.gz."""
    plain = PurePosixPath(PurePosixPath(name).name.lower().removesuffix(".gz"))
    stem = plain.stem
    if plain.suffix in PARQUET:  # whose writers name the source or the compression too
        stem = re.sub(r"(\.(csv|gz|gzip|snappy|zstd))+$", "", stem)
    return stem, plain.suffix


class File:
    def __init__(
        self,
        name: str,
        fetch: Callable[[], Path],
        packed: Callable[[], IO[bytes]] | None = None,
        downloaded: bool = False,
        parts: Sequence["File"] = (),
    ) -> None:
        self.name = name  # as errors show it
        self._fetch = fetch
        self._packed = packed  # opens it within its archive
        self._downloaded = downloaded
        self._path: Path | None = None
        self.parts = parts  # of a Parquet table that is a folder
        self.stem, suffix = split_name(name)
        self.suffix = PARQUET[0] if parts else suffix
        self.gzipped = name.lower().endswith(".gz")

    def path(self) -> Path:
        """Downloads or unpacks at the first call."""
        self._path = self._path or self._fetch()
        return self._path

    def release(self) -> None:
        """Frees the disk of a downloaded copy."""
        if self._downloaded and self._path:
            self._path.unlink()
            self._path = None

    @contextmanager
    def open(self) -> Iterator[pa.NativeFile]:
        """The file's bytes for Arrow, decompressed as they are read."""
        path = self.path()
        with (
            _reading(self.name),
            pa.input_stream(path, compression="gzip" if self.gzipped else None) as stream,
        ):
            yield stream

    @contextmanager
    def stream(self) -> Iterator[IO[bytes]]:
        """The same for Python. Nothing is unpacked to disk, since an archive may hold a file per trial."""
        with _reading(self.name), self._packed() if self._packed else self.path().open("rb") as raw:
            yield cast(IO[bytes], gzip.GzipFile(fileobj=raw)) if self.gzipped else raw


class Files:
    def __init__(self, location: str, files: list[File]) -> None:
        self.location = location
        self.all = files  # in order of name

    @classmethod
    def of(cls, source: Source, scratch: Path) -> "Files":
        """A source that is one zip archive counts as the folder that it holds."""
        files = [
            File(
                f"{source.location}/{name}".rstrip("/"),
                partial(fetch_source, source, name, scratch),
                downloaded=source.location.startswith("s3://"),
            )
            for name in source.stamps
        ]
        archives = [file for file in files if file.suffix == ".zip"]
        others = [file for file in files if file.suffix not in (".zip", ".md")]
        if len(archives) == 1 and not others:
            files = _members(archives[0], scratch)
        if not files:
            raise UserError(f"{source.location} holds no files; check the path")
        return cls(source.location, files if files[0].name == source.location else _parts_joined(files))

    def find(self, stem: str) -> File | None:
        """The table of this name, at any depth. A file that was unzipped beside its `.gz` is preferred."""
        found = [file for file in self.all if file.stem == stem and file.suffix in TABLE_SUFFIXES]
        if len({file.name.lower().removesuffix(".gz") for file in found}) > 1:
            raise UserError(f"both {found[0].name} and {found[-1].name} exist; name a folder with only one")
        return min(found, key=lambda file: file.gzipped, default=None)

    def require(self, stem: str) -> File:
        if file := self.find(stem):
            return file
        raise UserError(f"{self.location} has no table '{stem}'; add that file, or name the folder above it")

    def table(self, stem: str, other_kinds: str) -> File:
        """The only file, whatever its name, or else the table of this name."""
        found = [file for file in self.all if file.suffix != ".md"]
        if file := found[0] if len(found) == 1 else self.find(stem):
            return file
        raise UserError(
            f"{self.location} holds neither a table '{stem}' nor {other_kinds}; name the file itself"
        )


def _parts_joined(files: list[File]) -> list[File]:
    """A folder of nothing but parts, which may lie in partitions such as `site=North`, is one table."""
    folders, joined = defaultdict(list), []
    for file in files:
        folder, _, name = file.name.rpartition("/")
        folders[re.sub(r"(/+[^/=]+=[^/]*)*/*$", "", folder)].append((name, file))
    for folder, inside in folders.items():
        data = [(name, file) for name, file in inside if not name.startswith("_") and file.suffix != ".md"]
        if not data or not all(_PART.fullmatch(name) for name, _ in data):
            joined += [file for _, file in inside]
        elif f"{folder}/_delta_log" in folders:
            raise UserError(f"{folder} is a Delta table, whose parts keep old rows; save it as plain Parquet")
        else:
            parts = [file for _, file in data]
            joined.append(File(folder, parts[0].path, parts=parts))
    return sorted(joined, key=lambda file: file.name)


def _members(archive: File, scratch: Path) -> list[File]:
    path = archive.path()
    with _reading(archive.name):
        found = zipfile.ZipFile(path)  # stays open, since listing it for each member would take hours

    def opened(member: zipfile.ZipInfo) -> IO[bytes]:
        try:
            return found.open(member)
        except RuntimeError as error:  # a password, or a method of compression that Python lacks
            raise UserError(f"{archive.name} cannot be unpacked ({error}); unpack it yourself") from None

    def unpack(member: zipfile.ZipInfo) -> Path:
        if member.file_size > shutil.disk_usage(scratch).free:
            raise UserError(
                f"{archive.name}/{member.filename} needs {member.file_size >> 20:,} MB once unpacked, "
                "more than the folder for temporary files has free; set TMPDIR to a larger one"
            )
        copy = scratch / uuid4().hex  # never the member's own name, which could lead anywhere
        with _reading(archive.name), opened(member) as packed, copy.open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
        return copy

    return [
        File(f"{archive.name}/{member.filename}", partial(unpack, member), partial(opened, member))
        for member in sorted(found.infolist(), key=lambda member: member.filename)
        if not member.is_dir() and not hidden(member.filename.removeprefix("./"))
    ]


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
        raise UserError(f"{name} cannot be read ({error}); if it is cut short, get it again") from None
