"""Open data at a fixed release, checked against known hashes or else by their content."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import PurePosixPath

from trialvec.runtime.errors import UserError
from trialvec.study.downloads import DataRelease, any_edition
from trialvec_jobs.download.editions import fault_of
from trialvec_jobs.download.parts import Parts
from trialvec_jobs.download.service import MOST_BYTES, BadReply, Service

PAUSE = 0.2


def files(releases: Sequence[DataRelease], parts: Parts, advice: str) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content. Names come from trialvec's own list, never from an archive."""
    listed = [(release.url, *file) for release in releases for file in release.files.items()]
    with Service(PAUSE, advice) as service:
        for done, (url, name, sha256) in enumerate(listed, 1):
            yield name, parts.plain(sha256, partial(_fetch, service, url, name, sha256, advice))
            parts.progress("files of open data", done, len(listed))


def _fetch(service: Service, url: str, name: str, sha256: str, advice: str) -> bytes:
    zipped, wrong = url.endswith(".zip"), set()

    def checked(body: bytes) -> bytes:
        content = _member(body, name, url, advice) if zipped else body
        found = hashlib.sha256(content).hexdigest()
        if found == sha256:
            return content
        cause = f"has the SHA-256 {found}, not that of the known release"
        if expected := any_edition(name):
            if not (fault := fault_of(name, content, expected)):
                return content
            cause = f"is no edition of the known table ({fault})"
        if found in wrong:  # twice the same, so no accident on the way
            raise UserError(f"{name} from {url} {cause}; {advice}")
        wrong.add(found)
        raise BadReply(f"{name} {cause}")

    return service.ask(url if zipped else f"{url}/{name}", checked)


def _member(body: bytes, name: str, url: str, advice: str) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            for member in archive.infolist():
                if PurePosixPath(member.filename).name.lower() == name.lower():
                    if member.file_size > MOST_BYTES:
                        raise UserError(f"{name} in {url} is over {MOST_BYTES >> 20} MB; {advice}")
                    with archive.open(member) as file:
                        return file.read(MOST_BYTES)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise BadReply("no sound zip archive") from None
    raise UserError(f"{url} no longer holds {name}; {advice}")
