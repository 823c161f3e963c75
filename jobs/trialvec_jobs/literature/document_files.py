"""Telling the kind of a source of documents from its files."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from trialvec.io.files import File, Files
from trialvec.io.registry import read_studies, study_files
from trialvec.runtime.errors import UserError
from trialvec_jobs.literature import plain_tables, pubmed, registry
from trialvec_jobs.literature.document import Deletion, Document, Wanted


class ReadDocuments(NamedTuple):
    kind: str
    records: Iterator[Document | Deletion]  # in the order in which they apply
    notes: Sequence[str] = ()  # complete once the records have been read


def read(files: Files, wanted: Wanted, *, linked_elsewhere: bool) -> ReadDocuments:
    if xml := pubmed_files(files):
        return _pubmed(xml, wanted)
    if not files.find("documents") and (found := study_files(files)):
        note = "The documents are the registry's descriptions of the trials, not abstracts of papers."
        return ReadDocuments("ClinicalTrials.gov API v2", read_studies(found, registry.document_of), (note,))
    notes: list[str] = []
    file = files.table("documents", "PubMed XML or API v2 JSON")
    return ReadDocuments("plain table", plain_tables.read_documents(file, linked_elsewhere, notes), notes)


def pubmed_files(files: Files) -> list[File]:
    return [] if files.find("documents") else [file for file in files.all if file.suffix == ".xml"]


def _pubmed(xml: list[File], wanted: Wanted) -> ReadDocuments:
    """PubMed numbers its update files on from its baseline files, so names give the order, not folders."""
    notes: list[str] = []

    def records() -> Iterator[Document | Deletion]:
        others = 0
        for file in sorted(xml, key=lambda file: file.stem):
            if pubmed.is_pubmed(file):
                yield from pubmed.read(file, wanted)
            else:
                others += 1
            file.release()  # all of PubMed would not fit on a pod's disk
        if others == len(xml):
            raise UserError(f"{xml[0].name} is not PubMed XML: it has no PubmedArticleSet; check the path")
        if others:
            notes.append(f"{others} of {len(xml)} XML files hold no PubMed records and were not read.")

    return ReadDocuments("PubMed XML", records(), notes)
