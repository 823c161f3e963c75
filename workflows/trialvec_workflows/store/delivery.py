"""Writing into a user's folder. Only files that trialvec wrote, and that are unchanged since, ever go."""

import fcntl
import json
import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from trialvec.runtime.artifact import sha256
from trialvec.runtime.errors import UserError
from trialvec.runtime.receipts import is_plain_file, listed, unchanged

UNFINISHED = ".unfinished-"


def check_writable(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryDirectory(prefix=UNFINISHED, dir=folder).cleanup()
    except OSError as error:
        cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise UserError(f"cannot write to {folder}: {cause}; set --out") from None


def check_free(folder: Path, names: Iterable[str], own: Collection[str]) -> None:
    """Refuses if anything but one of the files `own` has one of these names, or is in the way of it."""
    for name in sorted(set(names).difference(own)):
        above = [folder / parent for parent in Path(name).parents[:-1]]
        for path in (*(path for path in above if path.is_symlink() or not path.is_dir()), folder / name):
            if os.path.lexists(path):
                raise UserError(
                    f"{path} is yours, or has been changed since trialvec wrote it, and would be lost; "
                    "move it, or set --out"
                )


@contextmanager
def draft_in(folder: Path) -> Iterator[Path]:
    """A hidden folder to write in, so that files get their names only when all are whole."""
    check_writable(folder)
    with TemporaryDirectory(prefix=UNFINISHED, dir=folder) as draft:
        yield Path(draft)


def deliver(draft: Path, receipt: Path) -> None:
    """The draft's files take the place of those on the receipt: all of them, or after a refusal none."""
    folder, old = receipt.parent, unchanged(receipt)
    new = {path.relative_to(draft).as_posix(): sha256(path) for path in draft.rglob("*") if path.is_file()}
    same = {name for name in new if is_plain_file(folder, name) and sha256(folder / name) == new[name]}
    check_free(folder, new, same | old.keys())
    # In this order, an interruption leaves no file of trialvec's that the receipt does not describe.
    (draft / receipt.name).write_text(json.dumps(new, indent=2, sort_keys=True))
    _delete(folder, old.keys() - same)
    _move([receipt.name, *new.keys() - same], draft, folder)


def move_all(receipt: Path, target: Path) -> None:
    """Moves the unchanged files, with their receipt, to a new folder."""
    names = unchanged(receipt)
    target.mkdir()
    shutil.copy2(receipt, target)
    _move(names, receipt.parent, target)
    _delete(receipt.parent, [*names, receipt.name])


def remove_all(receipt: Path) -> None:
    """Removes the unchanged files and their receipt, and then their folder if it is empty."""
    folder = receipt.parent
    if not folder.is_symlink() and receipt.exists() and has_hashes(receipt):
        _delete(folder, [*unchanged(receipt), receipt.name])
        with suppress(OSError):
            folder.rmdir()


def has_hashes(receipt: Path) -> bool:
    return all(listed(receipt).values())


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Commands that share a folder take turns in it."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # some network file systems lock no folders
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)


def _move(names: Iterable[str], source: Path, target: Path) -> None:
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).replace(target / name)


def _delete(folder: Path, names: Iterable[str]) -> None:
    for name in names:
        (folder / name).unlink(missing_ok=True)
        for parent in Path(name).parents[:-1]:
            with suppress(OSError):  # it holds more
                (folder / parent).rmdir()
