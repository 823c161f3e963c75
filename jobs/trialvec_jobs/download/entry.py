"""The `download` stage. It has no inputs, so it holds nothing of a patient's that it could send."""

import hashlib
import logging
from datetime import UTC, datetime
from pathlib import Path

from trialvec.runtime.job import Job
from trialvec.runtime.store import checkpoints_name
from trialvec.settings.sources import VOCABULARIES
from trialvec.study.downloads import FOLDER, Download, Query, any_edition
from trialvec.study.summaries import DownloadSummary
from trialvec_jobs.download import icd9, pubmed, registry, releases
from trialvec_jobs.download.parts import Parts

log = logging.getLogger(__name__)


def download(job: Job, source: Download) -> None:
    def begun() -> bool:
        """From its first part on, later runs plan this snapshot and not one of their own day."""
        return bool(source.day) and job.store.create(f"{source.snapshots}/{source.day}", job.task.id.encode())

    parts, folder = Parts(job.store, checkpoints_name(job.task.id), begun), job.out / FOLDER
    folder.mkdir()
    notes = []
    if source.registry and source.pubmed:
        lacking = _papers(source.registry, source.pubmed, parts, folder)
        notes.append(f"PubMed and the registry's references were downloaded {_when(source)}.")
        notes += lacking
    elif source.registry:
        advice = "set trials.path (and documents.path, for registry text) to files of your own"
        for number, page in enumerate(registry.pages(source.registry, parts, advice)):
            (folder / f"studies-{number:05}.json.gz").write_bytes(page.packed)
        notes.append(f"The trials with results were downloaded from the registry {_when(source)}.")
    advice = (
        f"get the data yourself, and set {'vocabulary' if source.name in VOCABULARIES else 'records'}.path"
    )
    hashes = {}
    for name, content in releases.files(source.releases, parts, advice):
        hashes[name] = hashlib.sha256(content).hexdigest()
        if any_edition(name):
            log.info("%s is the edition with the SHA-256 %s", name, hashes[name])
        if name == icd9.HIERARCHY:
            name, content = icd9.TITLES, icd9.titles(content)
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    job.write_summary(DownloadSummary(notes=notes, sha256=hashes, former_numbers=source.has_former_numbers))


def _papers(references: Query, search: Query, parts: Parts, folder: Path) -> list[str]:
    """Leaves the papers, and the registry's links to them. Returns the report's notes on those it lacks."""
    pages = registry.pages(references, parts, "set documents.path to PubMed's XML files")
    links = sorted(link for page in pages for link in registry.cited(page.studies))
    rows = (f"{nct_id},{pmid}\n" for nct_id, pmid in [("nct_id", "pmid"), *links])
    if links:
        (folder / "study_references.csv").write_text("".join(rows), encoding="utf-8")
    cited, sent, withheld = {pmid for _, pmid in links}, set[str](), set[str]()
    for number, batch in enumerate(pubmed.batches(search, cited, parts)):
        (folder / f"papers-{number:05}.xml.gz").write_bytes(batch.packed)
        sent |= batch.pmids
        withheld |= batch.withheld
    lacking = {
        "PubMed did not hold {:,} of the papers that trials cite.": cited - sent - withheld,
        "PubMed did not send {:,} of the papers that its search listed.": withheld,
    }
    return [note.format(len(pmids)) for note, pmids in lacking.items() if pmids]


def _when(source: Download) -> str:
    today = datetime.now(UTC).date()
    return f"on {today}" if today == source.day else f"between {source.day} and {today}"
