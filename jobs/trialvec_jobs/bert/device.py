"""Where the model runs, in what precision, and how many tokens go through it at a time."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import torch
from accelerate import PartialState
from accelerate.utils.memory import clear_device_cache, should_reduce_batch_size

from trialvec.runtime.errors import Failure, UserError, first_line
from trialvec.runtime.stages import GPU_PROMISED

log = logging.getLogger(__name__)

T = TypeVar("T")

# A CPU is fastest on small parts, which need little padding; a GPU on large ones.
CPU_TOKENS, GPU_TOKENS = 1024, 32768


def find_device() -> torch.device:
    device = PartialState().device
    if device.type != "cpu":
        clear_device_cache(garbage_collection=True)  # an earlier task of this process may have left its model
    elif os.environ.get(GPU_PROMISED) == "1":
        raise UserError(
            f"this task was promised a GPU ({GPU_PROMISED}=1), and torch {torch.__version__} finds none; "
            "check the driver, CUDA_VISIBLE_DEVICES and that torch is built for CUDA, or run without a GPU"
        )
    return device


@contextmanager
def retried_on_device_faults() -> Iterator[None]:
    """A fault of the GPU is none of the task's: on another node it would go on from its checkpoint."""
    try:
        yield
    except torch.AcceleratorError as error:
        raise Failure(f"the GPU failed: {first_line(error)}") from None


def precision_for(device: torch.device) -> str:
    """accelerate's name for it. Cards before Ampere only emulate bf16, which torch counts as support."""
    if device.type != "cuda":
        return "no"
    return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"


class Budget:
    """The most tokens, padding included, in one pass. It is halved for good when memory runs out."""

    def __init__(self, device: torch.device) -> None:
        self.tokens = CPU_TOKENS if device.type == "cpu" else GPU_TOKENS

    def within(self, work: Callable[[int], T]) -> T:
        """`work` takes the budget, and must start from nothing each time that it is called."""
        while True:
            try:
                return work(self.tokens)
            except RuntimeError as error:
                if not should_reduce_batch_size(error):
                    raise
            # Only here has the error's traceback let go of the tensors.
            clear_device_cache(garbage_collection=True)
            if self.tokens <= 8:
                raise UserError(
                    "one text alone does not fit in memory; free the device, lower bert.max_tokens, "
                    "or choose a smaller bert.model"
                )
            self.tokens //= 2
            log.warning("out of memory: going on with at most %d tokens at a time", self.tokens)
