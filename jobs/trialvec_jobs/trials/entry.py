"""The `trials` stage."""

from datetime import date

from trialvec.runtime.errors import UserError
from trialvec.runtime.job import Job
from trialvec.study.summaries import DownloadSummary, TrialsSummary
from trialvec.study.tables import ATTRITION, ENROLMENT, FORMER_NUMBERS, UNKNOWN_LABELS
from trialvec_jobs.trials import trial_files
from trialvec_jobs.trials.enrolment import enrolment
from trialvec_jobs.trials.labels import Labels


def trials(job: Job, until: date | None, labels: dict[str, str]) -> None:
    files, rules = job.files("trials"), Labels(labels)
    source = trial_files.read(files, rules)
    found = enrolment(source.trials, rules, filtered=True, until=until)
    if found.table.empty:
        raise UserError(
            f"no trial in {files.location} has enrolment counts ({found.attrition.explain('trials')}); "
            "check trials.path and trials.until"
        )
    job.write(ENROLMENT, found.table)
    job.write(FORMER_NUMBERS, found.former_numbers)
    job.write(UNKNOWN_LABELS, found.unknown_labels)
    job.write(ATTRITION, found.attrition.table())
    notes = [*(downloaded := job.download_notes("trials")), *source.notes]
    if downloaded and not job.input("trials").summary(DownloadSummary).former_numbers:
        notes.append(
            "That snapshot lacks former NCT numbers, so no paper was linked by one; --refresh gets them."
        )
    job.write_summary(TrialsSummary(source=source.kind, trials=found.table["nct_id"].nunique(), notes=notes))
