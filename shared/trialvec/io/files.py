"""A source as its reader sees it: named files, wherever they lie and however they are packed."""

import gzip
import re
import shutil
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, cast
from uuid import uuid4

import pyarrow as pa

from trialvec.io.names import PARQUET, PART, TABLE_SUFFIXES, UNREAD_FORMATS, continues, split_name
from trialvec.runtime.errors import UserError
from trialvec.runtime.listing import fetch_source, hidden
from trialvec.runtime.task import Source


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
        self.parts = parts  # of a table that is a folder
        self.namesakes: Sequence[File] = ()  # files that would be more of this table, if they had its columns
        self.stem, self.suffix = split_name(name)
        if parts:
            self.suffix = parts[0].suffix if parts[0].suffix in TABLE_SUFFIXES else PARQUET[0]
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
    def of(
        cls, source: Source, scratch: Path, fetch: Callable[[Source, str, Path], Path] = fetch_source
    ) -> "Files":
        """A source that is one zip archive counts as the folder that it holds."""
        files = [
            File(
                f"{source.location}/{name}".rstrip("/"),
                partial(fetch, source, name, scratch),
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
        data = [
            file for file in files if file.suffix not in (".md", ".pdf", ".docx") and file.stem != "readme"
        ]
        if data and all(file.suffix in UNREAD_FORMATS for file in data):
            require_readable(data[0])
        return cls(source.location, files if files[0].name == source.location else _parts_joined(files))

    def find(self, stem: str, taken: Collection[str] = ()) -> File | None:
        """The file or folder that is this table, at any depth. `taken` are the names of other tables."""
        near = [
            file for file in self.all if stem in file.name.lower() and file.stem not in set(taken) - {stem}
        ]
        packed = {
            f"{file.name.lower()}.gz" for file in near
        }  # a file that was unzipped beside it is preferred
        near = [file for file in near if file.name.lower() not in packed]
        parts = self._in_folder(stem, near)
        outside = [file for file in near if file not in parts]
        found = [file for file in outside if file.stem == stem and file.suffix in TABLE_SUFFIXES]
        if parts:
            folder = parts[0].name.rpartition("/")[0]
            found.append(File(folder, parts[0].path, parts=parts) if len(parts) > 1 else parts[0])
        if len(found) > 1:
            raise several_files(stem, found[0], found[1])
        further = [file for file in outside if continues(stem, file.stem, file.suffix) and len(self.all) > 1]
        for file in [*further, *(file for file in outside if file.stem == stem and not found)]:
            require_readable(file)
        if len(found) + len(further) > 1:
            raise several_files(stem, *[*found, *further][:2])
        if further:
            raise UserError(
                f"{further[0].name} seems to be the table '{stem}'; give it that name, or move it away"
            )
        for table in found:
            others = (file for file in outside if file is not table and file.suffix in TABLE_SUFFIXES)
            table.namesakes = [file for file in others if stem in file.stem or _folder(file) == stem]
        return found[0] if found else None

    def _in_folder(self, stem: str, near: list[File]) -> list[File]:
        """The tables in a folder of that name. If one has that name itself, only those that start with it."""
        inside = [
            file
            for file in near
            if _folder(file) == stem
            and len(file.name.rpartition("/")[0]) > len(self.location.rstrip("/"))
            and file.suffix != ".md"
            and not file.stem.startswith(("_", "readme"))
        ]
        if any(file.stem == stem for file in inside):
            inside = [file for file in inside if file.stem == stem or continues(stem, file.stem, file.suffix)]
        sound = all(file.suffix in TABLE_SUFFIXES and not file.parts for file in inside)
        apart = len({file.stem for file in inside}) == len(inside)
        return (
            inside if sound and apart and len({file.name.rpartition("/")[0] for file in inside}) == 1 else []
        )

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


def require_readable(file: File) -> None:
    if file.suffix in UNREAD_FORMATS:
        kind, advice = UNREAD_FORMATS[file.suffix]
        raise UserError(f"{file.name} is {kind} ({file.suffix}), which trialvec does not read; {advice}")


def several_files(stem: str, first: File, second: File) -> UserError:
    """They are not joined unasked, since one may be an older copy of the other."""
    return UserError(
        f"both {first.name} and {second.name} seem to hold the table '{stem}'; to read them as one, put them "
        f"in a folder '{stem}' as 1{first.suffix}, 2{first.suffix} and so on, or else move one away"
    )


def _folder(file: File) -> str:
    return PurePosixPath(file.name).parent.name.lower()


def _parts_joined(files: list[File]) -> list[File]:
    """A folder of nothing but parts, which may lie in partitions such as `site=North`, is one table."""
    folders, joined = defaultdict(list), []
    for file in files:
        folder, _, name = file.name.rpartition("/")
        folders[re.sub(r"(/+[^/=]+=[^/]*)*/*$", "", folder)].append((name, file))
    for folder, inside in folders.items():
        data = [(name, file) for name, file in inside if not name.startswith("_") and file.suffix != ".md"]
        if not data or not all(PART.fullmatch(name) for name, _ in data):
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
