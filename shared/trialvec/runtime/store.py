"""Named bytes in a folder or on S3. The layout is in docs/architecture.md."""

import errno
import os
import re
import shutil
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from trialvec.runtime.errors import Unwritable, UserError

SCRATCH_PREFIX = "trialvec-"
MARK = ".trialvec-store/mark"  # the first thing that is written to a new store
TOP_FOLDERS = (
    *("done", "artifacts", "keys", "lineage", "checkpoints", "scratch"),
    *("runs", "started", "audits", "hashes", "pins", "snapshots"),
)
# Stores of release 0.1.0 have no mark, and are told by names that nothing else would give its files.
SIGNS = {
    "started": r"\d{8}T\d{12}_[^/]+",
    "hashes": r"[0-9a-f]{32}",
    "pins": r"[0-9a-f]{32}/\d+",
    "done": r"[a-z-]+/[0-9a-f]{32}\.json",
    "runs": r"[a-z0-9-]+/workflow",
}
IGNORE_ALL = b"*\n"  # the .gitignore of each top folder
AS_GOOD_AS_EMPTY = {"lost+found", ".DS_Store", ".gitkeep", MARK.partition("/")[0]}


def record_name(task_id: str) -> str:
    return f"done/{task_id}.json"


def checkpoints_name(task_id: str) -> str:
    return f"checkpoints/{task_id}"


class Store(ABC):
    location: str

    @abstractmethod
    def sizes(self, prefix: str) -> dict[str, int]:
        """The bytes of every file under the folder `prefix`, by its name relative to it."""

    @abstractmethod
    def read(self, name: str) -> bytes | None: ...

    @abstractmethod
    def create(self, name: str, data: bytes) -> bool:
        """Writes all of `data` or nothing, and only if the name is free. Says whether it was."""

    @abstractmethod
    def put(self, name: str, path: Path) -> None:
        """Stores a file from `scratch`, which may be gone afterwards."""

    @abstractmethod
    def fetch(self, name: str, scratch: Path) -> Path:
        """A local path to read the file at. It does not exist if the store has no such file."""

    @abstractmethod
    def delete(self, name: str) -> None:
        """Removes a file, or a folder with all that it holds."""

    @abstractmethod
    def scratch(self) -> tempfile.TemporaryDirectory[str]:
        """A private local folder."""

    @abstractmethod
    def claim(self) -> None:
        """Readies the place for a run: makes it a store, unless that would mix with a user's files."""

    def exists(self) -> bool:
        return self.read(MARK) is not None or any(
            re.fullmatch(sign, name) for top, sign in SIGNS.items() for name in self.names(top)
        )

    def names(self, prefix: str) -> Iterable[str]:
        return self.sizes(prefix).keys()

    def finished(self) -> set[str]:
        """The ids of all finished tasks, from one listing."""
        return {name.removesuffix(".json") for name in self.names("done")}


class FolderStore(Store):
    def __init__(self, location: str) -> None:
        self.root = Path(location).absolute()
        self.location = str(self.root)
        self._prepared: set[str] = set()

    def sizes(self, prefix: str) -> dict[str, int]:
        top, sizes = self.root / prefix, {}
        for folder, _, names in os.walk(top):
            for path in (Path(folder, name) for name in names if name != ".gitignore"):
                with suppress(FileNotFoundError):  # a run may be at work
                    sizes[path.relative_to(top).as_posix()] = path.lstat().st_size
        return sizes

    def read(self, name: str) -> bytes | None:
        try:
            return (self.root / name).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def create(self, name: str, data: bytes) -> bool:
        with tempfile.NamedTemporaryFile(dir=self._folder("scratch")) as draft:
            draft.write(data)
            draft.flush()
            try:
                os.link(draft.name, self._place(name))
            except FileExistsError:
                return False
            except OSError as error:
                if error.errno == errno.ENOSPC:
                    raise
                raise UserError(
                    f"cannot make a hard link in {self.root} ({error.strerror}); set --store to another disk"
                ) from None
        return True

    def put(self, name: str, path: Path) -> None:
        path.replace(self._place(name))

    def fetch(self, name: str, scratch: Path) -> Path:
        return self.root / name

    def delete(self, name: str) -> None:
        path = self.root / name
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)

    def scratch(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(
            prefix=SCRATCH_PREFIX, dir=self._folder("scratch"), ignore_cleanup_errors=True
        )

    def claim(self) -> None:
        with self._writing():
            # Listed first: what another run writes meanwhile comes after its mark.
            held = {path.name for path in self.root.iterdir()} if os.path.lexists(self.root) else set()
            held -= AS_GOOD_AS_EMPTY
            if held and not self.exists():
                raise UserError(
                    f"{self.root} holds files of yours, such as {min(held)}, and is no trialvec store; "
                    "set --store to a new or empty folder"
                )
            # Release 0.1.0 made stores amid a user's files, where a folder may have a top folder's name.
            if held.difference(TOP_FOLDERS) and self._is_own("scratch"):
                for name in sorted(held.intersection(TOP_FOLDERS)):
                    if self.names(name) and not self._is_own(name):
                        raise UserError(
                            f"{self.root / name} is yours, and the store needs that name; "
                            "move it, or set --store to a new folder"
                        )
            self._place(MARK).touch()
            self._folder("scratch")

    def _is_own(self, top: str) -> bool:
        return self.read(f"{top}/.gitignore") == IGNORE_ALL

    def _place(self, name: str) -> Path:
        path = self.root / name
        self._folder(name.partition("/")[0])
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def _folder(self, name: str) -> Path:
        """One of the store's top folders. They hold patient data, so each is private and hidden from git.

        The root is made private too, unless it is a folder that the user keeps other things in.
        """
        folder = self.root / name
        if name not in self._prepared or not folder.is_dir():
            with self._writing():
                self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
                if not any(self.root.iterdir()):
                    with suppress(PermissionError):  # a mounted volume may be another user's
                        self.root.chmod(0o700)
                folder.mkdir(mode=0o700, exist_ok=True)
                folder.chmod(0o700)
                if not self.read(f"{name}/.gitignore"):
                    (folder / ".gitignore").write_bytes(IGNORE_ALL)
            self._prepared.add(name)
        return folder

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            kind = Unwritable if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS) else UserError
            raise kind(f"cannot write the store {self.root}: {error.strerror}; set --store") from None
