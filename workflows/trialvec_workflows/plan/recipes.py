"""The kinds of embedding: for each, the stages that train it and extract from it, and their settings."""

from typing import Any, NamedTuple

from trialvec.runtime.task import Source
from trialvec.settings.embeddings import BertTraining
from trialvec.settings.experiment import Experiment
from trialvec.study.pretrained import Pin
from trialvec_workflows.plan.resolve import Place, Resolved

BERT_WIDTH = 768  # of the usual models; planning opens none


class Step(NamedTuple):
    stage: str
    settings: dict[str, Any]
    weight: float  # rough seconds; of training, for the neutral arm


class Recipe(NamedTuple):
    train: Step
    extract: Step
    width: int
    # The pretrained model that training starts from, if any, is on the hub or in a folder.
    pin: Pin | None
    folder: dict[str, Source]

    @property
    def origin(self) -> dict[str, str]:
        """The settings that say exactly which pretrained model that was."""
        if self.folder:
            return {"model": "local-folder", "revision": self.folder["model"].fingerprint}
        return {"revision": self.pin.commit} if self.pin else {}

    def seeds(self, arm: str, asked: int) -> int:
        if arm != "pretrained":
            return asked
        return 1 if self.pin or self.folder else 0


def wordvec(name: str, experiment: Experiment, resolved: Resolved) -> Recipe:
    train = {"kind": name, "settings": getattr(experiment, name)}
    width = train["settings"].dimensions
    extract = {"combine": "sum" if experiment.pooling.kind == "joined" else "mean"}
    seconds = 150 if getattr(experiment, name).trainer == "gensim" else 15
    return Recipe(Step("wordvec-train", train, seconds), Step("wordvec-extract", extract, 5), width, None, {})


def bert(name: str, experiment: Experiment, resolved: Resolved) -> Recipe:
    settings = experiment.bert
    pin = None if settings.path else resolved.pins[settings.model, settings.revision]
    folder = {"model": resolved.sources[Place(settings.path)]} if settings.path else {}
    train = {
        "settings": settings.model_dump(include=set(BertTraining.model_fields)),
        "cut": experiment.protocol == "published",
        "pin": pin,
    }
    extract = settings.model_dump(include={"max_tokens", "layers"})
    return Recipe(Step("bert-mlm", train, 300), Step("bert-extract", extract, 60), BERT_WIDTH, pin, folder)


RECIPES = {"fasttext": wordvec, "word2vec": wordvec, "bert": bert}
