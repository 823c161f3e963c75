"""What goes where on the page, and on the terminal."""

from base64 import b64encode
from collections.abc import Sequence
from typing import Any, NamedTuple

import jinja2
import pandas as pd

from trialvec.runtime.artifact import RESOLVED
from trialvec.study.arms import BASELINE, TREATMENT
from trialvec.study.summaries import ReportSummary
from trialvec_jobs.report.audit import Audit
from trialvec_jobs.report.disclosure import counts
from trialvec_jobs.report.findings import Run
from trialvec_jobs.report.page import checks, diseases, figures, levels, race_tables, sentences
from trialvec_jobs.report.page.contents import Chapter, Figure, Sheet, cell
from trialvec_jobs.report.page.methods import methods


class Headline(NamedTuple):
    subject: str
    verdict: str
    plainly: str
    numbers: list[str]
    figures: list[Figure]


def headlines(run: Run) -> list[Headline]:
    return [
        Headline(
            f"{run.experiment.outcome(verdict.outcome).title}, {verdict.embedding}",
            verdict.verdict,
            sentences.plainly(verdict),
            sentences.numbers(run, verdict),
            figures.forest(run, verdict) if run.experiment.protocol == "strict" else [],
        )
        for verdict in run.verdicts.itertuples()
    ]


def sections(run: Run, audit: list[Chapter]) -> list[Chapter]:
    contents: dict[str, Sequence[str | Sheet | Figure]] = {
        "Corpus and records": [
            *race_tables.paper_note(run),
            *(race_tables.enrolment(run, weighting) for weighting in run.experiment.weightings),
            figures.records(run),
        ],
        **dict(audit),
        "Results by estimator": [
            *race_tables.estimators(run),
            checks.skipped(run),
            checks.sweeps(run),
            checks.unconverged(run),
        ],
        "Results by disease": diseases.blocks(run),
        "Results by group": [
            *race_tables.groups(run),
            *levels.blocks(run),
            checks.gaps(run),
            checks.people(run),
            checks.deaths(run),
        ],
        "Calibration": figures.calibration(run),
        "Embeddings": [checks.training(run), diseases.routes(run), checks.coverage(run), *checks.moved(run)],
        "What was left out": [
            checks.attrition(run.attrition, smallest=run.experiment.smallest_count),
            checks.unknown_labels(run),
        ],
        "Methods": methods(run),
    }
    filled = [
        Chapter(title, [block for block in blocks if not (isinstance(block, Sheet) and block.frame.empty)])
        for title, blocks in contents.items()
    ]
    return [section for section in filled if section.blocks]


def render(run: Run | Audit, **content: Any) -> str:
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # As images, figures cannot clash in their ids and styles, or run anything.
    pages.filters["svg_url"] = lambda svg: f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
    pages.tests["numeric"] = pd.api.types.is_numeric_dtype
    pages.globals["experiment_file"] = RESOLVED
    pages.globals["rounding"] = counts.explanation(run.experiment.smallest_count)
    return pages.get_template("report.html").render(run=run, say=sentences, cell=cell, **content)


def terminal(run: Run) -> ReportSummary:
    rows, notes = [], []
    for verdict in run.verdicts.itertuples():
        found, pair = sentences.primary_comparisons(run, verdict), (TREATMENT, BASELINE)
        lead = f"{verdict.metric} {sentences.with_interval(found.loc[pair])}" if pair in found.index else ""
        rows.append([verdict.outcome, verdict.embedding, verdict.group, lead, verdict.verdict])
        notes.append(f"{verdict.outcome}, {verdict.embedding}: {verdict.reason}.")
    notes += [
        f"Skipped {skip.estimator} for {skip.outcome}: {skip.reason}."
        for skip in checks.skipped(run).frame.itertuples()
        if skip.estimator != "all"
    ]
    columns = ["outcome", "embedding", "group", "weighted - neutral (95% CI)", "verdict"]
    return ReportSummary(title=sentences.title(run), columns=columns, rows=rows, notes=notes)
