"""Listing a user's file or folder, local or on S3, and fetching its files as they were listed."""

import os
import re
from contextlib import suppress
from pathlib import Path

from trialvec.runtime.errors import UserError
from trialvec.runtime.locations import on_s3, path_or_s3
from trialvec.runtime.receipts import OF_EXPORT, OF_REPORT, unchanged
from trialvec.runtime.store import MARK, SIGNS, TOP_FOLDERS, FolderStore
from trialvec.runtime.task import Source

MOST_FILES = 1_000_000
SIMULATED = "SIMULATED.md"  # lies in each folder of made-up files, so that a report on them says so


def list_source(location: str) -> Source:
    """Reports, exports and stores that lie there are no part of it, or each run would change it."""
    location = path_or_s3(location, "the path")
    if on_s3(location):
        from trialvec.runtime.s3 import S3Store  # boto3 is slow to import

        bucket = S3Store(location)
        etag = bucket.etag("") if bucket.prefix else None
        stamps = {"": etag} if etag else _without_stores(bucket.etags(""))
    else:
        stamps = _local_stamps(Path(location))
    stamps = {name: stamps[name] for name in sorted(stamps) if not hidden(name)}
    if not stamps:
        raise UserError(f"{location} does not exist, or holds no files; check the path")
    return Source(location=location, stamps=stamps)


def fetch_source(source: Source, name: str, scratch: Path) -> Path:
    """A local path for one of the source's files; `name` is empty where the source is itself a file."""
    if on_s3(source.location):
        from trialvec.runtime.s3 import S3Store

        bucket, etag = S3Store(source.location), source.stamps[name]
        path = bucket.fetch_if(etag, name, scratch)
        if path and bucket.etag(name) == etag:  # a server may pass over the condition
            return path
        raise _changed(source, name)
    check_unchanged(source, name)
    return Path(source.location, name)


def check_unchanged(source: Source, name: str) -> None:
    """Ask again after reading a file, since a local one is read in place. One on S3 is read from a copy."""
    path = Path(source.location, name)
    if not on_s3(source.location) and not (path.exists() and _stamp(path) == source.stamps[name]):
        raise _changed(source, name)


def _changed(source: Source, name: str) -> UserError:
    file = f"{source.location}/{name}".rstrip("/")
    return UserError(f"{file} changed after planning; run again when nothing is writing to it")


def source_sizes(source: Source) -> dict[str, int]:
    """The bytes of each of its files, by location."""
    if on_s3(source.location):
        from trialvec.runtime.s3 import S3Store

        bucket = S3Store(source.location)
        sizes = {"": bucket.size("")} if "" in source.stamps else bucket.sizes("")
    else:
        sizes = {name: Path(source.location, name).stat().st_size for name in source.stamps}
    return {f"{source.location}/{name}".rstrip("/"): sizes.get(name, 0) for name in source.stamps}


def hidden(name: str) -> bool:
    return any(part.startswith((".", "~$", "__MACOSX")) for part in name.split("/"))


def _local_stamps(top: Path) -> dict[str, str]:
    if top.is_file():
        return {"": _stamp(top)}
    stamps: dict[str, str] = {}
    written: set[Path] = set()
    for walked, inner, names in os.walk(top, followlinks=True):
        folder = Path(walked)
        written |= _written(folder, names)
        if not set(inner).isdisjoint(TOP_FOLDERS) and FolderStore(walked).exists():
            written |= {folder / name for name in TOP_FOLDERS}
        inner[:] = [
            name
            for name in inner
            if not (hidden(name) or folder / name in written or _leads_back(folder / name))
        ]
        paths = [path for name in names if (path := folder / name) not in written]
        stamps |= {path.relative_to(top).as_posix(): _stamp(path) for path in paths if path.is_file()}
        if len(stamps) > MOST_FILES:
            raise UserError(f"{top} holds over {MOST_FILES:,} files; name the folder of the data itself")
    return stamps


def _written(folder: Path, names: list[str]) -> set[Path]:
    written = set()
    for receipt in {OF_REPORT, OF_EXPORT}.intersection(names):
        with suppress(UserError, OSError):  # a damaged one hides nothing
            written |= {folder / name for name in unchanged(folder / receipt)}
    return written


def _leads_back(path: Path) -> bool:
    """Whether it is a link to a folder that it lies in, which would list that folder's files again."""
    return path.is_symlink() and any(above.resolve() == path.resolve() for above in path.parents)


def _without_stores(stamps: dict[str, str]) -> dict[str, str]:
    signs = "|".join([re.escape(MARK), *(f"{top}/{sign}" for top, sign in SIGNS.items())])
    roots = {found[1] for found in map(re.compile(f"((?:.*/)?)(?:{signs})").fullmatch, stamps) if found}
    folders = tuple(f"{root}{top}/" for root in roots for top in TOP_FOLDERS)
    return {name: stamp for name, stamp in stamps.items() if not name.startswith(folders)}


def _stamp(path: Path) -> str:
    # The change time too, since copying tools can put the modification time back.
    found = path.stat()
    return f"{found.st_size}-{found.st_mtime_ns}-{found.st_ctime_ns}"
