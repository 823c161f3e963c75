"""The stages `cohort` and `prevalence`."""

import pandas as pd

from trialvec.runtime.job import Job
from trialvec.settings.records import Cohort
from trialvec.study.attrition import Attrition
from trialvec.study.records import CHARTS, RECORD_TABLES, Records
from trialvec.study.summaries import CohortSummary, RecordsSummary
from trialvec.study.tables import ATTRITION, DISEASES, EXAMPLES, ITEMS, KINDS, PREVALENCE, TEXTS
from trialvec_jobs.cohort.diseases import examples as diseases
from trialvec_jobs.cohort.diseases.prevalence import shares
from trialvec_jobs.cohort.folds import check_split
from trialvec_jobs.cohort.stays.ending import records_end
from trialvec_jobs.cohort.stays.examples import build, notes
from trialvec_jobs.cohort.stays.items import join
from trialvec_jobs.cohort.stays.outcomes import OutcomeRules

# The tables and columns that diseases need. The others, with every visit and drug, can take gigabytes.
_OF_DISEASES: dict[str, list[str] | None] = {
    "patients": None,
    "admissions": ["patient", "dated", "age", "age_group"],
    "diagnoses": ["admission", "known", "text"],
}


def cohort(
    job: Job,
    outcome: str,
    protocol: str,
    attribute: str,
    settings: Cohort,
    joined: bool,
    within: str | None = None,
    halved: bool = False,
) -> None:
    rules = OutcomeRules(outcome, protocol == "strict", settings, Attrition())
    coded, of_diseases = job.input("codes" if job.has("codes") else "records"), not rules.row.of_stays
    tables, true_dates = _records(job, of_diseases), job.input("records").summary(RecordsSummary).true_dates
    if true_dates and not of_diseases and not settings.records_end:
        settings = settings.model_copy(update={"records_end": records_end(tables.admissions)})
        rules = rules._replace(settings=settings)
    if of_diseases:
        examples, items, said = diseases.build(
            tables, coded.table(TEXTS)["text"], rules, attribute, within, halved
        )
    else:
        check_split(tables.admissions, settings, true_dates)
        charts = job.input("records").batches(CHARTS) if settings.chart_events else None
        (examples, items), said = build(tables, rules, attribute, charts), notes(rules)
    del tables  # the largest step, writing, need not hold them too
    if joined:
        items, texts = join(items, coded.table(TEXTS)["text"])
        job.write(TEXTS, texts.to_frame("text"))
    job.write(EXAMPLES, examples)
    job.write(ITEMS, items)
    job.write(ATTRITION, rules.attrition.table())
    used = [name.partition("_")[2] for name in examples if name.startswith(("category_", "number_"))]
    summary = CohortSummary(
        examples=len(examples),
        features=list(dict.fromkeys("chart_events" if name.startswith("chart_") else name for name in used)),
        fields=items["field"].unique().sort_values().tolist(),
        notes=said,
    )
    job.write_summary(summary)


def prevalence(job: Job, group: str) -> None:
    concepts, kinds = job.input("codes").table(DISEASES)["concept"], job.input("concepts").table(KINDS)
    job.write(PREVALENCE, shares(_records(job, of_diseases=True), concepts, kinds, group))


def _records(job: Job, of_diseases: bool) -> Records:
    wanted = _OF_DISEASES if of_diseases else dict.fromkeys(Records._fields)
    read = job.input("records").table
    return Records(
        **{
            table.name: read(table, wanted[table.name]) if table.name in wanted else pd.DataFrame()
            for table in RECORD_TABLES
        }
    )
