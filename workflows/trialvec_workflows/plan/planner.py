"""From experiments to tasks: a pure function. Tasks are added in the order that they should start in."""

from itertools import product

from trialvec.runtime.errors import UserError
from trialvec.runtime.stages import STAGES
from trialvec.runtime.task import Plan, Task
from trialvec.settings.experiment import Experiment, Weighting
from trialvec.study.arms import ARMS, TREATMENT
from trialvec.study.embeddings import FOR_CONCEPTS, NO_EMBEDDING
from trialvec.study.manifest import PlannedFit, PlannedModel, RunManifest
from trialvec_workflows.plan import audits
from trialvec_workflows.plan.experiments import Study, pathless
from trialvec_workflows.plan.fits import MOST_FITS, Cell, add_fits, count_fits
from trialvec_workflows.plan.graph import Graph
from trialvec_workflows.plan.inputs import InputTasks
from trialvec_workflows.plan.resolve import Resolved
from trialvec_workflows.plan.starting_models import starting_model


def plan(study: Study, resolved: Resolved) -> Plan:
    if sum(map(count_fits, study.experiments.values())) > MOST_FITS:
        raise UserError(f"{study.name} asks for over {MOST_FITS:,} fits; use smaller grids or fewer seeds")
    tasks: dict[str, Task] = {}
    reports = {}
    for folder, experiment in study.experiments.items():
        planner = Planner(experiment, resolved)
        reports[folder] = planner.report()
        tasks |= planner.graph.tasks
    used = {STAGES[task.stage].job for task in tasks.values()}
    code = {job: found for job, found in resolved.code.items() if job in used}
    return Plan(name=study.name, code=code, tasks=tasks, reports=reports)


