"""Which code a job is: its source, read as files and never imported, and its libraries' versions."""

import hashlib
from collections.abc import Callable
from functools import cache
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version
from pydantic import BaseModel

from trialvec.runtime.errors import MissingExtra

SHARED = Path(__file__).parents[1]
# In a checkout the packages lie in `shared/` and `jobs/`; once installed they lie side by side.
JOBS = SHARED.parents[1] / "jobs" if SHARED.parent.name == "shared" else SHARED.parent
WITH_TORCH = ("bert", "sequence")  # the jobs that the extra `local` leaves out


class Code(BaseModel, frozen=True):
    source: str
    libraries: dict[str, str | None]  # None for a library that is not installed

    def check_installed(self, job: str) -> None:
        if missing := [library for library, version in self.libraries.items() if version is None]:
            raise MissingExtra(f"local,{job}" if job in WITH_TORCH else "local", ", ".join(missing))


def installed_version(library: str) -> str | None:
    try:
        return Version(metadata.version(library)).public
    except metadata.PackageNotFoundError:
        return None


def code_of(job: str, version_of: Callable[[str], str | None] = installed_version) -> Code:
    libraries = [
        needed.name for needed in _requirements() if needed.marker and needed.marker.evaluate({"extra": job})
    ]
    return Code(
        source=_digest(SHARED) + _digest(JOBS / "trialvec_jobs" / job),
        libraries={name: version_of(name) for name in sorted(libraries)},
    )


@cache
def _requirements() -> list[Requirement]:
    return [Requirement(line) for line in metadata.requires("trialvec") or ()]


def files_in(package: Path) -> list[Path]:
    return [
        path
        for path in sorted(package.rglob("*"))
        if path.is_file()
        and "__pycache__" not in path.relative_to(package).parts
        and not path.name.startswith(".")
    ]


def _digest(package: Path) -> str:
    digest = hashlib.sha256()
    for path in files_in(package):
        name = path.relative_to(package).as_posix()
        digest.update(name.encode() + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:16]
