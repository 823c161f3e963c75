"""A run that is resumed from a checkpoint ends with the weights of an unbroken one."""

import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModelForMaskedLM

from trialvec.runtime.store import FolderStore
from trialvec.settings.embeddings import BertTraining
from trialvec_jobs.bert.checkpoints import Checkpoints
from trialvec_jobs.bert.loading import Folder, load
from trialvec_jobs.bert.training import MlmTraining

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"abcdefghijklmnopqrstuvwxyz"]
SIZES = {"hidden_size": 8, "num_attention_heads": 2, "num_hidden_layers": 1, "intermediate_size": 12}
PASSAGES = list(np.random.default_rng(0).integers(5, len(WORDS), (6, 16)))
STEPS = 4


@pytest.fixture(autouse=True)
def on_a_cpu(device):
    if device.type != "cpu":
        pytest.skip("a GPU adds in no fixed order")


def made_up(path, laid_out=lambda weights: weights, kind="bert", **keys):
    config = AutoConfig.for_model(kind, vocab_size=len(WORDS), pad_token_id=0, **SIZES, **keys)
    torch.manual_seed(0)
    weights = AutoModelForMaskedLM.from_config(config).state_dict()
    config.save_pretrained(path)
    torch.save(laid_out(weights), path / "pytorch_model.bin")
    (path / "vocab.txt").write_text("\n".join(WORDS))
    (path / "tokenizer_config.json").write_text('{"tokenizer_class": "BertTokenizer"}')
    return Folder(path, "made up")


def transposed(weights):
    """As in a model that was converted from TensorFlow."""
    return {name: each.T.contiguous().T if each.ndim == 2 else each for name, each in weights.items()}


def key_shares_querys_memory(weights):
    return {name: weights[name.replace(".key.", ".query.")] for name in weights}


def begun(folder):
    return MlmTraining(
        *load(AutoModelForMaskedLM, folder, 16), BertTraining(learning_rate=0.01, masked=0.5), 0
    )


def trained(training, until=STEPS):
    while training.step < until:
        training.advance(PASSAGES, STEPS)
    return training.model.state_dict()


def assert_resumes_exactly(unbroken, resumed, tmp_path):
    checkpoints = Checkpoints(FolderStore(tmp_path / "store"), "task", tmp_path)
    trained(unbroken, until=2)
    checkpoints.save(unbroken.checkpoint())
    resumed.restore(checkpoints.latest())
    torch.testing.assert_close(trained(resumed), trained(unbroken), atol=0, rtol=0)


@pytest.mark.parametrize("laid_out", [transposed, key_shares_querys_memory])
def test_however_the_file_lays_out_its_weights(laid_out, tmp_path):
    folder = made_up(tmp_path / "model", laid_out)
    assert_resumes_exactly(begun(folder), begun(folder), tmp_path)


def test_transposed_weights_train_as_plain_ones_do(tmp_path):
    plain, other = made_up(tmp_path / "plain"), made_up(tmp_path / "other", transposed)
    torch.testing.assert_close(trained(begun(other)), trained(begun(plain)), atol=0, rtol=0)


def test_after_memory_ran_out_once(tmp_path, short_of_memory):
    folder = made_up(tmp_path / "model")
    unbroken = begun(folder)
    sizes = short_of_memory(unbroken.model, 40)
    assert_resumes_exactly(unbroken, begun(folder), tmp_path)
    assert sizes[0] > 40 >= sizes[-1]


def test_where_the_model_keeps_running_statistics(tmp_path):
    folder = made_up(tmp_path / "model", kind="ibert", quant_mode=True)
    assert_resumes_exactly(begun(folder), begun(folder), tmp_path)
