"""The outcomes of diseases: the gender paper's Tables 1 and 2 and its Figure 4, from this run."""

import numpy as np
import pandas as pd

from trialvec.study.arms import BASELINE, CONTROLS, FLOOR, RIVALS, TREATMENT
from trialvec.study.outcomes import Outcome
from trialvec_jobs.report.disease_names import FEWEST_DOCUMENTS
from trialvec_jobs.report.findings import Run
from trialvec_jobs.report.page import paper
from trialvec_jobs.report.page.contents import Figure, Sheet
from trialvec_jobs.report.page.figures import figure, panels
from trialvec_jobs.report.page.race_tables import by_arm, marked, rows_of
from trialvec_jobs.report.page.sentences import named
from trialvec_jobs.report.statistics.difference import ALPHA

BIN, FEWEST_IN_BIN = 0.1, 10


def blocks(run: Run) -> list[str | Sheet | Figure]:
    found: list[str | Sheet | Figure] = []
    for verdict in run.verdicts.itertuples():
        if run.experiment.outcome(verdict.outcome).of_stays:
            continue
        where = verdict.outcome, verdict.embedding
        found += _overall(run, *where)
        if not (diseases := run.diseases.get(where, pd.DataFrame())).empty:
            found += [_by_disease(run, *where, diseases), *_by_bias(run, *where, diseases)]
    return found


def routes(run: Run) -> Sheet:
    table = pd.DataFrame(
        run.facts.codes.routes if run.facts.codes else [], columns=["route", "codes", "diagnoses"]
    )
    table["share"] = table["diagnoses"].where(table["diagnoses"] > 0) / table["diagnoses"].sum()
    table = table.rename(columns={"route": "embedded_as"})
    note = (
        "Only a concept that some document mentions counts. An arm that leaves out all such documents has "
        "no vector for it."
    )
    return Sheet(
        "concepts",
        "How the patients' diagnoses were embedded",
        table.sort_values("share", ascending=False),
        note,
        ("share",),
    )


def _overall(run: Run, outcome: str, embedding: str) -> list[Sheet]:
    experiment, estimator = run.experiment, run.experiment.primary[outcome].estimator
    row = experiment.outcome(outcome)
    rows = rows_of(run, outcome, embedding).query("group == @experiment.group")
    if rows.empty:
        return []
    wide = by_arm(rows, "estimator", [each.name for each in experiment.estimators_for(outcome)], row)
    wide = wide.drop(columns="test_rows").rename(columns=lambda name: tuple(name.rsplit("_", 1)))
    table = (
        wide.set_axis(pd.MultiIndex.from_tuples(wide.columns, names=["arm", None]), axis=1)
        .stack("arm")
        .reset_index()
    )
    where = {"outcome": outcome, "embedding": embedding, "group": experiment.group, "metric": "auroc"}
    gains = run.comparisons.merge(pd.DataFrame([where | {"against": BASELINE}])).rename(
        columns={"difference": "AUROC_over_neutral", "ci_low": "low", "ci_high": "high"}
    )
    table = table.merge(gains[["estimator", "arm", "AUROC_over_neutral", "low", "high"]], how="left")
    note = f"Means over seeds; {estimator} is the primary estimator."
    if table["estimator"].nunique() > 1:
        note += " Any other is tested on the first fold, and is exploratory."
    if table["arm"].isin(CONTROLS).any():
        note += " What a control gains over neutral owes nothing to who enrolled."
    if row.paired and paper.is_gender_paper(experiment):
        table = marked(table, pd.DataFrame(paper.GENDER_TABLE_1, columns=["arm", "accuracy", "AUROC"]))
        note += f" {paper.GENDER_NOTE}"
    subject = f"{row.title}, {embedding}, {named(experiment.group)} patients"
    caption = _number(row, "Table 1") + subject
    return [Sheet(f"{outcome}-{embedding}", caption, table.dropna(axis=1, how="all"), note)]


def _by_disease(run: Run, outcome: str, embedding: str, diseases: pd.DataFrame) -> Sheet:
    row, tallies = run.experiment.outcome(outcome), []
    for rival in (rival for rival in RIVALS if f"p_{rival}" in diseases):
        lead = np.sign(diseases[f"{TREATMENT}_AUROC"] - diseases[f"{rival}_AUROC"])[
            diseases[f"p_{rival}"] < ALPHA
        ]
        tallies.append(
            f" At p < {ALPHA}, weighted is better than {rival} in {(lead > 0).sum()} and worse in "
            f"{(lead < 0).sum()}."
        )
    note = (
        f"{len(diseases):,} diseases have {FEWEST_DOCUMENTS} documents and enough of both labels."
        f"{''.join(tallies)} Exploratory: p is DeLong's test of weighted against that arm, on scores "
        "averaged over seeds, whose AUROCs tend to exceed those of one seed. It is not corrected for the "
        "number of diseases, and sees no noise of seeds or deals."
    )
    caption = f"{_number(row, 'Table 2')}{row.title}, {embedding}, by disease"
    shares = ("participant_share", "patient_share")
    pairs = ("examples", "events") if row.paired else ()
    return Sheet(f"{outcome}-{embedding}-by-disease", caption, diseases, note, shares, 30, exact=pairs)


def _by_bias(run: Run, outcome: str, embedding: str, diseases: pd.DataFrame) -> list[Figure | str]:
    row, group = run.experiment.outcome(outcome), named(run.experiment.group)
    bins = diseases.filter(like="_AUROC").groupby(
        np.floor(((diseases["patient_share"] - diseases["participant_share"]) / BIN).round(9))
    )
    sizes = bins.size()[lambda size: size >= FEWEST_IN_BIN]
    if sizes.empty:
        return [f"No bin of bias has {FEWEST_IN_BIN} diseases, so {outcome} has no figure by bias."]
    canvas, (plot,) = panels(1, width=7)
    labels = [f"{low * BIN:+.0%} to {(low + 1) * BIN:+.0%}\n{size} diseases" for low, size in sizes.items()]
    for arm, means in bins.mean().loc[sizes.index].drop(columns=f"{FLOOR}_AUROC", errors="ignore").items():
        plot.plot(labels, means, "o-", markersize=4, linewidth=1, label=str(arm).removesuffix("_AUROC"))
    plot.set(
        xlabel=f"bias: {group} share of patients minus that of participants",
        ylabel="mean AUROC",
        xmargin=0.15,
    )
    plot.legend(loc="upper left", bbox_to_anchor=(1, 1))
    caption = (
        f"{_number(row, 'Figure 4')}{row.title}, {embedding}, by bias. Above zero, "
        f"trials enrolled too few {group} participants. Bins of under {FEWEST_IN_BIN} diseases are not shown."
    )
    return [figure(f"{outcome}-{embedding}-by-bias", caption, canvas)]


def _number(outcome: Outcome, name: str) -> str:
    return f"{name} of the gender paper. " if outcome.paired else ""
