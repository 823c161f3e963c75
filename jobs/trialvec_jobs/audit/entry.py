"""The `audit` stage."""

from trialvec.runtime.errors import Skip
from trialvec.runtime.job import Job
from trialvec.study.attrition import Attrition
from trialvec.study.tables import (
    ATTRITION,
    AUDIT,
    AUDITED,
    CONCEPTS,
    DOCUMENTS,
    ENROLMENT,
    KINDS,
    LINKS,
    PREVALENCE,
    SHARE_INTERVALS,
)
from trialvec_jobs.audit import gaps, trials


def audit(job: Job, group: str, smallest_count: int) -> None:
    literature, attrition = job.input("documents"), Attrition()
    names = literature.table(CONCEPTS).set_index("concept")["name"]
    documents, kinds = literature.table(DOCUMENTS), literature.table(KINDS)
    audited = trials.by_disease(
        trials.known_participants(job.input("enrolment").table(ENROLMENT), group),
        literature.table(LINKS).merge(documents[["doc_id", "year"]]),
        trials.about(trials.subjects(documents, set(names.index)), kinds),
        attrition,
    )
    if audited.empty:
        raise Skip(f"no trial is left to audit for '{group}' ({attrition.explain(trials.SUBJECT)})")
    prevalence = job.input("prevalence").table(PREVALENCE) if job.has("prevalence") else None
    table = gaps.table(audited, prevalence, kinds, smallest_count, attrition)
    job.write(AUDIT, table.assign(disease=table["concept"].map(names), group=group))
    job.write(SHARE_INTERVALS, table)
    job.write(AUDITED, audited)
    job.write(ATTRITION, attrition.table())
