"""Listing a user's file or folder, local or on S3, and fetching its files as they were listed."""

import os
from pathlib import Path

from trialvec.runtime.errors import UserError
from trialvec.runtime.locations import on_s3, path_or_s3
from trialvec.runtime.task import Source

MOST_FILES = 1_000_000
SIMULATED = "SIMULATED.md"  # lies in each folder of made-up files, so that a report on them says so


def list_source(location: str) -> Source:
    location = path_or_s3(location, "the path")
    if on_s3(location):
        from trialvec.runtime.s3 import S3Store  # boto3 is slow to import

        bucket = S3Store(location)
        etag = bucket.etag("") if bucket.prefix else None
        stamps = {"": etag} if etag else bucket.etags("")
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

        bucket = S3Store(source.location)
        path = bucket.fetch(name, scratch)
        stamp = bucket.etag(name)
    else:
        path = Path(source.location, name)
        stamp = _stamp(path) if path.exists() else None
    if stamp != source.stamps[name]:
        raise UserError(f"{source.location}/{name}".rstrip("/") + " changed after planning; run again")
    return path


def hidden(name: str) -> bool:
    return any(part.startswith((".", "~$", "__MACOSX")) for part in name.split("/"))


def _local_stamps(top: Path) -> dict[str, str]:
    if top.is_file():
        return {"": _stamp(top)}
    stamps: dict[str, str] = {}
    for folder, inner, names in os.walk(top, followlinks=True):
        inner[:] = [name for name in inner if not hidden(name)]
        paths = [Path(folder, name) for name in names]
        stamps |= {path.relative_to(top).as_posix(): _stamp(path) for path in paths if path.is_file()}
        if len(stamps) > MOST_FILES:
            raise UserError(f"{top} holds over {MOST_FILES:,} files; name the folder of the data itself")
    return stamps


def _stamp(path: Path) -> str:
    # The change time too, since copying tools can put the modification time back.
    found = path.stat()
    return f"{found.st_size}-{found.st_mtime_ns}-{found.st_ctime_ns}"
