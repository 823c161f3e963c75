"""A run's embeddings in the formats of other tools. They come from documents, never from records."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from trialvec.runtime.artifact import Artifact
from trialvec.runtime.errors import UserError
from trialvec.runtime.receipts import OF_EXPORT
from trialvec.runtime.store import Store
from trialvec.runtime.task import Plan
from trialvec.study.embeddings import EMBEDDINGS
from trialvec.study.manifest import RunManifest
from trialvec.study.tables import VECTORS, WORDS
from trialvec_workflows.store import delivery, runs


def export(store: Store, plan: Plan, out: Path) -> list[Path]:
    """Writes every trained model in place of an earlier export's, and returns their paths."""
    models = {
        Path(folder, f"{model.embedding}-{model.arm}-seed{model.seed}-{model.part}".rstrip("-")): (
            model.task,
            EMBEDDINGS[model.embedding],
        )
        for folder, report in plan.reports.items()
        for model in RunManifest.of(plan.tasks[report]).models
        if model.task
    }
    if not models:
        raise UserError(f"{plan.name} trains no embedding, so there is none to export")
    if waiting := {task for task, _ in models.values()} & {task.id for task in runs.todo(plan, store)}:
        raise UserError(
            f"{len(waiting)} of the models of {plan.name} are not trained yet; finish the run first"
        )
    written = []
    with delivery.draft_in(out) as draft:
        for name, (task, embedding) in models.items():
            with TemporaryDirectory(dir=draft) as scratch:
                model = Artifact(store, task, Path(scratch))
                if not model.record.skipped:
                    (draft / name).parent.mkdir(exist_ok=True)
                    write = _word2vec_text if embedding.of_words else _folder
                    written.append(out / write(model, draft / name).relative_to(draft))
        with delivery.locked(out):
            delivery.deliver(draft, out / OF_EXPORT)
    return written


def _word2vec_text(model: Artifact, path: Path) -> Path:
    path, vectors = path.with_suffix(".vec"), model.array(VECTORS)
    numbers = " %.9g" * vectors.shape[1]  # nine digits give a float32 back exactly
    with path.open("w", encoding="utf-8", newline="\n") as file:
        print(*vectors.shape, file=file)
        for word, vector in zip(model.table(WORDS)["word"], vectors, strict=True):
            print(word + numbers % tuple(vector.tolist()), file=file)
    return path


def _folder(model: Artifact, path: Path) -> Path:
    path.mkdir(exist_ok=True)
    for name in model.record.files:
        if name.startswith("model/"):
            shutil.copyfile(model.path(name), path / Path(name).name)
    return path
