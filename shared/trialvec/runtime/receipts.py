"""A receipt lists the files that trialvec wrote into a user's folder, and so tells them from the user's."""

import os
from pathlib import Path, PurePosixPath

from pydantic import TypeAdapter, ValidationError

from trialvec.runtime.artifact import sha256
from trialvec.runtime.errors import UserError

OF_REPORT, OF_EXPORT = ".trialvec-files.json", ".trialvec-export.json"
WRITING_SECONDS = 2  # within which release 0.1.0 wrote a report's receipt and all its files

_CONTENT = TypeAdapter[dict[str, str] | list[str]](dict[str, str] | list[str])


def listed(receipt: Path) -> dict[str, str | None]:
    """Each file's name and SHA-256. Release 0.1.0 gave names alone."""
    try:
        found = _CONTENT.validate_json(receipt.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (ValidationError, IsADirectoryError):
        found = None
    if found is None or not all(map(_is_inside, found)):
        raise UserError(
            f"{receipt} is damaged, so trialvec cannot tell its own files there from yours; "
            "remove it and the files that you do not need, or set --out"
        )
    return dict(found) if isinstance(found, dict) else dict.fromkeys(found)


def unchanged(receipt: Path) -> dict[str, str | None]:
    """Those that are still as they were written. With no hash to go by, the time of the last edit decides."""

    def is_unchanged(name: str, written: str | None) -> bool:
        path = receipt.parent / name
        if not is_plain_file(receipt.parent, name):
            return False
        if written is None:
            return abs(path.stat().st_mtime - receipt.stat().st_mtime) <= WRITING_SECONDS
        return sha256(path) == written

    return {name: written for name, written in listed(receipt).items() if is_unchanged(name, written)}


def is_plain_file(folder: Path, name: str) -> bool:
    """Not where a link leads to it: trialvec makes none."""
    path = Path(os.path.realpath(folder), name)
    return path.is_file() and path == path.resolve()


def _is_inside(name: str) -> bool:
    path = PurePosixPath(name)
    return bool(path.parts) and not path.is_absolute() and ".." not in path.parts
