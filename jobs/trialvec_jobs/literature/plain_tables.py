"""Plain tables: of documents (`doc_id,nct_id,year,text`), and of links (`doc_id,nct_id`)."""

import re
from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trialvec.io import cells, times
from trialvec.io.delimited import read_table
from trialvec.io.files import File, Files
from trialvec.io.headers import Column
from trialvec.runtime.errors import UserError
from trialvec_jobs.literature.document import Document

DOC_ID = ("doc_id", "pmid")
REFERENCES = "study_references"
_PMID = r"^([1-9]\d{4,}|\d{1,2}([,.' ]\d{3}){2})([.,]00?)?$"


def read_documents(file: File, linked_elsewhere: bool) -> Iterator[Document]:
    """A document has one row for each of its trials, or one row that lists them."""
    if linked_elsewhere:
        table = _read(file, ["text"], ["nct_id", "year"])
    else:
        table = _read(file, ["nct_id", "text"], ["year"])
    if (table["doc_id"] == "").any():
        raise UserError(f"{file.name} has a row with no doc_id; fill it in on every row")
    years = _years(list(table["year"].unique()), file)
    documents: dict[str, Document] = {}
    for doc_id, trials, year, text in table[["doc_id", "nct_id", "year", "text"]].to_numpy().tolist():
        new = Document(doc_id, _trials(trials), years[year], " ".join(text.split()))
        if old := documents.get(new.doc_id):
            if old.text and new.text and old.text != new.text:
                raise UserError(
                    f"{file.name} has two texts for document {doc_id[:40]}; give each its own doc_id"
                )
            new = Document(new.doc_id, old.trials + new.trials, old.year or new.year, old.text or new.text)
        documents[new.doc_id] = new
    yield from documents.values()


def link_files(documents: Files, links: Files | None) -> list[File]:
    """The table that lies among the documents, as in a download of PubMed, and the one that was named."""
    named = links and (links.find(REFERENCES) or links.table("links", "AACT's study_references"))
    return [file for file in (documents.find(REFERENCES), named) if file]


def read_links(files: list[File]) -> pd.DataFrame:
    """`doc_id`, `nct_id`, and the `kind` of reference that AACT's `study_references` gives."""
    rows = [
        (doc_id, nct_id, kind)
        for file in files
        for doc_id, trials, kind in _read(file, ["nct_id"], ["reference_type"]).to_numpy().tolist()
        for nct_id in _trials(trials) or ("",)
    ]
    return pd.DataFrame(rows, columns=["doc_id", "nct_id", "kind"], dtype=str)


def _read(file: File, columns: list[Column], optional: list[Column]) -> pd.DataFrame:
    """A spreadsheet or a data frame may have taken PMIDs for numbers: 23349433.0, or 23,349,433."""
    table = read_table(file, [DOC_ID, *columns], optional)
    written = pa.array(table["doc_id"].tolist(), pa.string())
    try:
        plain = cells.ids(written)
    except ValueError as cell:
        raise UserError(
            f"{file.name} has the id {str(cell)[:40]}, which may be rounded; save that column as text"
        ) from None
    # Other ids may be a paper's sections, such as 12.100, and keep their letter case and zeros.
    numbers = pc.match_substring_regex(cells.words(written), _PMID)
    return table.assign(doc_id=pc.if_else(numbers, plain, written).to_pandas())


def _trials(cell: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\s,;|]+", cell.upper()))


def _years(texts: list[str], file: File) -> dict[str, int | None]:
    """A year, or the year of a date. 1900-01-01 and 9999-12-31 are none."""
    years: dict[str, int | None] = {}
    for text, plain in zip(texts, cells.ungrouped(pa.array(texts, pa.string())).to_pylist(), strict=True):
        if not text or times.is_placeholder(text):
            years[text] = None
        elif found := re.search(r"(?<!\d)(1[6-9]|20)\d\d(?=(\d{4})?(?!\d))", plain):
            years[text] = int(found[0])
        else:
            raise UserError(
                f"{file.name} has the year '{text[:40]}'; write it with four digits, or leave it empty"
            )
    return years
