"""The race paper's Tables 2 to 5, from this run, with the paper's values under `published`."""

from collections.abc import Iterable, Iterator
from itertools import product

import pandas as pd

from trialvec.settings.experiment import Weighting
from trialvec.settings.policy import Policy
from trialvec.study.arms import ARMS, BASELINE, FLOOR, TREATMENT
from trialvec.study.embeddings import NO_EMBEDDING
from trialvec.study.outcomes import Outcome
from trialvec_jobs.report.disclosure import samples
from trialvec_jobs.report.disclosure.counts import in_words, rounded
from trialvec_jobs.report.findings import Run
from trialvec_jobs.report.page import paper
from trialvec_jobs.report.page.contents import Sheet
from trialvec_jobs.report.page.sentences import held_out, measure, named
from trialvec_jobs.report.statistics.metrics import METRIC

AS_IN_METRICS = ("test_rows",)  # their `n`


def beside_paper(run: Run) -> bool:
    experiment = run.experiment
    ours = (experiment.protocol, experiment.group, experiment.reference, experiment.policy)
    return ours == ("published", "black", "white", Policy())


def paper_note(run: Run) -> list[str]:
    if not beside_paper(run):
        return []
    stays, documents = run.facts.records.icu_stays, run.bins["black"]["documents"].sum()
    note = f"Rows marked “paper” are those of Liu et al. (2023), who used {paper.DATA}."
    smallest = run.experiment.smallest_count
    if run.simulated or (stays, documents) != (rounded(paper.ICU_STAYS, smallest), paper.ABSTRACTS):
        note += (
            f" This run's data are not the paper's ({in_words(stays, smallest)} ICU stays and "
            f"{documents:,} documents), so the values need not agree."
        )
    return [note]


def enrolment(run: Run, weighting: Weighting) -> Sheet:
    bins = run.bins[weighting.group]
    counts = bins[["trials", "documents"]]
    shares = (counts / counts.sum()).add_prefix("share_of_")
    table = bins.join(shares)
    if beside_paper(run):
        theirs = pd.DataFrame(paper.TABLE_2, columns=["bin", "trials", "documents"])
        table = marked(table, theirs).astype({"repeats": "Int64"})
    x = measure(weighting)
    return Sheet(
        "table2-enrolment" + (f"-{weighting.group}" if len(run.bins) > 1 else ""),
        f"Table 2. Trials and documents by {named(weighting.group)} enrolment",
        table,
        f"x is {x}. A document of several trials counts once, by their summed enrolment.",
        tuple(shares),
    )


def estimators(run: Run) -> list[Sheet]:
    """Tables 3 and 4."""
    sheets = []
    for outcome, embedding in _of_stays(run):
        row = run.experiment.outcome(outcome)
        rows = rows_of(run, outcome, embedding).query("group == 'all'")
        if rows.empty:
            continue
        order = [estimator.name for estimator in run.experiment.estimators_for(outcome)]
        table = by_arm(rows, "estimator", order, row)
        if run.experiment.protocol == "published":
            table = _as_published(run, outcome, embedding, table)
            note = "Means over seeds. p, the race paper's test of weighted against neutral, proves nothing."
        else:
            tested = (
                f"and any others are exploratory. All are tested on {held_out(run.experiment)}"
                if run.experiment.cohort.held_out
                else "tested on all five folds; any others are tested on the first, and are exploratory"
            )
            primary = run.experiment.primary[outcome].estimator
            note = f"Means over seeds. {primary} is the primary estimator, {tested}."
        number = 3 if row.kind == "regression" else 4
        caption = f"Table {number}. {row.title}, {embedding}, all patients"
        sheets.append(
            Sheet(
                f"table{number}-{outcome}-{embedding}",
                caption,
                table.reset_index(),
                note,
                exact=AS_IN_METRICS,
            )
        )
    return sheets


