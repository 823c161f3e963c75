"""Folders as users have them, and as release 0.1.0 left them."""

import tarfile
from pathlib import Path

FIRST_STORE = Path(__file__).parents[1] / "stores" / "0.1.0.tar.xz"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def contents(folder):
    """The text of each file that is not hidden."""
    files = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def state(folder):
    """All that a command could change there."""
    return {path: (path.lstat().st_mode, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


def first_store(folder):
    with tarfile.open(FIRST_STORE) as packed:
        packed.extractall(folder, filter="data")
    return folder / "store"
