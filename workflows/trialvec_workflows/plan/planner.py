"""From experiments to tasks: a pure function. Tasks are added in the order that they should start in."""

from itertools import product
from typing import Any

from trialvec.runtime.errors import UserError
from trialvec.runtime.stages import STAGES
from trialvec.runtime.task import Plan, Task
from trialvec.settings.experiment import Experiment, Weighting
from trialvec.study.outcomes import OF_STAYS, PAIRED
from trialvec_workflows.plan import audits
from trialvec_workflows.plan.experiments import Study, pathless
from trialvec_workflows.plan.fits import MOST_FITS, FitPlace, add_fits, count_fits
from trialvec_workflows.plan.graph import Graph
from trialvec_workflows.plan.inputs import Inputs
from trialvec_workflows.plan.recipes import RECIPES
from trialvec_workflows.plan.resolve import Resolved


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
        self.inputs = Inputs(self.graph, experiment, resolved)
        self.recipes = {name: RECIPES[name](name, experiment, resolved) for name in experiment.embeddings}
        self.cohorts = {outcome: self._cohort(outcome) for outcome in experiment.outcomes}

    def report(self) -> str:
        experiment = self.experiment
        arms, weightings = (experiment.arms, experiment.weightings) if experiment.outcomes else ((), [])
        weighted = {each.group: self._corpus(each, "weighted", 0) for each in weightings}
        audit, audit_notes = (
            audits.add(self.inputs, self.resolved.audits[experiment.name])
            if experiment.concepts
            else ({}, {})
        )
        # Fits with no embedding are quick, and show a mistake in an estimator before any training.
        seeds, fits = range(experiment.seeds.embedding), []
        for seed in seeds if "none" in arms else ():
            fits += self._fits([], seed)
        trained = [
            self._train(embedding, arm, seed)
            for embedding, arm in product(experiment.embeddings, _longest_first(arms))
            for seed in range(self.recipes[embedding].seeds(arm, experiment.seeds.embedding))
        ]
        for models in trained:
            for seed in [models[0]["seed"]] if models[0]["task"] else seeds:
                fits += self._fits(models, seed)
        resolved = experiment.model_dump()
        for name, recipe in self.recipes.items():
            resolved[name] |= recipe.origin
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
                "parts": {
                    "trials": self.inputs.trials,
                    "literature": self.inputs.literature,
                    "weighted": weighted,
                    "records": self.inputs.records,
                    "concepts": self.inputs.documents if experiment.concepts else None,
                    "codes": self.inputs.texts if experiment.concepts and self.inputs.records else None,
                    "cohorts": self.cohorts,
                    "models": [model for models in trained for model in models],
                    "fits": fits,
                    **audit,
                },
            },
            # An earlier run's audit is named here, so that `store clean` keeps it for this run.
            after=[*self.cohorts.values(), *([audit["earlier"]["audit"]] if audit.get("earlier") else [])],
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

    def _cohort(self, outcome: str) -> str:
        experiment, named = self.experiment, set(self.experiment.outcomes)
        settings = {
            "outcome": outcome,
            "protocol": experiment.protocol,
            "attribute": experiment.attribute,
            "within": experiment.group if outcome in PAIRED else None,
            "settings": experiment.cohort,
            "joined": self._joined(outcome),
            "halved": outcome not in OF_STAYS and "next_diagnosis" in named and not named.isdisjoint(PAIRED),
        }
        inputs = {"records": self.inputs.records} | (
            {"codes": self.inputs.texts} if experiment.concepts else {}
        )
        return self.graph.add("cohort", outcome, inputs, settings, weight=30)

    def _corpus(self, weighting: Weighting, arm: str, seed: int) -> str:
        settings = {
            "arm": arm,
            "group": weighting.group,
            "reference": weighting.reference,
            # Only the measure decides which documents there are, so that policies share one neutral arm.
            "policy": {"measure": weighting.policy.measure} if arm == "neutral" else weighting.policy,
            "seed": seed if arm in ("matched", "shuffled") else 0,
        }
        return self.graph.add(
            "corpus", arm, {"enrolment": self.inputs.trials, "documents": self.inputs.documents}, settings
        )

    def _train(self, embedding: str, arm: str, seed: int) -> list[dict[str, Any]]:
        """A model for each weighting, in every arm, so that the controls have as many as `weighted`."""
        model = {"embedding": embedding, "arm": arm, "seed": seed, "corpus": None, "task": None}
        if arm == "pretrained":
            return [model]
        recipe, models = self.recipes[embedding], []
        for place, weighting in enumerate(self.experiment.weightings):
            own_seed = seed + 1000 * place  # or a control could be one model twice, which says no more
            corpus = self._corpus(weighting, arm, own_seed)
            task = self.graph.add(
                recipe.train.stage,
                f"{embedding} {arm} seed {own_seed}",
                {"documents": self.inputs.documents, "corpus": corpus} | recipe.folder,
                recipe.train.settings | {"seed": own_seed},
                after=list(self.cohorts.values()),
                weight=recipe.train.weight * (1 if arm == "neutral" else 4),
            )
            part = "" if weighting.group == self.experiment.group else weighting.group
            models.append(model | {"part": part, "corpus": corpus, "task": task})
        return models

    def _extract(self, models: list[dict[str, Any]], outcome: str) -> str:
        """Titles are the same for every outcome, so one table serves them all; joined titles are not."""
        recipe = self.recipes[models[0]["embedding"]]
        texts = self.cohorts[outcome] if self._joined(outcome) else self.inputs.texts
        trained = {f"model {model['part']}".strip(): model["task"] for model in models if model["task"]}
        inputs = {"texts": texts} | (trained or recipe.folder)
        settings = recipe.extract.settings | ({} if trained else {"pin": recipe.pin})
        label = "{embedding} {arm} seed {seed}".format_map(models[0])
        step, width = recipe.extract, recipe.width * len(models)
        return self.graph.add(step.stage, label, inputs, settings, weight=step.weight, width=width)

    def _fits(self, models: list[dict[str, Any]], seed: int) -> list[FitPlace]:
        """With the vectors of these models; with none, those of the arm `none`."""
        place = {key: models[0][key] if models else "none" for key in ("embedding", "arm")}
        fits: list[FitPlace] = []
        for outcome, cohort in self.cohorts.items():
            inputs = {"cohort": cohort}
            if models:
                inputs["vectors"] = self._extract(models, outcome)
            elif outcome in PAIRED:
                width = self.experiment.word2vec.dimensions * len(self.experiment.weightings)
                random = {"dimensions": width, "seed": seed}
                inputs["vectors"] = self.graph.add(
                    "random-vectors", "", {"texts": self.inputs.texts}, random, width=width
                )
            fit = place | {"outcome": outcome, "embedding_seed": seed}
            fits += add_fits(self.graph, self.experiment, inputs, fit, self.resolved.sources)
        return fits

    def _joined(self, outcome: str) -> bool:
        return self.experiment.pooling.kind == "joined" and outcome in OF_STAYS


def _longest_first(arms: tuple[str, ...]) -> list[str]:
    return sorted((arm for arm in arms if arm != "none"), key=lambda arm: arm == "neutral")
