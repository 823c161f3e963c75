"""The stage `records`."""

from typing import Any

import pandas as pd

from trialvec.io.files import Files
from trialvec.io.icd import read_titles
from trialvec.runtime.errors import UserError
from trialvec.runtime.job import Job
from trialvec.settings.records import RecordFiles
from trialvec.study.attrition import Attrition
from trialvec.study.records import CHARTS, RECORD_TABLES
from trialvec.study.summaries import RecordsSummary
from trialvec.study.tables import ATTRITION, CODES, TEXTS
from trialvec_jobs.records.assemble import assemble, codes_used
from trialvec_jobs.records.deaths import unknown_deaths
from trialvec_jobs.records.groups import deaths, describe, patient_groups
from trialvec_jobs.records.readers.known import reader_of
from trialvec_jobs.records.titles import titled_diagnoses


def inspect(files: Files, settings: RecordFiles, vocabulary: Files | None) -> dict[str, Any]:
    source = reader_of(files, settings)
    raw = source.read(files, settings)
    diagnoses = titled_diagnoses(raw, read_titles(vocabulary) if vocabulary else None)
    codes = diagnoses.groupby(["version", "code"], observed=True)["name"].count()
    return {
        "source": source.name,
        **describe(raw, patient_groups(raw)),
        "visits": int((~raw.admissions["stay"]).sum()),
        "codes": len(codes),
        "codes_with_title": int((codes > 0).sum()),
        "diagnoses_with_title": int(codes.sum()),
        "files_passed_over": [file.name for file in files.all if file.name not in raw.tables.files],
        "columns_passed_over": {name: columns for name, columns in raw.tables.passed_over.items() if columns},
        "notes": unknown_deaths(raw),
    }


def records(job: Job, settings: RecordFiles, chart_events: bool) -> None:
    files, attrition = job.files("records"), Attrition()
    source = reader_of(files, settings)
    if chart_events and not source.charts:
        raise UserError(
            f"cohort.chart_events needs chart events, which {source.name} records lack; set it to false"
        )
    charts = files.require(source.charts.table) if source.charts and chart_events else None
    titles = read_titles(job.files("vocabulary")) if job.has("vocabulary") else None
    raw = source.read(files, settings)
    if titles is None and raw.diagnosis_titles.empty:
        raise UserError(
            f"the {source.name} records have codes but no titles; set vocabulary.source to terminologies, or "
            "vocabulary.path to a folder with icd9_titles.csv or icd10_titles.csv (columns code and title)"
        )
    groups, warnings = patient_groups(raw), unknown_deaths(raw)
    counts, (tables, texts) = describe(raw, groups), assemble(raw, groups, titles, attrition)
    typed = raw.tables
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
    if source.charts and charts:
        ids = pd.Index(tables.admissions["admission"])
        job.write_batches(CHARTS, source.charts.read(charts, typed, ids, attrition))
    job.write(ATTRITION, attrition.table())
    summary = RecordsSummary(
        source=source.name,
        called=source.called or source.name,
        true_dates=source.true_dates,
        **counts,
        deaths=deaths(tables),
        notes=[*source.notes, *warnings],
        warnings=warnings,
    )
    job.write_summary(summary)
