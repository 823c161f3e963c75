"""What a place that the user names stands for: a path on this machine, or an address on S3."""

import os
import re
from pathlib import Path

from trialvec.runtime.errors import UserError
from trialvec.runtime.store import FolderStore, Store

# One slash will do, since tools that take an address for a path drop the second.
_ADDRESS = re.compile(r"\s*[a-z][a-z0-9+.:-]+:[/\\]", re.IGNORECASE)


def on_s3(location: str) -> bool:
    return location.startswith("s3://")


def local_path(typed: str, origin: str, allowed: str = "a path on this machine") -> Path:
    """`origin` is the option or key that gave it."""
    if _ADDRESS.match(typed):
        raise UserError(f"{origin}: '{typed}' is an address that cannot be used here; give {allowed}")
    if not typed.strip() or "\0" in typed:
        raise UserError(f"{origin}: {typed!r} is no path; give {allowed}")
    typed = re.sub(r"^~\\", "~/", typed)  # as written on Windows
    path = os.path.expanduser(typed)  # noqa: PTH111, since a `Path` takes ./~name for ~name
    if path.startswith("~") and not os.path.lexists(path):
        raise UserError(
            f"{origin}: '{typed}' begins with a home folder that is not known; give the whole path"
        )
    return Path(path)


def path_or_s3(typed: str, origin: str) -> str:
    if on_s3(typed):
        return typed
    return str(local_path(typed, origin, "a path on this machine, or s3://BUCKET/PREFIX"))


def open_store(location: str) -> Store:
    if on_s3(location):
        from trialvec.runtime.s3 import S3Store  # boto3 is slow to import

        return S3Store(location)
    return FolderStore(path_or_s3(location, "--store"))
