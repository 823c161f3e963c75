"""From texts to vectors."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from trialvec.runtime.errors import UserError
from trialvec_jobs.bert.batches import model_inputs, padded, rows_within, token_ids
from trialvec_jobs.bert.device import Budget


def encode(
    model: PreTrainedModel,
    tokenizer: PreTrainedTokenizerBase,
    texts: Sequence[str],
    max_tokens: int,
    layers: int,
) -> np.ndarray:
    """A row per text: the mean over its tokens of the last `layers` layers, or zeros if it has no word."""
    if layers > model.config.num_hidden_layers:
        raise UserError(f"bert.layers: the model has only {model.config.num_hidden_layers}; lower it")
    # Texts that differ only in letter case, or past the cut, may have the same tokens.
    rows_of: dict[bytes, list[int]] = {}
    for row, ids in enumerate(token_ids(tokenizer, texts, truncation=True, max_length=max_tokens)):
        if len(ids) > 2:
            rows_of.setdefault(ids.tobytes(), []).append(row)
    distinct = [np.frombuffer(key, np.int32) for key in sorted(rows_of, key=len, reverse=True)]

    def batch_from(start: int, tokens: int) -> np.ndarray:
        batch = distinct[start : start + rows_within(tokens, len(distinct[start]))]
        return _means(model, *padded(batch, tokenizer.pad_token_id), layers)

    vectors = np.zeros((len(texts), model.config.hidden_size), np.float32)
    budget, done = Budget(model.device), 0
    while done < len(distinct):
        for vector in budget.within(partial(batch_from, done)):
            vectors[rows_of[distinct[done].tobytes()]] = vector
            done += 1
    return vectors


def _means(model: PreTrainedModel, ids: np.ndarray, real: np.ndarray, layers: int) -> np.ndarray:
    """In float32 on any device: in half precision a vector would depend on the rest of its batch."""
    inputs = model_inputs(ids, real, model.device)
    with torch.inference_mode():
        states = sum(model(**inputs, output_hidden_states=True, return_dict=True).hidden_states[-layers:])
        weights = inputs["attention_mask"][..., None]
        return ((states * weights).sum(1) / (layers * weights.sum(1))).cpu().numpy()
