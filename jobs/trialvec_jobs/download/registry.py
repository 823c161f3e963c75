"""ClinicalTrials.gov's API, version 2."""

import gzip
import json
from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import Any, NamedTuple

from trialvec.runtime.errors import ServiceDown
from trialvec.study.downloads import Query
from trialvec_jobs.download.parts import Parts
from trialvec_jobs.download.service import BadReply, Refused, Service

# The registry states no limit. Two downloads at once stay under the 50 a minute that its clients advise.
PAUSE = 2.5
PAGE_SIZE = 1000


class Page(NamedTuple):
    packed: bytes  # as it was sent, gzipped
    studies: dict[str, Any]  # by NCT number


def pages(query: Query, parts: Parts, advice: str) -> Iterator[Page]:
    """Ends with an error unless they hold as many trials as the first one announced."""

    def start_anew(cause: str) -> ServiceDown:
        parts.discard("registry")
        return ServiceDown(f"{query.url} {cause}; run again to start this download anew, or {advice}")

    seen, tokens, announced = set[str](), set[str](), 0
    paging = {"countTotal": "true"}
    with Service(PAUSE, advice) as service:
        for number in count():
            parameters = query.parameters | paging | {"pageSize": str(PAGE_SIZE)}
            ask = partial(service.ask, f"{query.url}/studies", partial(_sound, first=not number), parameters)
            try:
                packed = parts.packed(f"registry/{number}", ask)
            except Refused:
                if number:
                    raise start_anew(f"refuses page {number + 1}, whose token may have expired") from None
                raise
            page = json.loads(gzip.decompress(packed))
            studies = _by_number(page)
            seen.update(studies)
            announced = announced or page["totalCount"]
            if studies:
                parts.progress("trials", len(seen), announced)
                yield Page(packed, studies)
            if not (token := page.get("nextPageToken")):
                break
            if token in tokens:
                raise start_anew("gives the same page again and again")
            tokens.add(token)
            paging = {"pageToken": token}
    if len(seen) < announced:
        raise start_anew(f"announced {announced:,} trials and sent {len(seen):,}")


def cited(studies: dict[str, Any]) -> set[tuple[str, str]]:
    """Each trial's number with the PMIDs of its own papers. Background citations are about other work."""
    return {
        (nct_id, str(int(pmid)))
        for nct_id, study in studies.items()
        for reference in study["protocolSection"].get("referencesModule", {}).get("references", ())
        if reference.get("type") in ("RESULT", "DERIVED")
        and (pmid := str(reference.get("pmid", "")).strip()).isdecimal()
    }


def _by_number(page: dict[str, Any]) -> dict[str, Any]:
    return {study["protocolSection"]["identificationModule"]["nctId"]: study for study in page["studies"]}


def _sound(body: bytes, first: bool) -> bytes:
    try:
        page = json.loads(body)
        _by_number(page)
        if first and not page["totalCount"] > 0:
            raise BadReply("it announces no trial")
    except (ValueError, KeyError, TypeError, RecursionError):
        raise BadReply(f"no page of studies: {body.decode(errors='replace')}") from None
    return body
