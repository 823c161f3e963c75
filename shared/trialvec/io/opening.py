"""One file of a source, fetched and decompressed when it is read."""

import gzip
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

import pyarrow as pa

from trialvec.io.names import PARQUET, TABLE_SUFFIXES, UNREAD_FORMATS, split_name
from trialvec.runtime.errors import UserError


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
            reading(self.name),
            pa.input_stream(path, compression="gzip" if self.gzipped else None) as stream,
        ):
            yield stream

    @contextmanager
    def stream(self) -> Iterator[IO[bytes]]:
        """The same for Python. Nothing is unpacked to disk, since an archive may hold a file per trial."""
        with reading(self.name), self._packed() if self._packed else self.path().open("rb") as raw:
            yield cast(IO[bytes], gzip.GzipFile(fileobj=raw)) if self.gzipped else raw


def require_readable(file: File) -> None:
    if file.suffix in UNREAD_FORMATS:
        kind, advice = UNREAD_FORMATS[file.suffix]
        raise UserError(f"{file.name} is {kind} ({file.suffix}), which trialvec does not read; {advice}")


@contextmanager
def reading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
        raise UserError(f"{name} cannot be read ({error}); if it is cut short, get it again") from None
