"""The stages `bert-mlm` and `bert-extract`."""

import logging
import math

import numpy as np
import torch
from transformers import AutoModel, AutoModelForMaskedLM

from trialvec.runtime.errors import Skip, UserError
from trialvec.runtime.job import Job
from trialvec.settings.embeddings import BertTraining
from trialvec.study.pretrained import Pin
from trialvec.study.summaries import BertSummary
from trialvec.study.tables import TEXTS, VECTORS
from trialvec_jobs.bert.checkpoints import Checkpoints
from trialvec_jobs.bert.device import find_device, precision_for, retried_on_device_faults
from trialvec_jobs.bert.loading import Folder, from_files, from_hub, load
from trialvec_jobs.bert.passages import held_out, passages_of
from trialvec_jobs.bert.training import MlmTraining
from trialvec_jobs.bert.vectors import encode

log = logging.getLogger(__name__)


@retried_on_device_faults()
def train(job: Job, settings: BertTraining, cut: bool, pin: Pin | None, seed: int) -> None:
    device = find_device()
    torch.manual_seed(seed)  # for a model that comes without its head
    model, tokenizer = load(AutoModelForMaskedLM, _folder(job, pin), settings.max_tokens)

    corpus = job.corpus()
    held = held_out(corpus["text"].tolist(), settings.held_out)
    trained_on = corpus[~held & (corpus["repeats"] > 0)]
    passages, unseen = (
        passages_of(tokenizer, part["text"].tolist(), part["repeats"].tolist(), settings.max_tokens, cut)
        for part in (trained_on, corpus[held])
    )
    if not passages.ids:
        raise Skip("no document is left for BERT to train on, beside the held-out ones")

    training = MlmTraining(model.to(device), tokenizer, settings, seed)
    before = training.held_out_loss(unseen)
    training.run(passages, Checkpoints(job.store, job.task.id, job.scratch), job.task.label)
    after = training.held_out_loss(unseen)
    if not math.isfinite(after):
        raise UserError(f"{job.task.label}: the loss is not a number; lower bert.learning_rate")
    log.info("%s: held-out loss went from %.3f to %.3f", job.task.label, before, after)

    model.save_pretrained(job.out / "model")
    tokenizer.save_pretrained(job.out / "model")
    tokens = settings.epochs * passages.tokens
    summary = BertSummary(
        held_out_loss_before=before,
        held_out_loss=after,
        held_out_documents=int(held.sum()),
        documents=len(trained_on),
        tokens=tokens,
        tokens_cut=passages.tokens_cut,
        tokens_per_second=tokens / training.seconds,
        steps=training.step,
        device=device.type,
        mixed_precision=precision_for(device),
    )
    job.write_summary(summary)


@retried_on_device_faults()
def extract(job: Job, max_tokens: int, layers: int, pin: Pin | None = None) -> None:
    device = find_device()
    texts, tables = job.input("texts").table(TEXTS)["text"].tolist(), []
    for role in job.models():
        model, tokenizer = load(AutoModel, _folder(job, pin, role), max_tokens)
        tables.append(encode(model.to(device), tokenizer, texts, max_tokens, layers))
    np.save(job.out / VECTORS, np.hstack(tables))


def _folder(job: Job, pin: Pin | None, role: str = "model") -> Folder:
    return from_hub(pin, job.scratch) if pin else from_files(job.files(role), job.scratch)
