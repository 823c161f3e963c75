"""PubMed, through NCBI's E-utilities."""

import gzip
import json
import os
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from functools import partial
from typing import Any, NamedTuple

from lxml import etree

from trialvec.runtime.errors import ServiceDown
from trialvec.runtime.task import digest
from trialvec.study.downloads import Query
from trialvec_jobs.download.parts import Parts
from trialvec_jobs.download.service import BadReply, Service

KEY_VARIABLE = "NCBI_API_KEY"
PAUSE, PAUSE_WITH_KEY = 1 / 3, 1 / 10
MOST_HITS = 9999  # that one search lists, however it is paged
BATCH = 200
MOST_WITHHELD = 0.01  # of the search's papers; some are withdrawn while the search still lists them
EARLIEST = date(1700, 1, 1)  # an old paper's Entrez date may be the day on which it was published
ADVICE = f"check {KEY_VARIABLE} and urls.pubmed, or set documents.path to PubMed's XML files"


class Batch(NamedTuple):
    packed: bytes  # a PubmedArticleSet, gzipped
    pmids: set[str]
    withheld: set[str]  # listed by the search, and not sent


def batches(query: Query, cited: set[str], parts: Parts) -> Iterator[Batch]:
    """Every record that the search finds, and those of `cited` that PubMed has."""
    key = os.environ.get(KEY_VARIABLE, "").strip()
    with Service(PAUSE_WITH_KEY if key else PAUSE, ADVICE, key) as service:
        found = set(json.loads(parts.plain("search", partial(_search, service, query))))
        wanted = sorted(found | cited, key=int)
        withheld, short = set[str](), list[str]()
        for start in range(0, len(wanted), BATCH):
            asked = wanted[start : start + BATCH]
            part = f"papers/{digest(asked)}"
            packed = parts.packed(part, partial(_fetch, service, query, asked))
            pmids = set(_records(gzip.decompress(packed)))
            if absent := found.intersection(asked) - pmids:
                withheld |= absent
                short.append(part)
            # Most of one batch is a small share of a large search, but a fault of the service all the same.
            if len(withheld) > MOST_WITHHELD * len(found) or len(absent) > BATCH // 2:
                for name in ("search", *short):
                    parts.discard(name)
                raise ServiceDown(
                    f"{query.url} announced {len(withheld):,} papers that it does not send, such as "
                    f"{min(withheld)}; run again, which searches anew"
                )
            parts.progress("papers", start + len(asked), len(wanted))
            yield Batch(packed, pmids, absent)


def _search(service: Service, query: Query) -> bytes:
    def hits(**dates: str) -> tuple[int, set[str]]:
        form = _form(query.parameters | dates | {"retmax": str(MOST_HITS)})
        return service.ask(f"{query.url}/esearch.fcgi", _hits, form=form)

    def between(first: date, last: date) -> set[str]:
        """Halves the days until each part can be listed whole."""
        count, pmids = hits(datetype="edat", mindate=f"{first:%Y/%m/%d}", maxdate=f"{last:%Y/%m/%d}")
        if len(pmids) < count and first < last:
            middle = first + (last - first) // 2
            pmids = between(middle + timedelta(days=1), last)
            if len(pmids) < count:
                pmids |= between(first, middle)
        return pmids

    announced, pmids = hits()
    if len(pmids) < announced:
        pmids = between(EARLIEST, datetime.now(UTC).date() + timedelta(days=1))
    if not 0 < announced <= len(pmids):
        raise ServiceDown(f"{query.url} announced {announced:,} papers and listed {len(pmids):,}; run again")
    return json.dumps(sorted(pmids)).encode()


def _fetch(service: Service, query: Query, pmids: list[str]) -> bytes:
    """PubMed passes over an id that it lacks in silence, so an id is absent only if three replies lack it."""
    records: dict[str, bytes] = {}
    for _ in range(3):
        records |= service.ask(f"{query.url}/efetch.fcgi", _records, form=_form({"id": ",".join(pmids)}))
        if records.keys() >= set(pmids):
            break
    ordered = (records[pmid] for pmid in pmids if pmid in records)
    return b"\n".join([b"<PubmedArticleSet>", *ordered, b"</PubmedArticleSet>\n"])


def _form(own: dict[str, str]) -> dict[str, str]:
    return {"db": "pubmed", "retmode": "xml", "tool": "trialvec"} | own


def _hits(body: bytes) -> tuple[int, set[str]]:
    root = _root(body, "eSearchResult")
    count, pmids = root.findtext("Count", ""), {found.text or "" for found in root.iterfind("IdList/Id")}
    if not all(map(str.isdecimal, [count, *pmids])) or len(pmids) < min(int(count), MOST_HITS):
        raise BadReply("a search's list is short of its count")
    return int(count), pmids


def _records(body: bytes) -> dict[str, bytes]:
    """By PMID. Versions of a paper all stay, for the reader to choose among."""
    records = defaultdict[str, bytes](bytes)
    for record in _root(body, "PubmedArticleSet").iterchildren("PubmedArticle", "PubmedBookArticle"):
        pmid = record.findtext("*/PMID", "").strip()
        records[pmid] += etree.tostring(record, encoding="utf-8", with_tail=False)
    return records


def _root(body: bytes, tag: str) -> Any:
    try:
        root: Any = etree.fromstring(body, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError:
        root = None
    if root is None or root.tag != tag:
        raise BadReply(f"no sound {tag}: {body.decode(errors='replace') if root is None else _text(root)}")
    if errors := root.xpath("ERROR|ErrorList/*"):
        raise BadReply(f"{errors[0].tag}: {_text(errors[0])}")
    declared = root.getroottree().docinfo.internalDTD
    if declared is not None and declared.entities():
        raise BadReply("it declares XML entities, which are never expanded")
    return root


def _text(element: Any) -> str:
    return " ".join(element.itertext()).strip()
