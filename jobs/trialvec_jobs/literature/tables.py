"""Plain tables: of documents (`doc_id,nct_id,year,text`), and of links (`doc_id,nct_id`)."""

import re
from collections.abc import Iterator
from unicodedata import normalize

import pandas as pd

from trialvec.io.delimited import NO_VALUE, read_table
from trialvec.io.files import File, Files
from trialvec.runtime.errors import UserError
from trialvec_jobs.literature.document import Document

DOC_ID = ("doc_id", "pmid")
REFERENCES = "study_references"


def read_documents(file: File, linked_elsewhere: bool) -> Iterator[Document]:
    """A document has one row for each of its trials, or one row that lists them."""
    if linked_elsewhere:
        table = read_table(file, [DOC_ID, "text"], ["nct_id", "year"])
    else:
        table = read_table(file, [DOC_ID, "nct_id", "text"], ["year"])
    if (table["doc_id"] == "").any():
        raise UserError(f"{file.name} has a row with no doc_id; fill it in on every row")
    years = {cell: _year(cell, file) for cell in table["year"].unique()}
    documents: dict[str, Document] = {}
    for doc_id, trials, year, text in table[["doc_id", "nct_id", "year", "text"]].to_numpy().tolist():
        new = Document(_doc_id(doc_id, file), _trials(trials), years[year], " ".join(text.split()))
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
        (_doc_id(doc_id, file), nct_id, kind)
        for file in files
        for doc_id, trials, kind in read_table(file, [DOC_ID, "nct_id"], ["reference_type"])
        .to_numpy()
        .tolist()
        for nct_id in _trials(trials) or ("",)
    ]
    return pd.DataFrame(rows, columns=["doc_id", "nct_id", "kind"], dtype=str)


def _doc_id(cell: str, file: File) -> str:
    """A spreadsheet or a data frame may have taken PMIDs for numbers: 23349433.0, or 23,349,433."""
    if re.fullmatch(r"\d[.,]\d+[eE]\+?\d+", cell):
        raise UserError(f"{file.name} has the id {cell[:40]}, which may be rounded; save that column as text")
    found = re.fullmatch(r"(\d{5,}|\d{1,2}([,.'\s])\d{3}\2\d{3})([.,]00?)?", normalize("NFKC", cell))
    return re.sub(r"\D", "", found[1]) if found else cell


def _trials(cell: str) -> tuple[str, ...]:
    return () if cell.lower() in NO_VALUE else tuple(re.findall(r"[^\s,;|]+", cell.upper()))


def _year(cell: str, file: File) -> int | None:
    """A year, or the year of a date."""
    if found := re.search(r"(?<!\d)(1[6-9]|20)\d\d(?!\d)", re.sub(r"^([12])[,.'\s](?=\d{3}\b)", r"\1", cell)):
        return int(found[0])
    if cell.lower() in NO_VALUE:
        return None
    raise UserError(f"{file.name} has the year '{cell[:40]}'; write it with four digits, or leave it empty")
