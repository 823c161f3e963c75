"""The `literature` stage."""

from trialvec.runtime.errors import UserError
from trialvec.runtime.job import Job
from trialvec.study.attrition import Attrition
from trialvec.study.summaries import LiteratureSummary
from trialvec.study.tables import ATTRITION, DOCUMENTS, ENROLMENT, FORMER_NUMBERS, LINKS
from trialvec.study.text import tokenise
from trialvec_jobs.literature import document_files, plain_tables
from trialvec_jobs.literature.linking import Linker, count_unused, documents_of, links_of


def literature(job: Job) -> None:
    files, attrition = job.files("documents"), Attrition()
    link_files = plain_tables.link_files(files, job.files("links") if job.has("links") else None)
    trials = job.input("enrolment")
    renumbered = dict(trials.table(FORMER_NUMBERS).itertuples(index=False))
    listed = plain_tables.read_links(link_files, to_pubmed=bool(document_files.pubmed_files(files)))
    links = links_of(listed, renumbered, attrition) if link_files else {}
    linker = Linker(links, set(trials.table(ENROLMENT, ["nct_id"])["nct_id"].tolist()), renumbered)
    source = document_files.read(files, linker.wanted, linked_elsewhere=bool(link_files))
    found = documents_of(source.records, linker, attrition)
    found["tokens"] = [len(tokenise(text)) for text in found["text"].tolist()]
    found = attrition.drop("documents", "no text", found, found["tokens"] == 0)
    if found.empty:
        raise UserError(
            f"no document in {files.location} is linked to a trial with enrolment "
            f"({attrition.explain('documents')}); check trials.path, or give a table as documents.links"
        )
    job.write(DOCUMENTS, found)
    job.write(LINKS, found[["doc_id", "nct_id"]].explode("nct_id"))
    if link_files:
        count_unused(linker, set(found["doc_id"].tolist()), attrition)
    job.write(ATTRITION, attrition.table())
    notes = [*job.download_notes("documents"), *source.notes]
    job.write_summary(LiteratureSummary(source=source.kind, documents=len(found), notes=notes))
