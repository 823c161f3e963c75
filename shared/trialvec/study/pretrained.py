"""The model that BERT starts from: which of its files are read, and a hub model's pinned revision."""

from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import PurePosixPath

from pydantic import BaseModel

from trialvec.runtime.errors import UserError

# In order of preference. Older models, such as the default, were published in PyTorch's own format.
WEIGHTS = ("model*.safetensors*", "pytorch_model*.bin*")
OTHERS = ("config.json", "*token*.json", "vocab.*", "merges.txt", "*.codes", "*.model")


class Pin(BaseModel, frozen=True):
    model: str
    commit: str
    files: tuple[str, ...]


def needed_files(names: Iterable[str], where: str) -> list[str]:
    """The configuration, the tokenizer and one format of the weights, and never a model's code."""
    paths = sorted(map(PurePosixPath, names), key=lambda path: (len(path.parts), path))
    folders = [path.parent for path in paths if path.name == "config.json"]
    if len(folders) > 1 and len(folders[0].parts) == len(folders[1].parts):
        raise UserError(f"{where} holds several models; set bert.path to the folder of one")

    def matching(*patterns: str) -> list[str]:
        beside = [path for path in paths if path.parent in folders[:1]]
        return [str(path) for path in beside if any(fnmatch(path.name, pattern) for pattern in patterns)]

    weights = matching(WEIGHTS[0]) or matching(WEIGHTS[1])
    if not weights:
        raise UserError(
            f"{where} has no config.json beside a model.safetensors or pytorch_model.bin; "
            "name a model in the format of transformers"
        )
    if not matching("tokenizer.json", "vocab.*", "*.model"):
        raise UserError(f"{where} has no tokenizer; save its tokenizer.json or vocab.txt beside the weights")
    return matching(*OTHERS) + weights
