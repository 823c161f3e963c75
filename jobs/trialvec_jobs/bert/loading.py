"""Opening a model: from the hub, a user's folder or an earlier task. None of its own code is run."""

import logging
from pathlib import Path, PurePosixPath
from pickle import UnpicklingError
from tempfile import mkdtemp
from typing import NamedTuple

import torch
import transformers
from huggingface_hub import hf_hub_download
from huggingface_hub.utils import disable_progress_bars, httpx
from safetensors import SafetensorError
from transformers import AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase

from trialvec.io.files import Files
from trialvec.runtime.errors import Failure, UserError, first_line
from trialvec.study.pretrained import Pin, needed_files

log = logging.getLogger(__name__)

# What their reports say is checked in `load`.
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
disable_progress_bars()


class Folder(NamedTuple):
    path: Path
    name: str  # as errors show it


def from_hub(pin: Pin, scratch: Path) -> Folder:
    """Fetched file by file. Given a name, transformers asks the hub again, and has it convert old weights."""
    try:
        paths = {name: Path(hf_hub_download(pin.model, name, revision=pin.commit)) for name in pin.files}
    except (httpx.HTTPError, OSError) as error:
        raise Failure(
            f"cannot download '{pin.model}' at revision {pin.commit} ({first_line(error)}); "
            "check the network and HF_TOKEN, or set bert.path to a folder that holds the model"
        ) from None
    return Folder(_linked(paths, scratch), pin.model)


def from_files(files: Files, scratch: Path) -> Folder:
    by_name = {str(PurePosixPath(file.name)): file for file in files.all}
    paths = {name: by_name[name].path() for name in needed_files(by_name, files.location)}
    return Folder(_linked(paths, scratch), files.location)


def load(kind: type, folder: Folder, max_tokens: int) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    """`kind` is an Auto class. PyTorch's own format is read by its unpickler that admits only tensors."""
    local = {"local_files_only": True, "trust_remote_code": False}
    try:
        tokenizer = AutoTokenizer.from_pretrained(folder.path, **local)
        model, found = kind.from_pretrained(  # type: ignore[attr-defined]
            folder.path,
            dtype=torch.float32,
            weights_only=True,
            attn_implementation=None,  # or a config.json could name a kernel to fetch from the hub
            output_loading_info=True,
            **local,
        )
    except UnpicklingError:
        raise UserError(
            f"{folder.name}: its weights are damaged or hold more than tensors; get them as safetensors"
        ) from None
    except (OSError, EOFError, ValueError, RuntimeError, SafetensorError) as error:
        cause = first_line(error).replace(str(folder.path), folder.name)
        raise UserError(
            f"{folder.name} cannot be opened ({cause}); name a whole BERT-like model with no code of its own"
        ) from None
    if None in (tokenizer.mask_token_id, tokenizer.pad_token_id) or len(tokenizer("")["input_ids"]) != 2:
        raise UserError(f"{folder.name} is not BERT-like; name a masked-language model")
    if not 0.9 <= len(tokenizer) / model.config.vocab_size <= 1:  # some models have a few rows to spare
        raise UserError(
            f"{folder.name} has {len(tokenizer):,} tokens, and weights for {model.config.vocab_size:,}; "
            "give it its own tokenizer, whole"
        )
    _check_complete(model, set(found["missing_keys"]), folder.name)
    longest = min(tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", max_tokens))
    if max_tokens > longest:
        raise UserError(f"bert.max_tokens: {folder.name} takes at most {longest}; lower it")
    _lay_out_plainly(model)
    return model, tokenizer


def _lay_out_plainly(model: PreTrainedModel) -> None:
    """A .bin's tensors may be transposed or share memory, and transformers keeps them so.

    Checkpoints do not, and fused Adam pairs weights with their moments by their place in memory.
    """
    seen = set()
    for weights in model.parameters():
        if weights.data_ptr() in seen or not weights.is_contiguous():
            weights.data = weights.data.clone(memory_format=torch.contiguous_format)
        seen.add(weights.data_ptr())


def _check_complete(model: PreTrainedModel, missing: set[str], name: str) -> None:
    """transformers fills missing weights with random numbers. The pooler is never used."""
    prefix = "" if model.base_model is model else f"{model.base_model_prefix}."
    missing = {key for key in missing if "pooler" not in key}
    if lacking := sorted(key for key in missing if key.startswith(prefix)):
        raise UserError(
            f"{name} lacks weights that its config.json calls for, such as {lacking[0]}; get it again"
        )
    if missing:
        log.warning("%s has no masked-language head, so a new one is trained", name)


def _linked(paths: dict[str, Path], scratch: Path) -> Path:
    folder = Path(mkdtemp(dir=scratch))  # one task may load several models
    for name, path in paths.items():
        (folder / PurePosixPath(name).name).symlink_to(path.absolute())
    return folder
