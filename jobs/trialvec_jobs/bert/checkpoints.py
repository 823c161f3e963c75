"""A task's checkpoints in the store.

Each is one safetensors file, which a store shows whole or not at all, named by its step and its hash.
Attempts at one task can therefore share the folder: none overwrites another's, and any may be resumed.
"""

import json
import logging
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors import safe_open
from safetensors.torch import save_file

from trialvec.runtime.artifact import sha256
from trialvec.runtime.errors import UserError
from trialvec.runtime.store import Store, checkpoints_name

log = logging.getLogger(__name__)

INTERVAL = "TRIALVEC_CHECKPOINT_SECONDS"  # no setting, since it changes no result and so must not enter a key


class Checkpoint(NamedTuple):
    step: int
    tensors: dict[str, torch.Tensor]
    facts: dict[str, Any]


class Checkpoints:
    def __init__(self, store: Store, task_id: str, scratch: Path) -> None:
        self._store, self._folder, self._scratch = store, checkpoints_name(task_id), scratch
        try:
            self._interval = float(os.environ.get(INTERVAL) or 300)
        except ValueError:
            raise UserError(f"{INTERVAL} must be a number of seconds, such as 300") from None
        self._saved = time.monotonic()

    def due(self) -> bool:
        return time.monotonic() - self._saved >= self._interval

    def save(self, checkpoint: Checkpoint) -> None:
        """The older ones go only when this one is there."""
        path = self._scratch / "checkpoint"
        tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in checkpoint.tensors.items()}
        save_file(tensors, path, {"facts": json.dumps(checkpoint.facts)})
        name = f"{checkpoint.step:012}-{sha256(path)}.safetensors"
        with suppress(FileNotFoundError):  # another attempt has just finished, and removed the folder
            self._store.put(f"{self._folder}/{name}", path)
            for older in self._names()[:-1]:
                self._store.delete(f"{self._folder}/{older}")
        self._saved = time.monotonic()

    def latest(self) -> Checkpoint | None:
        """Lists anew after each miss, since another attempt may have replaced the one that was listed."""
        tried: set[str] = set()
        while names := [name for name in self._names() if name not in tried]:
            tried.add(names[-1])
            with suppress(FileNotFoundError):
                if checkpoint := self._read(names[-1]):
                    return checkpoint
        return None

    def _names(self) -> list[str]:
        return sorted(name for name in self._store.names(self._folder) if name.endswith(".safetensors"))

    def _read(self, name: str) -> Checkpoint | None:
        step, _, expected = name.removesuffix(".safetensors").partition("-")
        path = self._store.fetch(f"{self._folder}/{name}", self._scratch)
        if sha256(path) != expected:
            log.warning("checkpoint %s/%s is damaged, and is not used", self._folder, name)
            self._store.delete(f"{self._folder}/{name}")
            return None
        # Copied, since the file will be removed while its tensors are in use.
        with safe_open(path, "pt") as file:
            tensors = {key: file.get_tensor(key).clone() for key in file.offset_keys()}
            return Checkpoint(int(step), tensors, json.loads(file.metadata()["facts"]))
