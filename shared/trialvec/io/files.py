"""A source as its reader sees it: named files, wherever they lie and however they are packed."""

import shutil
import zipfile
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import IO
from uuid import uuid4

from trialvec.io.names import UNREAD_FORMATS
from trialvec.io.opening import File, reading, require_readable
from trialvec.io.table_files import find_table, parts_joined
from trialvec.runtime.errors import UserError
from trialvec.runtime.listing import fetch_source, hidden
from trialvec.runtime.task import Source

__all__ = ["File", "Files"]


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
        return cls(source.location, files if files[0].name == source.location else parts_joined(files))

    def find(self, stem: str, taken: Collection[str] = ()) -> File | None:
        """The file or folder that is this table, at any depth. `taken` are the names of other tables."""
        return find_table(self.all, self.location, stem, set(taken) - {stem})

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


def _members(archive: File, scratch: Path) -> list[File]:
    path = archive.path()
    with reading(archive.name):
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
        with reading(archive.name), opened(member) as packed, copy.open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
        return copy

    return [
        File(f"{archive.name}/{member.filename}", partial(unpack, member), partial(opened, member))
        for member in sorted(found.infolist(), key=lambda member: member.filename)
        if not member.is_dir() and not hidden(member.filename.removeprefix("./"))
    ]
