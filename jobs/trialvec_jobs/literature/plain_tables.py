"""Plain tables: of documents (`doc_id,nct_id,year,text`), and of links (`doc_id,nct_id`)."""

import re
from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trialvec.io import cells, times
from trialvec.io.citations import pmid, trial_ids
from trialvec.io.delimited import read_table
from trialvec.io.files import File, Files
from trialvec.io.headers import Column, header
from trialvec.io.repeats import REPEATED, repeats
from trialvec.runtime.errors import UserError
from trialvec_jobs.literature.document import Document

DOC_ID = ("doc_id", "pmid")
REFERENCES = "study_references"
_PMID = r"^([1-9]\d{4,}|\d{1,2}([,.' ]\d{3}){2})([.,]00?)?$"


def read_documents(file: File, linked_elsewhere: bool, notes: list[str]) -> Iterator[Document]:
    """A document has one row for each of its trials, or one row that lists them. Adds to `notes`."""
    columns: list[Column] = ["text"] if linked_elsewhere else ["nct_id", "text"]
    optional: list[Column] = ["nct_id", "year"] if linked_elsewhere else ["year"]
    table = _read(file, columns, optional)
    if again := repeats(table, file, [DOC_ID, *columns], optional).sum():
        notes.append(f"Rows of the table of documents that were {REPEATED} were left out: {again:,}.")
    if (table["doc_id"] == "").any():
        raise UserError(f"{file.name} has a row with no doc_id; fill it in on every row")
    years, of_pmids = _years(list(table["year"].unique()), file), _of_pmids(file)
    documents: dict[tuple[str, int], Document] = {}
    for cell, trials, year, text in table[["doc_id", "nct_id", "year", "text"]].to_numpy().tolist():
        doc_id, version = pmid(cell) if of_pmids else (cell, 1)
        new = Document(doc_id, trial_ids(trials), years[year], " ".join(text.split()), version=version)
        if old := documents.get((doc_id, version)):
            if old.text and new.text and old.text != new.text:
                raise UserError(
                    f"{file.name} has two texts for document {doc_id[:40]}; give each its own doc_id"
                )
            new = new._replace(
                trials=old.trials + new.trials, year=old.year or new.year, text=old.text or new.text
            )
        documents[doc_id, version] = new
    yield from documents.values()


def link_files(documents: Files, links: Files | None) -> list[File]:
    """The table that lies among the documents, as in a download of PubMed, and the one that was named."""
    named = links and (links.find(REFERENCES) or links.table("links", "AACT's study_references"))
    return [file for file in (documents.find(REFERENCES), named) if file]


def read_links(files: list[File], to_pubmed: bool) -> pd.DataFrame:
    """`doc_id`, `nct_id`, and the `kind` of reference that AACT's `study_references` gives."""
    rows = []
    for file in files:
        of_pmids = to_pubmed or _of_pmids(file)
        rows += [
            (pmid(doc_id)[0] if of_pmids else doc_id, nct_id, kind)
            for doc_id, trials, kind in _read(file, ["nct_id"], ["reference_type"]).to_numpy().tolist()
            for nct_id in trial_ids(trials) or ("",)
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


def _of_pmids(file: File) -> bool:
    """Under `doc_id`, 23349433.2 may as well be a paper's second section as its second version."""
    return header(file, [DOC_ID]).name_of(DOC_ID) == "pmid"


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
