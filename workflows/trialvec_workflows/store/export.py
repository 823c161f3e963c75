"""A run's embeddings in the formats of other tools. They come from documents, never from records."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from trialvec.runtime.artifact import Artifact
from trialvec.runtime.errors import UserError
from trialvec.runtime.store import Store
from trialvec.runtime.task import Plan
from trialvec.study.tables import VECTORS, WORDS


def export(store: Store, plan: Plan, out: Path) -> Iterator[Path]:
    """Writes every trained model, and yields each one's path."""
    finished = store.finished()
    models = {
        out / folder / "{embedding}-{arm}-seed{seed}-{part}".format_map(model).rstrip("-"): model["task"]
        for folder, report in plan.reports.items()
        for model in plan.tasks[report].settings["parts"]["models"]
        if model["task"]
    }
    if not models:
        raise UserError(f"{plan.name} trains no embedding, so there is none to export")
    if waiting := set(models.values()) - finished:
        raise UserError(
            f"{len(waiting)} of the models of {plan.name} are not trained yet; finish the run first"
        )
    for path, task in models.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        # A model gets its name only when it is whole.
        with TemporaryDirectory(prefix=".unfinished-", dir=path.parent) as scratch:
            model = Artifact(store, task, Path(scratch))
            if not model.record.skipped:
                write = _word2vec_text if VECTORS in model.record.files else _folder
                whole = write(model, Path(scratch, path.name))
                for file in list(whole.iterdir()) if whole.is_dir() else [whole]:
                    target = path.parent / file.relative_to(scratch)
                    target.parent.mkdir(exist_ok=True)
                    file.replace(target)
                yield path.with_name(whole.name)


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
