"""Both stages as a worker runs them."""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoModelForMaskedLM, AutoTokenizer

from trialvec.runtime.artifact import sha256
from trialvec.runtime.code import code_of
from trialvec.runtime.errors import UserError
from trialvec.runtime.job import Job
from trialvec.runtime.listing import list_source
from trialvec.runtime.s3 import S3Store
from trialvec.runtime.store import FolderStore, record_name
from trialvec.runtime.task import Record, Task
from trialvec.runtime.worker import Worker
from trialvec.study.tables import DOCUMENTS, REPEATS, TEXTS, VECTORS
from trialvec_jobs.bert.passages import held_out

SETTINGS = {"batch_size": 8, "held_out": 0.2, "max_tokens": 48, "learning_rate": 5e-4}
IN_ANOTHER_PROCESS = """
import pathlib, sys
from trialvec.runtime import code
from trialvec.runtime import store
from trialvec.runtime import task
from trialvec.runtime import worker
_, at, scratch, given = sys.argv
work = worker.Worker(store.FolderStore(at), {"bert": code.code_of("bert")}, pathlib.Path(scratch))
work.run(task.Task.model_validate_json(given))
"""


@pytest.fixture(scope="module")
def worker(tmp_path_factory):
    folder = tmp_path_factory.mktemp("worker")
    return Worker(FolderStore(folder / "store"), {"bert": code_of("bert")}, folder)


@pytest.fixture(scope="module")
def publish(worker, tmp_path_factory):
    def finished_task(table, **columns):
        out, name = tmp_path_factory.mktemp(table.name), f"{table.name}.parquet"
        Job(None, None, None, out, out).write(table, pd.DataFrame(columns))
        record = Record(prefix=f"data/{out.name}", files={name: sha256(out / name)}, seconds=0, cpu_seconds=0)
        worker.store.put(f"{record.prefix}/{name}", out / name)
        worker.store.create(record_name(out.name), record.model_dump_json().encode())
        return out.name

    return finished_task


@pytest.fixture(scope="module")
def texts(abstracts):
    return [" ".join(text.split()[:60]) for text in abstracts]


@pytest.fixture(scope="module")
def task(publish, texts, pin):
    def training_task(key, repeats=1, seed=0, **settings):
        shared = {"doc_id": [f"d{number:02}" for number in range(len(texts))], "tokens": 0}
        inputs = {
            "documents": publish(DOCUMENTS, text=texts, year=2020, **shared),
            "corpus": publish(REPEATS, repeats=repeats, **shared),
        }
        given = {"settings": SETTINGS | settings, "cut": False, "pin": pin.model_dump(), "seed": seed}
        return Task(stage="bert-mlm", key=key, label=key, inputs=inputs, settings=given)

    return training_task


def run(worker, task):
    worker.run(task)
    return worker.artifact(task.id)


@pytest.fixture(scope="module")
def unbroken(worker, task):
    return run(worker, task("unbroken"))


def test_training_lowers_the_held_out_loss_and_leaves_a_model(worker, unbroken, tiny):
    summary, folder = unbroken.summary(), unbroken.path("model/config.json").parent
    assert summary["held_out_loss"] < summary["held_out_loss_before"] - 0.1
    assert (summary["documents"], summary["held_out_documents"]) == (48, 12)
    assert AutoTokenizer.from_pretrained(folder)("Sepsis") == AutoTokenizer.from_pretrained(tiny)("sepsis")
    _, found = AutoModelForMaskedLM.from_pretrained(folder, use_safetensors=True, output_loading_info=True)
    assert not found["missing_keys"]
    assert not any(str(worker.store.root.parent) in path.read_text() for path in folder.glob("*.json"))


