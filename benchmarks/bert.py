"""BERT side by side with stock code: extraction against sentence-transformers, training against Trainer.

Both sides of a row have the same model, device, precision, threads and inputs, and an untimed warm-up.
"""

import argparse
import os
import tempfile
import time
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from sentence_transformers import SentenceTransformer
from transformers import (
    AutoModel,
    AutoModelForMaskedLM,
    DataCollatorForLanguageModeling,
    PrinterCallback,
    Trainer,
    TrainerCallback,
    TrainingArguments,
)

from trialvec.runtime.store import FolderStore
from trialvec.runtime.worker import Worker
from trialvec.settings.embeddings import Bert
from trialvec.study.tables import EXAMPLES, ITEMS, TEXTS
from trialvec_jobs.bert.device import find_device, precision_for
from trialvec_jobs.bert.loading import from_hub, load
from trialvec_jobs.bert.passages import passages_of
from trialvec_jobs.bert.training import MlmTraining
from trialvec_jobs.bert.vectors import encode
from trialvec_workflows.plan import experiments, planner, resolve
from trialvec_workflows.plan.hub import pinned

DATA = Path(os.environ.get("TRIALVEC_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
SETTINGS = Bert()
SIZES = {
    "cpu": {"patients": 20, "warm_up": 1, "steps": 2},
    "gpu": {"patients": 100, "warm_up": 30, "steps": 200},
}


def clock():
    if torch.accelerator.is_available():
        torch.accelerator.synchronize()
    return time.perf_counter()


def timed(work, texts):
    work(texts[:32])
    started = clock()
    return work(texts), clock() - started


def cohort_texts(store, scratch, patients):
    """Each code title of each example of the first patients in the MIMIC-IV demo's readmission cohort."""
    study = experiments.load("demo", [f"records.path={DATA / 'mimic-iv-demo-2.2'}", "outcomes=readmission"])
    plan = planner.plan(study, resolve.resolve(study, store))
    worker = Worker(store, plan.code, scratch)
    records, cohort = (task for task in plan.tasks.values() if task.stage in ("records", "cohort"))
    worker.run(records)
    worker.run(cohort)
    items = worker.artifact(cohort.id).table(ITEMS)
    clusters = worker.artifact(cohort.id).table(EXAMPLES)["cluster"].to_numpy()
    chosen = items["text"][clusters[items["example"]] < patients]
    return worker.artifact(records.id).table(TEXTS)["text"].iloc[chosen].tolist()


def extraction(folder, device, texts):
    """Of the last layer, which is what sentence-transformers pools. A second layer costs one addition."""
    model, tokenizer = load(AutoModel, folder, SETTINGS.max_tokens)
    ours = partial(encode, model.to(device), tokenizer, max_tokens=SETTINGS.max_tokens, layers=1)
    stock = SentenceTransformer(str(folder.path), device=str(device))
    stock.max_seq_length = SETTINGS.max_tokens
    distinct = list(dict.fromkeys(texts))
    for name, given in (("a cohort's texts", texts), ("only the distinct ones", distinct)):
        (expected, theirs), (found, seconds) = timed(stock.encode, given), timed(ours, given)
        np.testing.assert_allclose(found, expected, atol=1e-4, rtol=0)
        yield f"extraction, {name} ({len(given):,})", "texts/s", len(given) / theirs, len(given) / seconds


def stock_training_seconds(folder, device, batches, warm_up, scratch):
    ends = []

    class Timer(TrainerCallback):
        def on_step_end(self, args, state, control, **_):
            if state.global_step in (warm_up, len(batches)):
                ends.append(clock())

    model, tokenizer = load(AutoModelForMaskedLM, folder, SETTINGS.max_tokens)
    arguments = TrainingArguments(
        scratch,
        per_device_train_batch_size=SETTINGS.batch_size,
        learning_rate=SETTINGS.learning_rate,
        max_steps=len(batches),
        train_sampling_strategy="sequential",
        bf16=precision_for(device) == "bf16",
        fp16=precision_for(device) == "fp16",
        dataloader_pin_memory=device.type == "cuda",
        save_strategy="no",
        disable_tqdm=True,
    )
    if arguments.n_gpu > 1:
        raise SystemExit("Trainer would use several GPUs; set CUDA_VISIBLE_DEVICES to one")
    rows = [{"input_ids": ids.tolist()} for batch in batches for ids in batch]
    collator = DataCollatorForLanguageModeling(tokenizer, mlm_probability=SETTINGS.masked)
    trainer = Trainer(model, arguments, collator, rows, callbacks=[Timer()])
    trainer.remove_callback(PrinterCallback)
    trainer.train()
    return ends[1] - ends[0]


def training(folder, device, warm_up, steps, scratch):
    model, tokenizer = load(AutoModelForMaskedLM, folder, SETTINGS.max_tokens)
    wanted = (warm_up + steps) * SETTINGS.batch_size
    texts = pd.read_csv(DATA / "open-trials" / "documents.csv.gz")["text"].sample(wanted, random_state=0)
    passages = passages_of(tokenizer, texts.tolist(), [1] * wanted, SETTINGS.max_tokens, cut=False)
    batches = list(islice(passages.batches(SETTINGS.batch_size, 1, 0), warm_up + steps))
    ours = MlmTraining(model.to(device), tokenizer, SETTINGS, 0)
    for step, batch in enumerate(batches):
        if step == warm_up:
            started = clock()
        ours.advance(batch, len(batches))
    seconds = clock() - started
    del ours, model
    theirs = stock_training_seconds(folder, device, batches, warm_up, scratch)
    tokens = sum(len(ids) for batch in batches[warm_up:] for ids in batch)
    return (
        f"training, {steps} steps of {SETTINGS.batch_size} passages",
        "real tokens/s",
        tokens / theirs,
        tokens / seconds,
    )


def main():
    device = find_device()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="google-bert/bert-base-uncased")
    for name, default in SIZES["cpu" if device.type == "cpu" else "gpu"].items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=int, default=default)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        scratch, store = Path(temporary), FolderStore(f"{temporary}/store")
        folder = from_hub(pinned(options.model, "main", store, refresh=False), scratch)
        rows = list(extraction(folder, device, cohort_texts(store, scratch, options.patients)))
        rows.append(training(folder, device, options.warm_up, options.steps, temporary))

    where = torch.cuda.get_device_name() if device.type == "cuda" else device.type
    threads, precision = torch.get_num_threads(), precision_for(device)
    print(f"{options.model} on {where}; threads: {threads}; mixed precision in training: {precision}\n")
    print("| work | unit | stock | trialvec | ratio |\n|---|---|---|---|---|")
    for work, unit, stock, ours in rows:
        print(f"| {work} | {unit} | {stock:,.0f} | {ours:,.0f} | {ours / stock:.2f}x |")
    whole, distinct = (ours / stock for _, _, stock, ours in rows[:2])
    print(f"\nOf extraction's {whole:.2f}x, de-duplication gives {whole / distinct:.2f}x.")


if __name__ == "__main__":
    main()
