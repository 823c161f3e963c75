"""BERT from the command line to the report and the exported models."""

import json

import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from tests.support.product import in_process, sets, trialvec
from trialvec.results import tables


@pytest.fixture(scope="module")
def out(tmp_path_factory, tiny):
    folder = tmp_path_factory.mktemp("demo-bert")
    options = sets(arms="pretrained,weighted", simulate__patients=300, simulate__trials=60, bert__path=tiny)
    trialvec("run", "demo-bert", *options, "--workers=1", cwd=folder)
    in_process("export", cwd=folder)
    return folder / "out" / "demo-bert"


def test_the_report_gives_the_held_out_loss_and_names_the_model_that_was_used(out, tiny):
    found = tables(out)
    (training,) = found["training"].itertuples()
    assert training.held_out_loss < training.held_out_loss_before
    assert set(found["metrics"]["arm"]) == {"pretrained", "weighted"}
    model = json.loads((out / "provenance.json").read_text())["data"]["model"]
    assert model["location"] == str(tiny.resolve())
    assert f"model local-folder, revision {model['fingerprint']}" in (out / "report.html").read_text()


def test_the_exported_model_opens_in_transformers_and_is_the_trained_one(out, tiny):
    (folder,) = (out / "embeddings").glob("[!.]*")  # beside the hidden list of what was written
    assert folder.name == "bert-weighted-seed0"
    inputs = AutoTokenizer.from_pretrained(folder)("heart failure", return_tensors="pt")
    trained, untouched = (
        AutoModel.from_pretrained(path)(**inputs).last_hidden_state for path in (folder, tiny)
    )
    assert 0.5 < torch.cosine_similarity(trained.flatten(), untouched.flatten(), dim=0) < 0.9999
