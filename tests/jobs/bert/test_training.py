import copy

import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModelForMaskedLM, get_linear_schedule_with_warmup

from trialvec.runtime.errors import UserError
from trialvec.settings.embeddings import BertTraining
from trialvec_jobs.bert import training as module
from trialvec_jobs.bert.device import precision_for
from trialvec_jobs.bert.masking import mask, summed_loss
from trialvec_jobs.bert.passages import passages_of
from trialvec_jobs.bert.training import MlmTraining


@pytest.fixture
def model(tiny, device):
    """Without dropout, whose draws depend on the shape of a batch."""
    no_dropout = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
    return AutoModelForMaskedLM.from_pretrained(tiny, **no_dropout).to(device)


@pytest.fixture
def passages(tokenizer, abstracts):
    return passages_of(tokenizer, abstracts, [1] * len(abstracts), 128, cut=False).ids[:14]


@pytest.fixture
def batch(tokenizer, passages):
    return mask(passages, tokenizer, 0.15, np.random.default_rng(0))


def stock_loss(model, batch):
    ids, real, labels = (torch.tensor(array, device=model.device).long() for array in batch)
    return model(input_ids=ids, attention_mask=real, labels=labels).loss


def gradients(model):
    return torch.cat([weights.grad.flatten() for weights in model.parameters()])


def stock_loss_and_gradients(model, batch):
    stock = copy.deepcopy(model)
    loss = stock_loss(stock, batch)
    loss.backward()
    return loss.item(), gradients(stock)


def assert_like_stock(training, batch, expected):
    """Exact in float32; under a GPU's mixed precision, as near as that allows."""
    loss, error = training.gradients(batch), 1e-4 if precision_for(training.model.device) == "no" else 5e-2
    training.accelerator.unscale_gradients()
    assert loss.item() == pytest.approx(expected[0], rel=error)
    assert (gradients(training.model) - expected[1]).norm() < error * expected[1].norm()


def training_of(model, tokenizer):
    training = MlmTraining(model, tokenizer, BertTraining(), 0)
    if scaler := training.accelerator.scaler:  # its first scale is meant to overflow
        scaler.load_state_dict(scaler.state_dict() | {"scale": 256.0})
    return training


def test_in_float32_the_loss_and_gradients_are_the_stock_models(model, batch):
    expected_loss, expected = stock_loss_and_gradients(model, batch)
    loss = sum(summed_loss(model, part) for part in batch.parts(500)) / batch.asked
    loss.backward()
    assert loss.item() == pytest.approx(expected_loss, abs=1e-5)
    torch.testing.assert_close(gradients(model), expected, atol=1e-5, rtol=1e-4)


def test_they_are_in_the_devices_own_precision_too(model, tokenizer, batch):
    expected = stock_loss_and_gradients(model, batch)
    assert_like_stock(training_of(model, tokenizer), batch, expected)


@pytest.mark.parametrize("kind", ["roberta", "distilbert", "electra", "albert", "deberta-v2", "modernbert"])
def test_other_architectures_have_their_stock_loss(kind, batch, device):
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "num_hidden_layers": 1, "intermediate_size": 16}
    config = AutoConfig.for_model(kind, vocab_size=30522, pad_token_id=0, initializer_range=0.5, **sizes)
    model, part = AutoModelForMaskedLM.from_config(config).to(device).eval(), next(batch.parts(256))
    with torch.no_grad():
        assert summed_loss(model, part).item() / part.asked == pytest.approx(
            stock_loss(model, part).item(), rel=1e-5
        )


@pytest.mark.parametrize("backward", [False, True])
def test_a_batch_that_does_not_fit_is_split_and_has_the_same_gradients(
    model, tokenizer, batch, short_of_memory, backward
):
    expected = stock_loss_and_gradients(model, batch)
    sizes = short_of_memory(model, 300, backward)
    assert_like_stock(training_of(model, tokenizer), batch, expected)
    assert sizes[0] > 300 >= sizes[-1]


def test_a_passage_that_does_not_fit_alone_is_an_error(model, tokenizer, batch, short_of_memory):
    short_of_memory(model, 20)
    with pytest.raises(UserError, match="one text alone does not fit"):
        training_of(model, tokenizer).gradients(batch)


def test_steps_mask_anew_and_move_the_weights_as_a_plain_loop_does(model, tokenizer, passages, monkeypatch):
    if precision_for(model.device) != "no":
        pytest.skip("Adam magnifies the rounding of mixed precision")
    batches, stock = [], copy.deepcopy(model)
    monkeypatch.setattr(module, "mask", lambda *given: batches.append(mask(*given)) or batches[-1])
    training = training_of(model, tokenizer)
    for _ in range(3):
        training.advance(passages[:4], 3)
    assert len({batch.labels.tobytes() for batch in batches}) == 3

    optimizer = torch.optim.AdamW(stock.parameters(), 1e-4, weight_decay=0)
    schedule = get_linear_schedule_with_warmup(optimizer, 0, 3)
    for batch in batches:
        optimizer.zero_grad()
        stock_loss(stock, batch).backward()
        torch.nn.utils.clip_grad_norm_(stock.parameters(), 1.0)
        optimizer.step()
        schedule.step()
    torch.testing.assert_close(model.state_dict(), stock.state_dict(), atol=1e-5, rtol=0)