class Planner:
    def __init__(self, experiment: Experiment, resolved: Resolved) -> None:
        self.experiment = experiment
        self.resolved = resolved
        self.graph = Graph(resolved.code)
        self.inputs = InputTasks(self.graph, experiment, resolved)
        self.recipes = {name: experiment.recipe(name) for name in experiment.embeddings}
        self.starts = {
            name: starting_model(settings, resolved) for name, settings in experiment.pretrained.items()
        }
        self.cohorts = {outcome: self._cohort(outcome) for outcome in experiment.outcomes}

    def report(self) -> str:
        experiment = self.experiment
        manifest, audit_notes = self._manifest()
        resolved = experiment.model_dump()
        for name, start in self.starts.items():
            resolved[name] |= start.exactly
        jobs = {"report", *(STAGES[task.stage].job for task in self.graph.tasks.values())}
        return self.graph.add(
            "report",
            experiment.name,
            {task: task for task in self.graph.tasks},
            {
                "experiment": pathless(resolved),
                "code": {job: self.resolved.code[job] for job in jobs},
                "simulated": [
                    role for role in ("trials", "documents", "records") if self.inputs.simulated(role)
                ],
                "manifest": manifest,
            },
            # An earlier run's audit is named here, so that `store clean` keeps it for this run.
            after=[*self.cohorts.values(), *([manifest.earlier.audit] if manifest.earlier else [])],
            weight=60,
            notes={
                **audit_notes,
                "experiment": resolved,
                "data": {
                    role: found.model_dump(exclude={"stamps"}) for role, found in self.inputs.sources.items()
                }
                | {
                    role: found.model_dump(exclude_defaults=True)
                    for role, found in self.inputs.downloads.items()
                },
            },
        )

    def _manifest(self) -> tuple[RunManifest, dict[str, str]]:
        """Adds every task but the report. With the audit's notes for the provenance."""
        experiment, inputs = self.experiment, self.inputs
        arms, weightings = (experiment.arms, experiment.weightings) if experiment.outcomes else ((), [])
        weighted = {each.group: self._corpus(each, TREATMENT, 0) for each in weightings}
        audit = (
            audits.add(inputs, self.resolved.audits[experiment.name]) if experiment.concepts else audits.NONE
        )
        # Fits with no embedding are quick, and show a mistake in an estimator before any training.
        seeds, fits = range(experiment.seeds.embedding), []
        for arm, seed in product((arm for arm in arms if ARMS[arm].vectors == "absent"), seeds):
            fits += self._fits(NO_EMBEDDING, arm, seed, [])
        longest_first = sorted(arms, key=lambda arm: not ARMS[arm].follows_policy)
        trained = [
            models
            for embedding, arm in product(experiment.embeddings, longest_first)
            for models in self._models(embedding, arm)
        ]
        for models in trained:
            first = models[0]
            for seed in [first.seed] if first.task else seeds:
                fits += self._fits(first.embedding, first.arm, seed, models)
        manifest = RunManifest(
            trials=inputs.trials,
            literature=inputs.literature,
            weighted=weighted,
            records=inputs.records,
            concepts=inputs.documents if experiment.concepts else None,
            codes=inputs.texts if experiment.concepts and inputs.records else None,
            cohorts=self.cohorts,
            models=[model for models in trained for model in models],
            fits=fits,
            audit=audit.task,
            prevalence=audit.prevalence,
            earlier=audit.earlier,
        )
        return manifest, audit.notes

    def _cohort(self, outcome: str) -> str:
        experiment, row = self.experiment, self.experiment.outcome(outcome)
        studied = {experiment.outcome(name).examples for name in experiment.outcomes}
        settings = {
            "outcome": outcome,
            "protocol": experiment.protocol,
            "attribute": experiment.attribute,
            "within": experiment.group if row.paired else None,
            "settings": experiment.cohort,
            "joined": self._joined(outcome),
            "halved": not row.of_stays and {"pairs", "histories"} <= studied,
        }
        inputs = {"records": self.inputs.records} | (
            {"codes": self.inputs.texts} if experiment.concepts else {}
        )
        return self.graph.add("cohort", outcome, inputs, settings, weight=30)

    def _corpus(self, weighting: Weighting, arm: str, seed: int) -> str:
        row = ARMS[arm]
        settings = {
            "rule": row.rule,
            "reads_text": row.reads_text,
            "with_bins": row.rule == ARMS[TREATMENT].rule,
            "group": weighting.group,
            "reference": weighting.reference,
            # Only the measure decides which documents there are.
            "policy": weighting.policy if row.follows_policy else {"measure": weighting.policy.measure},
            "seed": seed if row.seeded else 0,
        }
        return self.graph.add(
            "corpus", arm, {"enrolment": self.inputs.trials, "documents": self.inputs.documents}, settings
        )

    def _models(self, embedding: str, arm: str) -> list[list[PlannedModel]]:
        """For each seed, the models whose vectors go side by side."""
        if ARMS[arm].vectors == "trained":
            return [self._train(embedding, arm, seed) for seed in range(self.experiment.seeds.embedding)]
        if ARMS[arm].vectors == "untouched" and embedding in self.starts:
            return [[PlannedModel(embedding=embedding, arm=arm, seed=0)]]
        return []

    def _train(self, embedding: str, arm: str, seed: int) -> list[PlannedModel]:
        """A model for each weighting, in every arm, so that the controls have as many as the treatment."""
        work, start, models = self.recipes[embedding].train, self.starts.get(embedding), []
        folder, pin = (start.folder, {"pin": start.pin}) if start else ({}, {})
        for place, weighting in enumerate(self.experiment.weightings):
            own_seed = seed + 1000 * place  # or a control could be one model twice, which says no more
            corpus = self._corpus(weighting, arm, own_seed)
            task = self.graph.add(
                work.stage,
                f"{embedding} {arm} seed {own_seed}",
                {"documents": self.inputs.documents, "corpus": corpus, **folder},
                work.settings | pin | {"seed": own_seed},
                after=list(self.cohorts.values()),
                weight=work.weight * (4 if ARMS[arm].follows_policy else 1),
            )
            part = "" if weighting.group == self.experiment.group else weighting.group
            models.append(
                PlannedModel(embedding=embedding, arm=arm, seed=seed, part=part, corpus=corpus, task=task)
            )
        return models

    def _extract(self, models: list[PlannedModel], outcome: str) -> str:
        """Titles are the same for every outcome, so one table serves them all; joined titles are not."""
        first = models[0]
        recipe, label = self.recipes[first.embedding], f"{first.embedding} {first.arm} seed {first.seed}"
        work, width = recipe.extract, recipe.width * len(models)
        texts = {"texts": self.cohorts[outcome] if self._joined(outcome) else self.inputs.texts}
        if trained := {f"model {model.part}".strip(): model.task for model in models if model.task}:
            return self.graph.add(
                work.stage, label, texts | trained, work.settings, weight=work.weight, width=width
            )
        pin, folder = self.starts[first.embedding]
        return self.graph.add(
            work.stage, label, texts | folder, work.settings | {"pin": pin}, weight=work.weight, width=width
        )

    def _fits(self, embedding: str, arm: str, seed: int, models: list[PlannedModel]) -> list[PlannedFit]:
        fits: list[PlannedFit] = []
        for outcome, cohort in self.cohorts.items():
            inputs = {"cohort": cohort}
            if models:
                inputs["vectors"] = self._extract(models, outcome)
            elif self.experiment.outcome(outcome).paired:  # which has no feature but its vectors
                inputs["vectors"] = self._random(FOR_CONCEPTS, seed)
            cell = Cell(outcome, embedding, arm, seed)
            fits += add_fits(self.graph, self.experiment, inputs, cell, self.resolved.sources)
        return fits

    def _random(self, embedding: str, seed: int) -> str:
        """Random vectors as wide as this embedding's."""
        width = self.experiment.recipe(embedding).width * len(self.experiment.weightings)
        settings = {"dimensions": width, "seed": seed}
        return self.graph.add("random-vectors", "", {"texts": self.inputs.texts}, settings, width=width)

    def _joined(self, outcome: str) -> bool:
        return self.experiment.pooling.kind == "joined" and self.experiment.outcome(outcome).of_stays
