"""The pretrained model that an embedding starts from: on the hub, or in a folder."""

from typing import NamedTuple

from trialvec.runtime.task import Source
from trialvec.settings.embeddings import Bert
from trialvec.study.pretrained import Pin
from trialvec_workflows.plan.resolve import Place, Resolved


class StartingModel(NamedTuple):
    pin: Pin | None
    folder: dict[str, Source]  # as a task's input

    @property
    def exactly(self) -> dict[str, str]:
        """The settings that say which model that was."""
        if self.pin:
            return {"revision": self.pin.commit}
        return {"model": "local-folder", "revision": self.folder["model"].fingerprint}


def starting_model(settings: Bert, resolved: Resolved) -> StartingModel:
    if settings.path:
        return StartingModel(None, {"model": resolved.sources[Place(settings.path)]})
    return StartingModel(resolved.pins[settings.model, settings.revision], {})
