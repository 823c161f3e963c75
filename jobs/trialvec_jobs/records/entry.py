"""The stage `records`."""

from typing import Any

import pandas as pd

from trialvec.io.files import Files
from trialvec.runtime.errors import UserError
from trialvec.runtime.job import Job
from trialvec.settings.records import RecordFiles
from trialvec.study.attrition import Attrition
from trialvec.study.records import CHARTS, RECORD_TABLES
from trialvec.study.tables import ATTRITION, CODES, TEXTS
from trialvec_jobs.records.assemble import assemble, codes_used
from trialvec_jobs.records.charts import read_charts
from trialvec_jobs.records.groups import deaths, describe, patient_groups
from trialvec_jobs.records.readers.known import reader_of, vocabulary_titles


def inspect(files: Files, settings: RecordFiles) -> dict[str, Any]:
    source = reader_of(files, settings)
    raw = source.read(files, settings)
    return {"source": source.name} | describe(raw, patient_groups(raw))


def records(job: Job, settings: RecordFiles, chart_events: bool) -> None:
    files, attrition = job.files("records"), Attrition()
    source = reader_of(files, settings)
    if chart_events and not source.name.startswith("mimic"):
        raise UserError("cohort.chart_events needs MIMIC's table chartevents; set it to false")
    charts = files.require("chartevents") if chart_events else None
    titles = vocabulary_titles(job.files("vocabulary")) if job.has("vocabulary") else None
    raw = source.read(files, settings)
    if titles is None and raw.diagnosis_titles.empty:
        raise UserError(
            f"the {source.name} records have codes but no titles; set vocabulary.source to terminologies, or "
            "vocabulary.path to a folder with icd9_titles.csv or icd10_titles.csv (columns code and title)"
        )
    groups = patient_groups(raw)
    counts, (tables, texts) = describe(raw, groups), assemble(raw, groups, titles, attrition)
    del raw  # as large as the tables
    if tables.admissions.empty:
        raise UserError(
            f"{files.location} has no admission to study ({attrition.main_loss('admissions')}); "
            "check that its tables are complete, and of one release"
        )
    for table in RECORD_TABLES:
        job.write(table, getattr(tables, table.name))
    job.write(TEXTS, texts.to_frame("text"))
    job.write(CODES, codes_used(tables.diagnoses))
    if charts:
        ids = pd.Index(tables.admissions["admission"])
        job.write_batches(CHARTS, read_charts(charts, settings.dates, ids, attrition))
    job.write(ATTRITION, attrition.table())
    job.write_summary(
        source=source.name, true_dates=source.true_dates, **counts, deaths=deaths(tables), notes=source.notes
    )
