"""PubMed XML, one record at a time: E-utilities replies, baseline files and update files."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from lxml import etree

from trialvec.io.citations import nct_numbers
from trialvec.io.files import File
from trialvec.runtime.errors import UserError
from trialvec_jobs.literature.document import Deletion, Document, Wanted, joined

_RECORDS = ("PubmedArticle", "PubmedBookArticle", "DeleteCitation", "DeleteDocument")
_ROOTS = ("PubmedArticleSet", "PubmedBookArticleSet", *_RECORDS)
# No entity is expanded and no DTD is fetched. The parser keeps its own limits on depth and size.
_SAFE: dict[str, Any] = {"resolve_entities": False, "load_dtd": False, "no_network": True, "huge_tree": False}
CHUNK = 1 << 20
_START, _END = b"<PubmedArticle>", b"</PubmedArticle>"
_PMID = re.compile(rb"\s*<MedlineCitation[^>]*>\s*(<PMID[^>]*>(\d+)</PMID>)")

_ACCESSIONS = etree.XPath(
    "*/Article/DataBankList/DataBank/AccessionNumberList/AccessionNumber/text()", smart_strings=False
)
_TITLES = [
    etree.XPath(f"string({path})", smart_strings=False)
    for path in ("*/Article/ArticleTitle|*/ArticleTitle", "*/Article/VernacularTitle", "*/Book/BookTitle")
]
_ABSTRACT = etree.XPath("*/Article/Abstract/AbstractText|*/Abstract/AbstractText")
_DATE = etree.XPath("string(*/Article/Journal/JournalIssue/PubDate|*/Book/PubDate)", smart_strings=False)
_RETRACTED = etree.XPath(
    "boolean(*/CommentsCorrectionsList/*[@RefType='RetractionIn' or @RefType='RetractionOf']"
    "|*/Article/PublicationTypeList/PublicationType[.='Retracted Publication'])"
)


def is_pubmed(file: File) -> bool:
    with _opened(file) as stream:
        _, root = next(etree.iterparse(stream, events=("start",), **_SAFE))
    declared = root.getroottree().docinfo.internalDTD
    if declared is not None and declared.entities():
        raise UserError(
            f"{file.name} declares XML entities, which are never expanded; use PubMed's own files"
        )
    return root.tag in _ROOTS


def read(file: File, wanted: Wanted) -> Iterator[Document | Deletion]:
    """A document that is not wanted comes with no text."""
    parser: Any = etree.XMLPullParser(tag=_RECORDS, **_SAFE)
    with _opened(file) as stream:
        while chunk := stream.read(CHUNK):
            *closed, rest = chunk.split(_END)
            parser.feed(_END.join([*(_thinned(piece, wanted) for piece in closed), rest]))
            for _, record in parser.read_events():
                if record.tag.startswith("Delete"):
                    yield from (
                        Deletion((pmid.text or "").strip(), _version(pmid)) for pmid in record.iter("PMID")
                    )
                else:
                    yield _document(record, wanted, file)
                record.clear()
                while record.getprevious() is not None and record.getparent() is not None:
                    del record.getparent()[0]
        parser.close()


def _thinned(piece: bytes, wanted: Wanted) -> bytes:
    """Parsing is nearly all the work, so an article that can have no trial is cut down to its PMID first."""
    before, start, article = piece.rpartition(_START)
    pmid = _PMID.match(article)
    if not start or not pmid or b"<DataBank" in article or wanted(pmid[2].decode(), ()):
        return piece
    return before + start + pmid[1] + b"\n" * article.count(b"\n")  # errors keep their line numbers


def _document(record: Any, wanted: Wanted, file: File) -> Document:
    first: Any = next(record.iter("PMID"), None)
    pmid = (first.text or "").strip() if first is not None else ""
    if not pmid:
        raise UserError(f"{file.name} has a record with no PMID at line {record.sourceline}; get it again")
    numbers: Any = _ACCESSIONS(record)
    trials = nct_numbers(" ".join(numbers))
    version = _version(first) or 1
    if not wanted(pmid, trials):
        return Document(pmid, trials, version=version)
    title = next((found for path in _TITLES if (found := str(path(record)).strip())), "")
    parts: Any = _ABSTRACT(record)
    year = re.search(r"(1[6-9]|20)\d\d", str(_DATE(record)))
    text = joined(title, *("".join(part.itertext()) for part in parts))
    return Document(pmid, trials, int(year[0]) if year else None, text, bool(_RETRACTED(record)), version)


def _version(pmid: Any) -> int | None:
    version = pmid.get("Version", "").strip()
    return int(version) if version.isdecimal() else None


@contextmanager
def _opened(file: File) -> Iterator[IO[bytes]]:
    try:
        with file.stream() as stream:
            yield stream
    except etree.XMLSyntaxError as error:
        raise UserError(
            f"{file.name} is not sound XML ({error.msg[:120]}); if it is cut short, get it again"
        ) from None
