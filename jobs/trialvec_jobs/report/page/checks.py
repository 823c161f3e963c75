"""The tables that let a reader check a run: who is in it, what was left out, and what training did."""

import pandas as pd

from trialvec.study.arms import BASELINE, TREATMENT
from trialvec.study.estimators import NETWORKS
from trialvec.study.groups import ATTRIBUTE_OF, parts_of
from trialvec_jobs.report.disclosure import counts, samples
from trialvec_jobs.report.findings import Run
from trialvec_jobs.report.neighbours import NEIGHBOURS
from trialvec_jobs.report.page.contents import Sheet
from trialvec_jobs.report.page.sentences import named


def people(run: Run) -> Sheet:
    table, note = run.groups, samples.note(run.experiment.smallest_count, run.made_up)
    if "events" in table:
        table = table.assign(with_event=list(map(counts.share, table["events"], table["examples"])))
    if "died" in table:
        note += " “Died” means during the stay or within 30 days of its end, as far as the records tell."
    table = table.filter(
        ["outcome", "group", "patients", "examples", "mean_days", "SD_days", "with_event", "died"]
    )
    return Sheet("groups", "Examples and outcomes by group", table, note, ("with_event", "died"))


def deaths(run: Run) -> Sheet:
    table = pd.DataFrame(run.facts.records.deaths, columns=["group", "patients", "admissions", "deaths"])
    table = table[table["group"].map(ATTRIBUTE_OF).isin(parts_of(run.experiment.attribute))]
    table = table[table["patients"] > 0]
    if run.groups.empty:  # no outcome is of stays
        table = table.head(0)
    note = "The dead cannot be readmitted, so a group with more deaths may show fewer readmissions."
    table = table.assign(share=list(map(counts.share, table["deaths"], table["admissions"])))
    return Sheet("deaths", "Deaths in hospital by group, over all admissions", table, note, ("share",))


def gaps(run: Run) -> Sheet:
    group, reference = named(run.experiment.group), named(run.experiment.reference)
    caption = f"The gap between {group} and {reference} patients"
    note = (
        f"The gap is the primary metric in {group} patients minus that in {reference} patients. The change "
        "is weighted's gap minus that arm's. Low and high are the ends of 95% intervals. Exploratory."
    )
    return Sheet("gaps", caption, run.gaps, note)


def skipped(run: Run) -> Sheet:
    """One row for all the arms that one reason cost."""
    rows = run.skipped.astype("str").fillna({"estimator": "all", "arm": "all"})
    table = rows.groupby(["outcome", "estimator", "reason"], sort=False)["arm"].agg(
        lambda arms: ", ".join(arms.unique())
    )
    return Sheet("skipped", "Skipped", table.reset_index(name="arms"))


def unconverged(run: Run) -> Sheet:
    fits = run.fits[~run.fits["estimator"].isin(NETWORKS)]  # which run for a fixed number of epochs
    fits = fits.drop_duplicates("task").groupby(["outcome", "estimator"])["converged"]
    table = pd.DataFrame({"fits": fits.size(), "not_converged": fits.size() - fits.sum()})
    note = "These stopped at their limit of iterations. Their predictions count all the same."
    return Sheet(
        "unconverged", "Fits that did not converge", table[table["not_converged"] > 0].reset_index(), note
    )


def sweeps(run: Run) -> Sheet:
    keys = ["outcome", "estimator", "embedding", "arm", "candidate"]
    table = run.fits[run.fits["candidate"] != "{}"].groupby(keys).size().reset_index(name="times_chosen")
    note = "Chosen for each seed and fold by the outcome's primary metric, on validation patients."
    return Sheet(
        "sweeps", "Settings that the sweeps chose", table.rename(columns={"candidate": "settings"}), note
    )


def training(run: Run) -> Sheet:
    sizes = ["documents", "tokens", "words"]
    wanted = [name for name in (*sizes, "held_out_loss_before", "held_out_loss") if name in run.models]
    keys = ["embedding", "arm", "part"] if len(run.bins) > 1 else ["embedding", "arm"]
    table = run.models.groupby(keys, sort=False)[wanted].mean().reset_index() if wanted else run.models
    for name in set(sizes) & set(wanted):
        table[name] = table[name].round().astype("Int64")
    note = "Means over seeds. Tokens are those of one pass over the arm's corpus, repeats included."
    return Sheet("training", "The corpus of each arm", table, note)


def coverage(run: Run) -> Sheet:
    firsts = run.fits.drop_duplicates(["outcome", "embedding", "arm"])
    table = pd.DataFrame(
        {"outcome": fit.outcome, "embedding": fit.embedding, "arm": fit.arm} | field
        for fit in firsts.itertuples()
        for field in fit.coverage
        if fit.arm in (BASELINE, TREATMENT)
    )
    note = (
        "For the first seed. Texts are distinct code titles and drug names; items are their uses in examples."
    )
    if run.experiment.pooling.kind == "joined":  # a text is then one stay's list, and so counts stays
        table = table.rename(columns={"texts": "lists", "texts_without_vector": "lists_without_vector"})
        note = "For the first seed. Lists are the distinct lists of a field's titles; items are their uses."
    return Sheet("coverage", "Vocabulary coverage", table, note)


def moved(run: Run) -> list[Sheet]:
    note = (
        f"The share of a word's {NEIGHBOURS} nearest neighbours that two models have in common. Exploratory: "
        "among thousands of words some move by chance, and any uneven repeats move some."
    )
    shares = ("shared_between_seeds", "shared_between_arms")
    return [
        Sheet(
            f"moved-{name}",
            f"Terms whose neighbours moved most between arms, {name}",
            table,
            note,
            shares,
        )
        for name, table in run.moved.items()
    ]


def attrition(rows: pd.DataFrame, of: str = "", smallest: int = 1) -> Sheet:
    """`smallest` is what its counts from the records have been rounded to."""
    table, note = (
        rows[(rows["rule"] == "read") | (rows["removed"] > 0)],
        "Rules that removed nothing are not listed.",
    )
    if smallest > 1:
        note += (
            f" Counts from the records are rounded to multiples of {smallest}, and a rule that removed under "
            f"{smallest} of those is not listed either. Each subject is added up from its last row, so its "
            "first may differ from another's. “trialvec count” gives the exact numbers."
        )
    name, caption = f"{of}-attrition" if of else "attrition", f"From raw rows to the {of or 'examples'}"
    return Sheet(name, caption, table, note, most_rows=300, exact=("removed", "left"))


def unknown_labels(run: Run) -> Sheet:
    table = run.unknown_labels[run.unknown_labels["attribute"].isin(parts_of(run.experiment.attribute))]
    note = "The people under these labels count for no group. To place a label, add it to trials.labels."
    table = table.sort_values("trials", ascending=False, kind="stable")
    return Sheet("unknown-labels", "Trial labels that were not understood", table, note, most_rows=25)
