"""trialvec's side: `trialvec run`, and what its store then says."""

from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from benchmarks.study.inputs import TRIALVEC
from benchmarks.study.watch import Watched
from trialvec.runtime.artifact import Artifact
from trialvec.runtime.locations import open_store
from trialvec.runtime.store import record_name
from trialvec.settings.embeddings import Pooling
from trialvec.study.manifest import RunManifest
from trialvec.study.tables import DOCUMENTS, EXAMPLES, PREDICTIONS, REPEATS
from trialvec_jobs.fit.fold import Fold
from trialvec_workflows.local import runner
from trialvec_workflows.store import runs

# `strict` cross-fits the primary estimators, which the paper does not. So they are the cheapest here.
STUDY = {
    "extends": "race-fasttext",
    "arms": ["none", "neutral", "weighted"],
    "outcomes": ["icu_los", "icu_readmission"],
    "primary": {outcome: {"estimator": "ElasticNet"} for outcome in ("los", "icu_los")}
    | {outcome: {"estimator": "RidgeClassifier"} for outcome in ("readmission", "icu_readmission")},
}
STAGES = {
    "corpus": ("trials", "literature", "corpus"),
    "cohort": ("records", "cohort"),
    **{stage: (stage,) for stage in ("wordvec-train", "wordvec-extract", "fit", "report")},
}


class Product:
    def __init__(self, work, keys, seeds=1):
        self.work, self._store = work, open_store(str(work / "store"))
        self._keys = STUDY | {"seeds": {"embedding": 1, "estimator": seeds}} | keys

    def run(self, **changes):
        path = self.work / "experiment.yaml"
        path.write_text(yaml.safe_dump(self._keys | changes))
        watched = Watched(TRIALVEC, "run", path, "--store", self._store.location, "--out", self.work / "out")
        self.plan = runs.find(self._store, None).plan
        self.manifest = RunManifest.of(self.plan.tasks[self.plan.reports[""]])
        return watched

    def run_grid(self):
        """After a run that made the vectors: from the start of the command to the end of the last fit."""
        for task in self._tasks("fit") + self._tasks("report"):
            self._record(task).unlink()
        self._store.delete("keys")  # or the fits would be reused
        watched = self.run()
        (end,) = (at for line, at in watched.said.items() if line.startswith("fit: "))
        return watched.cost([(watched.start, end)])

    def stages(self, watched):
        """Stages overlap, so each counts the least time in which all the cores could run its tasks."""
        costs = {}
        for name, stages in STAGES.items():
            spans, seconds = [], 0
            for tasks in map(self._tasks, stages):
                each = [self.artifact(task.id).record.seconds for task in tasks]
                ends = [self._record(task).stat().st_mtime for task in tasks]
                spans += [(end - taken, end) for end, taken in zip(ends, each, strict=True)]
                seconds += max(*each, sum(each) / runner.cores())
            costs[name] = watched.cost(spans, seconds)
        return costs | {"study": watched.cost()}

    def fits(self):
        """Those of the first fold, with the test rows' predictions."""
        fits = [fit.model_dump() | self._result(fit.task) for fit in self.manifest.fits if fit.fold == 0]
        return pd.DataFrame(fits).rename(columns={"estimator_seed": "seed"})

    def export(self):
        """The repeats and matrices, so that every side trains on the same words and fits the same numbers."""
        arms = {}
        for model in self.manifest.models:
            texts = self.artifact(self.manifest.literature).table(DOCUMENTS)
            arms[model.arm] = self.artifact(model.corpus).table(REPEATS).merge(texts, on="doc_id")
        pd.concat(arms, names=["arm"]).reset_index("arm").to_parquet(self.work / "arms.parquet")
        fits = self.fits()
        fits[["outcome", "arm", "estimator", "seed"]].to_parquet(self.work / "fits.parquet")
        for (outcome, arm), task in fits.groupby(["outcome", "arm"])["task"].first().items():
            np.savez(self.work / f"{outcome}-{arm}.npz", **self._matrices(self.plan.tasks[task]))

    def artifact(self, task_id):
        return Artifact(self._store, task_id, self.work)

    def _matrices(self, task):
        cohort = self.artifact(task.inputs["cohort"])
        vectors = self.artifact(task.inputs["vectors"]) if "vectors" in task.inputs else None
        settings = {key: task.settings[key] for key in ("kind", "fold", "validate", "oversample")}
        fold = Fold(cohort, vectors, Pooling(), **settings)
        test = fold.held_out.query("test")
        return {
            "train": fold.training_matrix(),
            "train_labels": fold.train_labels,
            "test": fold.matrix(test["example"].to_numpy()),
            "test_labels": test["label"].to_numpy(),
            "test_groups": np.array(cohort.table(EXAMPLES)["group_race"].tolist(), str)[test["example"]],
        }

    def _result(self, task_id):
        artifact = self.artifact(task_id)
        if artifact.record.skipped:
            raise SystemExit(f"a fit was skipped ({artifact.record.skipped}); use a larger --fraction")
        scores = artifact.table(PREDICTIONS).query("test")["score"].to_numpy()
        return {"scores": scores, "cpu": artifact.record.cpu_seconds}

    def _tasks(self, stage):
        return [task for task in self.plan.tasks.values() if task.stage == stage]

    def _record(self, task):
        return Path(self._store.location, record_name(task.id))
