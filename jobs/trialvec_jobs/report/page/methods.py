"""The methods section, filled in from the run."""

from trialvec.settings.experiment import Experiment
from trialvec.study.arms import ARMS
from trialvec.study.groups import attribute_of, parts_of
from trialvec.study.outcomes import FOLDS, Outcome
from trialvec.study.summaries import CohortSummary
from trialvec_jobs.report.disclosure.counts import explanation, in_words
from trialvec_jobs.report.findings import Run
from trialvec_jobs.report.page.sentences import arms, held_out, listed, measure, named
from trialvec_jobs.report.statistics.metrics import METRIC

TRAINERS = {"fast": "CBOW by trialvec's implementation of gensim's method", "gensim": "CBOW by gensim"}
POOLINGS = {
    "per_code": "the {combine} of its codes' vectors",
    "recent": "the {combine} of its codes' vectors, weighted by recency",
    "joined": "the vector of its titles joined into one text",
}


def methods(run: Run) -> list[str]:
    outcomes = list(run.facts.cohorts)
    analysis = _strict if run.experiment.protocol == "strict" else _published
    paragraphs = [_corpus(run), _records(run, outcomes), analysis(run.experiment, outcomes)]
    return [" ".join(sentences) for sentences in paragraphs]


def _corpus(run: Run) -> list[str]:
    experiment, trials, documents = run.experiment, run.facts.trials, run.facts.literature
    until = f", with a cut-off of {experiment.trials.until}" if experiment.trials.until else ""
    sentences = [
        f"We read the enrolment of {trials.trials:,} trials ({trials.source}{until}).",
        *trials.notes,
        *documents.notes,
        *(
            f"{'Another' if place else 'The'} corpus had {run.bins[each.group]['documents'].sum():,} "
            f"documents ({documents.source}) whose trials reported "
            f"{listed(parts_of(attribute_of(each.group)))}. "
            f"The policy set each document's repeats by {measure(each)} (Table 2)."
            for place, each in enumerate(experiment.weightings)
        ),
        f"The arms were {arms(run)}.",
    ]
    if concepts := run.facts.concepts:
        sentences.append(
            f"{'MetaMap' if concepts.metamap else 'The longest match'} found {concepts.concepts:,} "
            f"diseases of the vocabulary ({concepts.vocabulary}) in {concepts.mentioning:,} of "
            f"{concepts.documents:,} documents, and each mention was replaced by its id."
        )
    if not run.models.empty:
        embeddings = listed([_embedding(experiment, name) for name in experiment.embeddings])
        trained = listed([arm for arm in experiment.arms if arm in set(run.models["arm"])])
        sentences.append(f"For {trained}, we trained {embeddings} with {_seeds(experiment.seeds.embedding)}.")
        if len(run.bins) > 1:
            sentences.append("Each arm had a model for each corpus, whose vectors were set side by side.")
    return sentences


def _records(run: Run, outcomes: list[str]) -> list[str]:
    records, pooling, smallest = run.facts.records, run.experiment.pooling, run.experiment.smallest_count
    sentences = [
        f"The records were {records.called} ({in_words(records.patients, smallest)} patients).",
        *records.notes,
    ]
    for outcome in outcomes:
        sentences += _examples(run.experiment.outcome(outcome), run.facts.cohorts[outcome], smallest)
    if _of_stays(run.experiment, outcomes):
        pooled = POOLINGS[pooling.kind].format(combine=pooling.combine)
        sentences.append(f"Each text field of a stay became {pooled}.")
    return [*sentences, explanation(smallest)]


def _examples(outcome: Outcome, cohort: CohortSummary, smallest: int) -> list[str]:
    features, fields = (listed(names).replace("_", " ") for names in (cohort.features, cohort.fields))
    count = in_words(cohort.examples, 1 if outcome.paired else smallest)
    what, given = {
        "stays": ("all of adults", f"{features}, and the text of {fields}"),
        "pairs": ("each pair of diseases in both orders", "the two diseases' vectors, side by side"),
        "histories": ("each a patient and a disease", "the patient's earlier diseases, in order"),
    }[outcome.examples]
    return [
        f"{outcome.title} had {count} examples, {what}.",
        *cohort.notes,
        f"Its features were {given}.",
    ]


