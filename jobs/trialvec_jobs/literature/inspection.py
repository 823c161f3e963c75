"""What `trialvec inspect documents` prints."""

from trialvec.io.files import Files
from trialvec.io.spreadsheet import to_csv
from trialvec.study.attrition import Attrition
from trialvec_jobs.literature import document_files, plain_tables
from trialvec_jobs.literature.linking import Linker, documents_of, links_of


def inspect(files: Files, links: Files | None, as_csv: bool) -> str:
    """As CSV, a document has a row for each of its trials, or one with no `nct_id`."""
    attrition, link_files = Attrition(), plain_tables.link_files(files, links)
    listed = plain_tables.read_links(link_files, to_pubmed=bool(document_files.pubmed_files(files)))
    linker = Linker(links_of(listed, {}, attrition) if link_files else {}, None)
    source = document_files.read(files, linker.wanted, linked_elsewhere=bool(link_files))
    found = documents_of(source.records, linker, attrition)
    rows = found.explode("nct_id")
    if as_csv:
        return to_csv(rows)
    years, linked = found["year"].dropna(), sum(map(bool, found["nct_id"]))
    lines = [
        f"{source.kind}: {len(found):,} documents ({attrition.explain('documents')})",
        f"{linked:,} are linked to {rows['nct_id'].nunique():,} trials",
        f"years: {years.min()} to {years.max()}" if len(years) else "no years",
        *source.notes,
    ]
    return "\n".join(lines) + "\n"
