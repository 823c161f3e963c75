from types import SimpleNamespace

import pytest
import torch

from trialvec.runtime.errors import Failure
from trialvec_jobs.bert.device import Budget, precision_for, retried_on_device_faults


@pytest.mark.parametrize(("generation", "precision"), [(7, "fp16"), (8, "bf16"), (9, "bf16")])
def test_cards_that_only_emulate_bf16_get_fp16(generation, precision, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: 0)
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda _: SimpleNamespace(major=generation))
    assert precision_for(torch.device("cuda")) == precision


def test_only_a_lack_of_memory_shrinks_the_budget():
    budget = Budget(torch.device("cpu"))
    # The allocator's own refusal: no machine has 2^60 bytes.
    assert budget.within(lambda tokens: torch.empty(1 << 58 if tokens > 300 else tokens)).shape == (256,)
    with pytest.raises(RuntimeError, match="must match"):
        budget.within(lambda tokens: torch.ones(tokens) + torch.ones(3))
    assert budget.tokens == 256


def test_a_fault_of_the_device_ends_with_a_status_that_is_retried():
    with pytest.raises(Failure, match=r"ECC error$") as raised, retried_on_device_faults():
        raise torch.AcceleratorError("CUDA error: uncorrectable ECC error\nFor debugging...")
    assert raised.value.status == 1