def groups(run: Run) -> list[Sheet]:
    """Table 5. Its estimator is named beforehand, never the one that happened to look best."""
    sheets = []
    for outcome, embedding in _of_stays(run):
        row = run.experiment.outcome(outcome)
        rows, estimator = rows_of(run, outcome, embedding), run.experiment.primary[outcome].estimator
        as_paper = beside_paper(run) and (rows["estimator"] == paper.TABLE_5_ESTIMATORS.get(outcome)).any()
        estimator = paper.TABLE_5_ESTIMATORS[outcome] if as_paper else estimator
        rows = rows[rows["estimator"] == estimator]
        if rows.empty:
            continue
        table = by_arm(rows, "group", list(run.groups["group"].unique()), row)
        if as_paper and (theirs := paper.TABLE_5.get((outcome, embedding))):
            table = _with_paper(table, theirs, _columns((BASELINE, TREATMENT), row))
        caption = f"Table 5. {row.title}, {embedding}, {estimator}, by group"
        note = samples.note(run.experiment.smallest_count, run.made_up)
        sheets.append(
            Sheet(f"table5-{outcome}-{embedding}", caption, table.reset_index(), note, exact=AS_IN_METRICS)
        )
    return sheets


def _of_stays(run: Run) -> Iterator[tuple[str, str]]:
    return product(
        (name for name in run.experiment.outcomes if run.experiment.outcome(name).of_stays),
        run.experiment.embeddings,
    )


def rows_of(run: Run, outcome: str, embedding: str) -> pd.DataFrame:
    return run.metrics[
        (run.metrics["outcome"] == outcome) & run.metrics["embedding"].isin([embedding, NO_EMBEDDING])
    ]


def _columns(arms: Iterable[str], outcome: Outcome) -> list[str]:
    return [f"{arm}_{METRIC[metric].title}" for arm, metric in product(arms, outcome.metrics)]


def by_arm(rows: pd.DataFrame, index: str, order: list[str], outcome: Outcome) -> pd.DataFrame:
    column = rows["arm"] + "_" + rows["metric"].map(lambda metric: METRIC[metric].title)
    table = rows.groupby([rows[index], column])["value"].mean().unstack().rename_axis(columns=None)
    table = table.loc[
        [name for name in order if name in table.index],
        [name for name in _columns(ARMS, outcome) if name in table],
    ]
    table.insert(0, "test_rows", rows.groupby(index)["n"].first().astype("Int64"))
    return table


def _as_published(run: Run, outcome: str, embedding: str, table: pd.DataFrame) -> pd.DataFrame:
    row = run.experiment.outcome(outcome)
    metric, pair = row.metrics[0], {"arm": TREATMENT, "against": BASELINE}
    where = {"outcome": outcome, "embedding": embedding, "metric": metric, "group": "all"}
    tests = run.comparisons.merge(pd.DataFrame([where | pair]))
    average = table.drop(columns="test_rows").mean(skipna=False).to_frame("average").T
    table = pd.concat([table, average]).rename_axis("estimator")
    table[f"p_{METRIC[metric].title}"] = tests.set_index("estimator")["p_value"]
    theirs = paper.by_estimator(outcome, embedding) if beside_paper(run) else {}
    if theirs.keys() != set(table.index):  # averages over other estimators do not compare
        theirs.pop("average", None)
    columns = [*_columns((FLOOR, BASELINE, TREATMENT), row), table.columns[-1]]
    return _with_paper(table, theirs, columns) if theirs else table


def _with_paper(table: pd.DataFrame, values: dict, columns: list[str]) -> pd.DataFrame:
    """The paper's row under each of ours."""
    theirs = pd.DataFrame.from_dict(values, orient="index", columns=columns).rename_axis(table.index.name)
    both = marked(table.reset_index(), theirs[theirs.index.isin(table.index)].reset_index())
    return both.set_index(table.index.name).loc[table.index]


def marked(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    both = pd.concat({"ours": ours, "paper": theirs}, names=["from", None])
    return both.reset_index("from").reset_index(drop=True)
