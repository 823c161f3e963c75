"""The audit on the page and on the terminal."""

from typing import Any

import pandas as pd

from trialvec.study.groups import parts_of
from trialvec.study.summaries import ReportSummary
from trialvec_jobs.report.audit import Audit, Changes, overall, ranked
from trialvec_jobs.report.page import audit_figures, checks
from trialvec_jobs.report.page.contents import Chapter, Figure, Sheet
from trialvec_jobs.report.page.sentences import ESTIMATED, named, title

ON_TERMINAL = 10
SHARES = ("participant_share", "share_low", "share_high", "patient_share", "gap", "gap_low", "gap_high")


def sections(audit: Audit) -> list[Chapter]:
    """A study's report gets the audit as one section, and an audit alone has a page of its own."""
    findings, left_out = _findings(audit), [*_matches(audit), checks.attrition(audit.attrition, "audit")]
    if audit.experiment.outcomes:
        return [Chapter("Enrolment audit", [*findings, *_methods(audit), *left_out])]
    return [
        *([Chapter("What changed", _changed(audit, audit.changes))] if audit.changes else []),
        Chapter("Enrolment by disease", findings),
        Chapter("What was left out", list(left_out)),
        Chapter("Methods", list(_methods(audit))),
    ]


def files(audit: Audit) -> dict[str, pd.DataFrame]:
    """The tables that are too long for the page."""
    every = audit.table[["concept", "disease", "year", "trials", *SHARES[:3]]]
    return {"tables/audit-shares.csv": every, "tables/audit-trials.csv": _trials(audit, audit.trials)}


def terminal(audit: Audit) -> ReportSummary:
    rows = ranked(audit.table)
    if rows["gap"].notna().any():
        columns = ["disease", "trials", "participants", "patients", "gap in points (95% CI)"]
        cells = [
            [
                row.disease,
                row.trials,
                f"{row.participant_share:.1%}",
                f"{row.patient_share:.1%}",
                _points(row),
            ]
            for row in rows.head(ON_TERMINAL).itertuples()
        ]
    else:
        columns = ["disease", "trials", "participants", "95% CI"]
        cells = [
            [
                row.disease,
                row.trials,
                f"{row.participant_share:.1%}",
                f"{row.share_low:.1%} to {row.share_high:.1%}",
            ]
            for row in rows.nlargest(ON_TERMINAL, "trials").itertuples()
        ]
    notes = [*_summary(audit), *_unmatched(audit), *([_change(audit.changes)] if audit.changes else [])]
    heading = f"{title(audit)}: the share who are {named(audit.experiment.group)}"
    return ReportSummary(title=heading, columns=columns, rows=cells, notes=notes)


def _points(row: Any) -> str:
    return f"{100 * row.gap:+.1f} ({100 * row.ci_low:+.1f} to {100 * row.ci_high:+.1f})"


def _summary(audit: Audit) -> list[str]:
    rows, trials, diseases = ranked(audit.table), audit.trials["nct_id"].nunique(), len(overall(audit.table))
    covered = f"The audit covers {trials:,} trials of {diseases:,} diseases."
    if not audit.compared:
        return [covered, "It has no shares of patients, and so no gaps: set records.path or prevalence.path."]
    if rows["gap"].isna().all():
        return [covered, "No disease has both two trials and a share of patients, so no gap is ranked."]
    under, over = (rows["ci_high"] < 0).sum(), (rows["ci_low"] > 0).sum()
    return [
        covered,
        f"Of the {len(rows):,} with a share of patients and at least {rows['trials'].min()} trials, "
        f"{named(audit.experiment.group)} patients are under-enrolled in {under:,} and over-enrolled in "
        f"{over:,}, by 95% intervals that are not corrected for the number of diseases.",
    ]


