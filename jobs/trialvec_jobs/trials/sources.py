"""Telling the kind of source from its files."""

from collections.abc import Iterator
from typing import NamedTuple

from trialvec.io.files import Files
from trialvec.io.registry import study_files
from trialvec_jobs.trials import aact, api, table
from trialvec_jobs.trials.labels import Labels
from trialvec_jobs.trials.trial import Trial


class ReadTrials(NamedTuple):
    kind: str
    trials: Iterator[Trial]
    notes: tuple[str, ...] = ()


def read(files: Files, labels: Labels) -> ReadTrials:
    if files.find("baseline_measurements") or (len(files.all) > 1 and files.find("studies")):
        return ReadTrials("AACT", aact.read(files, labels))
    if not files.find("enrolment") and (found := study_files(files)):
        return ReadTrials("ClinicalTrials.gov API v2", api.read(found, labels))
    note = "A plain table has no study type, status or date, so trials were not filtered by them."
    return ReadTrials(
        "plain table", table.read(files.table("enrolment", "AACT's tables or API v2 JSON"), labels), (note,)
    )