def _strict(experiment: Experiment, outcomes: list[str]) -> list[str]:
    primaries = "; ".join(
        f"{primary.estimator} and {METRIC[primary.metric].title} for {outcome}, with a margin of "
        f"{primary.margin:g}"
        for outcome, primary in experiment.primary.items()
        if outcome in outcomes
    )
    dealt = [arm for arm in experiment.arms if ARMS[arm].dealt]
    deals = f", and against {listed(dealt)} also the spread between deals" if dealt else ""
    intervals = (
        "Their 95% intervals cover test patients, as clusters, and embedding seeds (the Obuchowski-Rockette "
        f"method){deals}. A claim on several comparisons took their largest p-value, with Holm's correction "
        "over outcomes and embeddings."
    )
    sentences = [
        f"The target group ({named(experiment.group)}) and the primary analyses were set in the experiment: "
        f"{primaries}."
    ]
    if of_patients := _of_patients(experiment, outcomes):
        tested = _tested(experiment, of_patients, f"cross-fitted over {FOLDS} folds of patients")
        sentences.append(
            f"For {listed(of_patients)}, no feature was known later than the time of prediction. These were "
            f"{tested}, with an eighth of the training patients kept back for validation."
        )
    if of_patients != outcomes:
        sentences.append(
            "For comorbidity, an eighth of the training pairs were kept back for validation, and diseases "
            "took the place of patients in the intervals."
        )
    return [
        *sentences,
        _refits(experiment),
        "Differences were paired on the same test rows.",
        intervals if experiment.seeds.embedding > 1 else "With one embedding seed, they have no intervals.",
        "All other results are exploratory.",
    ]


def _published(experiment: Experiment, outcomes: list[str]) -> list[str]:
    classes = experiment.oversamples and any(
        experiment.outcome(outcome).kind == "classification" for outcome in _of_stays(experiment, outcomes)
    )
    oversampled = ", and for readmission the rarer class oversampled in training" if classes else ""
    tries = "embedding" if experiment.seeds.embedding > 1 else "estimator"
    of_patients = _of_patients(experiment, outcomes)
    tested = f", with {listed(of_patients)} {_tested(experiment, of_patients, 'tested on one 85:15 split')}"
    return [
        f"We followed the published protocol{tested if of_patients else ''}{oversampled}.",
        _refits(experiment),
        f"Arms were compared by a two-sided Mann-Whitney U test over the {tries} seeds.",
    ]


def _of_patients(experiment: Experiment, outcomes: list[str]) -> list[str]:
    return [outcome for outcome in outcomes if not experiment.outcome(outcome).paired]


def _of_stays(experiment: Experiment, outcomes: list[str]) -> list[str]:
    return [outcome for outcome in outcomes if experiment.outcome(outcome).of_stays]


def _tested(experiment: Experiment, outcomes: list[str], usual: str) -> str:
    """A split by date or site is one of stays."""
    stays = _of_stays(experiment, outcomes)
    if not (experiment.cohort.held_out and stays):
        return usual
    once = f"tested once, on {held_out(experiment)}"
    return once if stays == outcomes else f"{once}, for {listed(stays)}, and otherwise {usual}"


def _refits(experiment: Experiment) -> str:
    return f"Each estimator was fitted with {_seeds(experiment.seeds.estimator)} per embedding."


def _embedding(experiment: Experiment, name: str) -> str:
    settings = getattr(experiment, name).model_dump(exclude_none=True)
    trainer = [TRAINERS[settings.pop("trainer")]] if "trainer" in settings else []
    return f"{name} ({', '.join([*(f'{key} {value}' for key, value in settings.items()), *trainer])})"


def _seeds(count: int) -> str:
    return "one seed" if count == 1 else f"{count} seeds"