def _findings(audit: Audit) -> list[str | Sheet | Figure]:
    rows, summary = ranked(audit.table), " ".join(_summary(audit))
    if rows.empty:
        return [summary, "No disease has two trials, so there is nothing to draw. audit.csv has every row."]
    table = rows.rename(columns={"ci_low": "gap_low", "ci_high": "gap_high"})
    caption, columns, note = "Diseases by the group's share of participants", list(SHARES[:3]), ""
    if rows["gap"].notna().any():
        caption, columns = "Diseases by gap, the most under-enrolled first", list(SHARES)
        note = "The gap is the share of participants minus that of patients. "
    note += (
        "Low and high are the ends of 95% intervals. audit.csv also has the other diseases, and each year."
    )
    return [
        summary,
        audit_figures.shares(audit, rows),
        *audit_figures.years(audit, rows),
        Sheet("audit-ranked", caption, table[["disease", "trials", *columns]], note, SHARES, most_rows=30),
    ]


def _change(changes: Changes) -> str:
    if changes.diseases.empty and changes.new_trials.empty:
        return f"No disease's figures have changed since run {changes.run}."
    return (
        f"Since run {changes.run}, the last on other data: new trials, "
        f"{changes.new_trials['nct_id'].nunique():,}; trials gone, {changes.lost_trials:,}; "
        f"diseases whose figures changed, {len(changes.diseases):,}."
    )


def _changed(audit: Audit, changes: Changes) -> list[str | Sheet | Figure]:
    percent = ("participant_share_before", "participant_share", "gap_before", "gap")
    trials = _trials(audit, changes.new_trials).sort_values("participants", ascending=False, kind="stable")
    hidden = audit.records and audit.experiment.smallest_count > 1
    note = "To protect patients, the gap before is left out where their share has changed." if hidden else ""
    sheets = [
        Sheet(
            "audit-changes", "Diseases whose figures changed", changes.diseases, note, percent, most_rows=20
        ),
        Sheet("audit-new-trials", "New trials, the largest first", trials, "", ("share",), most_rows=10),
    ]
    return [_change(changes), *(sheet for sheet in sheets if not sheet.frame.empty)]


def _trials(audit: Audit, trials: pd.DataFrame) -> pd.DataFrame:
    return trials[["nct_id"]].assign(
        disease=trials["concept"].map(overall(audit.table).set_index("concept")["disease"]),
        year=trials["year"].astype("Int16").astype("str"),
        participants=trials["participants"],
        share=trials["members"] / trials["participants"],
    )


def _unmatched(audit: Audit) -> list[str]:
    if audit.matches is None or not (count := audit.matches["name"].isna().sum()):
        return []
    return [
        f"{count:,} of the prevalence table's rows match no disease; tables/audit-matches.csv lists them."
    ]


def _matches(audit: Audit) -> list[str | Sheet]:
    if audit.matches is None:
        return []
    rows = audit.matches.sort_values("name", key=pd.Series.notna, kind="stable").fillna(
        {"name": "no disease"}
    )
    caption = "The prevalence table's rows, those that match no disease first"
    return [
        *_unmatched(audit),
        Sheet("audit-matches", caption, rows.rename(columns={"name": "taken_for"}), most_rows=25),
    ]


def _methods(audit: Audit) -> list[str]:
    group, undated = audit.experiment.group, audit.trials.loc[audit.trials["year"].isna(), "nct_id"].nunique()
    trials = [
        "A trial counted once for each disease that one of its documents names first or most often, "
        "in the year of its earliest document.",
        f"Trials with no year ({undated:,}) counted only overall." if undated else "",
        "A disease's share pools its trials' participants. A disease includes its kinds, where the "
        "vocabulary gives them, so the rows overlap.",
        f"The number of {named(group)} participants was {ESTIMATED}." if len(parts_of(group)) > 1 else "",
        "Intervals take trials as the independent units (Korn and Graubard's, with a jackknife), "
        "so one trial gives none.",
    ]
    patients = []
    if audit.records:
        patients.append(
            f"The shares of patients are those of the records ({audit.records.source}), among patients "
            "whose group is known. A gap may say as much of who comes to these hospitals as of the trials."
        )
    elif audit.compared:
        patients.append("The shares of patients are those of the prevalence table.")
    if audit.compared and (few := audit.experiment.smallest_count - 1):
        patients.append(
            f"Where counts are known, a disease has no share of patients if 1 to {few} of them are in the "
            "group, or outside it, or if a broader disease has only so many more."
        )
    if audit.compared:
        patients.append("Every year is compared with the one share of patients.")
    return [" ".join(filter(None, sentences)) for sentences in (trials, patients) if sentences]
