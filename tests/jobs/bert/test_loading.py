import json
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModel, AutoModelForMaskedLM, BertForPreTraining

from tests.support.product import files_at
from trialvec.runtime.errors import UserError
from trialvec_jobs.bert.loading import from_files, load


@pytest.fixture
def folder(tiny, tmp_path):
    return shutil.copytree(tiny, tmp_path / "model")


def opened(folder, kind=AutoModelForMaskedLM, max_tokens=128):
    return load(kind, from_files(files_at(folder, folder.parent), folder.parent), max_tokens)[0]


def configure(folder, **keys):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | keys))


@pytest.mark.parametrize("zipped", [False, True])
def test_a_model_with_only_pytorchs_format_opens_as_the_default_one_must(tiny, folder, zipped):
    weights = BertForPreTraining.from_pretrained(tiny).state_dict()
    weights["bert.embeddings.position_ids"] = torch.arange(512)[None]
    torch.save(weights, folder / "pytorch_model.bin", _use_new_zipfile_serialization=zipped)
    (folder / "model.safetensors").unlink()
    model = opened(folder)
    torch.testing.assert_close(model.state_dict(), AutoModelForMaskedLM.from_pretrained(tiny).state_dict())
    assert model.get_output_embeddings().weight is model.get_input_embeddings().weight


def test_a_kernel_that_the_config_names_is_not_fetched(folder):
    configure(folder, attn_implementation="someone/kernel")
    assert opened(folder).config._attn_implementation == "sdpa"


def test_weights_that_would_run_code_are_refused(folder, tmp_path):
    class Touch:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    torch.save({"weights": Touch()}, folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    with pytest.raises(UserError, match="hold more than tensors"):
        opened(folder)
    assert not (tmp_path / "ran").exists()


def test_a_models_own_code_is_not_run(folder, tmp_path):
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    configure(folder, model_type="own", auto_map={"AutoConfig": "own.Config", "AutoModel": "own.Model"})
    with pytest.raises(UserError, match="no code of its own"):
        opened(folder, AutoModel)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("kind", [AutoModel, AutoModelForMaskedLM])
def test_missing_weights_are_never_made_up(folder, kind):
    configure(folder, num_hidden_layers=3)
    with pytest.raises(UserError, match=r"lacks weights .*layer\.2"):
        opened(folder, kind)


def test_a_model_without_a_head_gets_one_and_half_precision_is_widened(folder, caplog):
    weights = load_file(folder / "model.safetensors")
    weights = {name: tensor.half() for name, tensor in weights.items() if name.startswith("bert.")}
    save_file(weights, folder / "model.safetensors")
    configure(folder, dtype="float16")
    assert opened(folder).dtype == torch.float32
    assert "no masked-language head" in caplog.text


@pytest.mark.parametrize("name", ["model.safetensors", "config.json", "vocab.txt"])
def test_a_file_that_is_cut_short_is_refused(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:200])
    with pytest.raises(UserError, match=str(folder)):
        opened(folder)


def test_more_tokens_than_the_model_takes_are_refused(folder):
    with pytest.raises(UserError, match=r"bert\.max_tokens: .* at most 512"):
        opened(folder, max_tokens=513)