def test_a_killed_training_resumes_to_the_same_weights(worker, task, unbroken, device, tmp_path, caplog):
    broken = task("broken")
    worker.store.delete("keys")  # or the unbroken one would be reused
    process = subprocess.Popen(
        [sys.executable, "-c", IN_ANOTHER_PROCESS, worker.store.location, tmp_path, broken.model_dump_json()],
        env=os.environ | {"TRIALVEC_CHECKPOINT_SECONDS": "0", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"},
    )
    while process.poll() is None and not any(
        int(name.partition("-")[0]) >= 3
        for name in worker.store.names(f"checkpoints/{broken.id}")
        if name.endswith(".safetensors")
    ):
        time.sleep(0.02)
    process.kill()
    assert process.wait() == -signal.SIGKILL

    with caplog.at_level("INFO", "trialvec_jobs"):
        resumed = run(worker, broken)
    assert "resumed at step" in caplog.text
    assert not list(worker.store.names("checkpoints"))
    found, expected = (load_file(done.path("model/model.safetensors")) for done in (resumed, unbroken))
    if device.type == "cpu":
        torch.testing.assert_close(found, expected, atol=0, rtol=0)
    # A GPU adds in no fixed order.
    assert resumed.summary()["held_out_loss"] == pytest.approx(unbroken.summary()["held_out_loss"], abs=0.02)


def test_another_arm_and_seed_train_on_their_repeats_and_hold_out_the_same_documents(
    worker, task, unbroken, texts, tokenizer
):
    def note(module, inputs):
        if module.training and getattr(module, "num_embeddings", 0) == len(tokenizer):
            seen.extend(inputs[0][inputs[0] != tokenizer.pad_token_id].tolist())

    seen = []
    held = held_out(texts, 0.2)
    repeats, chosen = np.where(held, 7, 0), np.flatnonzero(~held)[5]
    repeats[chosen] = 3
    with torch.nn.modules.module.register_module_forward_pre_hook(note):
        summary = run(worker, task("other", repeats, seed=4)).summary()
    words = tokenizer(texts[chosen], add_special_tokens=False)["input_ids"]
    inner = Counter(token for token in seen if token not in (tokenizer.cls_token_id, tokenizer.sep_token_id))
    assert (inner.total(), summary["tokens"]) == (len(words) * 3 * 2, len(seen))
    assert (inner & Counter(words * 3 * 2)).total() > 0.8 * inner.total()  # the rest are masked
    assert summary["held_out_loss_before"] == pytest.approx(
        unbroken.summary()["held_out_loss_before"], abs=1e-6
    )


def test_checkpoints_are_kept_until_an_input_has_other_bytes(worker, task):
    def checkpoints_after(attempt):
        with pytest.raises(UserError, match="max_tokens"):
            worker.run(attempt)
        return [name for name in worker.store.names(f"checkpoints/{first.id}") if "safetensors" in name]

    first, remade = (task("refused", repeats, max_tokens=100_000) for repeats in (1, 2))
    checkpoints_after(first)
    worker.store.create(f"checkpoints/{first.id}/1-a.safetensors", b"")
    assert checkpoints_after(first) == ["1-a.safetensors"]
    assert checkpoints_after(remade) == []


def test_an_arm_with_nothing_to_train_on_is_skipped(worker, task):
    assert "no document is left" in run(worker, task("empty", repeats=0)).record.skipped


def test_vectors_come_from_a_trained_model_the_hub_or_a_folder(
    worker, publish, unbroken, pin, tiny, bucket, tmp_path
):
    for path in tiny.iterdir():
        S3Store(bucket).put(f"bert/{path.name}", path)
    texts = publish(TEXTS, text=["acute kidney failure", "heparin"])

    def vectors(key, inputs=None, folder=None, **settings):
        done = run(
            worker,
            Task(
                stage="bert-extract",
                key=key,
                label=key,
                inputs={"texts": texts} | (inputs or {}),
                sources={"model": list_source(folder)} if folder else {},
                settings={"max_tokens": 128, "layers": 2} | settings,
            ),
        )
        assert list(done.record.files) == [VECTORS]
        return done.array(VECTORS)

    untouched = vectors("hub", pin=pin.model_dump())
    assert untouched.shape == (2, 128)
    np.testing.assert_array_equal(
        vectors("folder", folder=str(shutil.copytree(tiny, tmp_path / "m"))), untouched
    )
    np.testing.assert_array_equal(vectors("s3", folder=f"{bucket}/bert"), untouched)
    assert 0.01 < np.abs(vectors("trained", {"model": unbroken.id}) - untouched).mean() < 0.5
    both = vectors("both", {"model black": unbroken.id, "model female": unbroken.id})
    np.testing.assert_array_equal(both, np.tile(vectors("one", {"model": unbroken.id}), 2))
