"""The `report` stage. What it writes is what a run leaves in `--out`."""

import json
from concurrent.futures import ThreadPoolExecutor

from trialvec.io.spreadsheet import to_csv
from trialvec.runtime.artifact import PROVENANCE
from trialvec.runtime.code import Code
from trialvec.runtime.errors import UserError
from trialvec.runtime.job import Job
from trialvec.settings.experiment import Experiment
from trialvec.study.manifest import RunManifest
from trialvec_jobs.report.audit import Audit, read_audit, rows_of
from trialvec_jobs.report.disclosure.counts import in_table
from trialvec_jobs.report.findings import Run, read
from trialvec_jobs.report.page import audit as audit_page
from trialvec_jobs.report.page import layout
from trialvec_jobs.report.page.contents import Chapter, Figure, Sheet
from trialvec_jobs.report.provenance import provenance


def report(
    job: Job, experiment: Experiment, code: dict[str, Code], manifest: RunManifest, simulated: list[str]
) -> None:
    with ThreadPoolExecutor(16) as pool:
        artifacts = list(pool.map(job.artifact, job.task.inputs.values()))
    made_from = provenance(experiment.seeds, code, artifacts, simulated)
    version, audit, headlines = made_from["versions"]["trialvec"], None, []
    tables, sections, smallest = {}, list[Chapter](), experiment.smallest_count
    if manifest.audit:
        tables["audit.csv"] = rows_of(job.artifact, manifest).drop(columns="concept")
        if not (reason := job.artifact(manifest.audit).record.skipped):
            audit = read_audit(job.artifact, experiment, manifest, simulated)
            tables, sections = tables | audit_page.files(audit), audit_page.sections(audit)
        elif experiment.outcomes:
            sections = [Chapter("Enrolment audit", [f"Skipped: {reason}."])]
        else:
            raise UserError(f"{reason}; check group, trials.path and vocabulary.path")
    if audit and not experiment.outcomes:
        subject: Run | Audit = audit
        job.write_summary(audit_page.terminal(audit))
    else:
        subject = run = read(job.artifact, experiment, manifest, simulated)
        made_from["estimator_classes"] = {
            name: sorted(set(ran)) for name, ran in run.fits.groupby("estimator")["ran"]
        }
        headlines, sections = layout.headlines(run), layout.sections(run, sections)
        job.write_summary(layout.terminal(run))
        tables |= {
            "metrics.csv": run.metrics,
            "comparisons.csv": run.comparisons,
            "verdicts.csv": run.verdicts[["outcome", "embedding", "group", "verdict"]],
            "tables/reasons.csv": run.verdicts,
            "tables/calibration.csv": run.calibration,
        }
    sections = [section.rounded(smallest) for section in sections]
    page = layout.render(subject, headlines=headlines, sections=sections, version=version)
    files = {"report.html": page, PROVENANCE: json.dumps(made_from)}
    for name, table in tables.items():  # `n` counts only rows that may have scores
        files[name] = to_csv(in_table(table, smallest, exact=["n"] if name == "metrics.csv" else []))
    _write(job, files, headlines, sections)


def _write(
    job: Job, files: dict[str, str], headlines: list[layout.Headline], sections: list[Chapter]
) -> None:
    for block in [
        *(figure for headline in headlines for figure in headline.figures),
        *(block for section in sections for block in section.blocks),
    ]:
        if isinstance(block, Sheet):
            files[f"tables/{block.name}.csv"] = to_csv(block.frame)
        elif isinstance(block, Figure):
            files[f"figures/{block.name}.svg"] = block.svg
    for name, text in files.items():
        (job.out / name).parent.mkdir(exist_ok=True)
        (job.out / name).write_text(text, encoding="utf-8")
