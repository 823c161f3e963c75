"""Continued masked-language training, one step at a time."""

import logging
import time

import numpy as np
import torch
from accelerate import Accelerator
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from trialvec.runtime.errors import Skip
from trialvec.settings.embeddings import BertTraining
from trialvec_jobs.bert.checkpoints import Checkpoint, Checkpoints
from trialvec_jobs.bert.device import Budget, precision_for
from trialvec_jobs.bert.masking import Masked, mask, summed_loss
from trialvec_jobs.bert.passages import Passages

log = logging.getLogger(__name__)

LOG_SECONDS = 30


class MlmTraining:
    """A step's masks and dropout follow from the seed and its number, so a checkpoint needs no generator."""

    def __init__(
        self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, settings: BertTraining, seed: int
    ) -> None:
        self.model, self.tokenizer, self.settings, self.seed = model, tokenizer, settings, seed
        self.accelerator = Accelerator(mixed_precision=precision_for(model.device))
        self.optimizer = self.accelerator.prepare(torch.optim.Adam(model.parameters(), fused=True))
        self.budget = Budget(model.device)
        self.step = 0
        self.seconds = 0.0  # spent on steps, by this attempt and those that it resumes

    def run(self, passages: Passages, checkpoints: Checkpoints, label: str) -> None:
        if checkpoint := checkpoints.latest():
            self.restore(checkpoint)
            log.info("%s: resumed at step %d", label, self.step)
        del checkpoint  # a second copy of the weights
        size, epochs = self.settings.batch_size, self.settings.epochs
        steps = epochs * passages.steps(size)
        losses, tokens, since = [], 0, time.perf_counter()
        for batch in passages.batches(size, epochs, self.seed, self.step):
            losses.append(self.advance(batch, steps))
            tokens += sum(map(len, batch))
            due = checkpoints.due()
            if due or self.step == steps or time.perf_counter() - since > LOG_SECONDS:
                loss = torch.stack(losses).mean().item()  # waits for a GPU, so the clock is read after it
                seconds = time.perf_counter() - since
                self.seconds += seconds
                log.info(
                    "%s: step %d of %d, loss %.3f, %.0f tokens/s",
                    label,
                    self.step,
                    steps,
                    loss,
                    tokens / seconds,
                )
                if due:
                    checkpoints.save(self.checkpoint())
                losses, tokens, since = [], 0, time.perf_counter()

    def advance(self, passages: list[np.ndarray], steps: int) -> torch.Tensor:
        """One step of `steps`, with the defaults of transformers' Trainer. Returns the loss."""
        rng = np.random.default_rng([self.seed, 2, self.step])
        batch = mask(passages, self.tokenizer, self.settings.masked, rng)
        torch.manual_seed(int(rng.integers(1 << 32)))
        if not self.model.training:
            self.model.train()
        loss = self.gradients(batch)
        self.accelerator.clip_grad_norm_(self.model.parameters(), 1.0)
        self.optimizer.param_groups[0]["lr"] = self.settings.learning_rate * (1 - self.step / steps)
        self.optimizer.step()
        self.step += 1
        return loss

    def gradients(self, batch: Masked) -> torch.Tensor:
        """Leaves the gradients of the whole batch's mean loss, in however many parts it has to go."""
        asked = max(1, batch.asked)

        def in_parts(tokens: int) -> torch.Tensor:
            self.optimizer.zero_grad()  # a pass that ran out of memory may have left some
            losses = []
            for part in batch.parts(tokens):
                with self.accelerator.autocast():
                    loss = summed_loss(self.model, part) / asked
                self.accelerator.backward(loss)
                losses.append(loss.detach())
            return torch.stack(losses).sum()

        return self.budget.within(in_parts)

    def held_out_loss(self, passages: Passages) -> float:
        """In float32, and with the same masks for every arm and seed."""
        rng = np.random.default_rng(0)
        batch = mask(passages.ids, self.tokenizer, self.settings.masked, rng) if passages.ids else None
        if batch is None or not batch.asked:
            raise Skip("the held-out documents are too few to measure BERT's loss; raise bert.held_out")
        self.model.eval()
        with torch.no_grad():
            total = self.budget.within(
                lambda tokens: sum(summed_loss(self.model, part).item() for part in batch.parts(tokens))
            )
        return total / batch.asked

    def checkpoint(self) -> Checkpoint:
        tensors = {f"weights/{name}": weights for name, weights in self._weights().items()}
        for number, state in self.optimizer.state_dict()["state"].items():
            tensors |= {f"{number}/{name}": tensor for name, tensor in state.items()}
        scaler = self.accelerator.scaler
        facts = {
            "seconds": self.seconds,
            "scaler": scaler.state_dict() if scaler else None,
            "budget": {self.model.device.type: self.budget.tokens},  # a batch's parts decide its dropout
        }
        return Checkpoint(self.step, tensors, facts)

    def restore(self, checkpoint: Checkpoint) -> None:
        groups: dict[str, dict[str, torch.Tensor]] = {}
        for key, tensor in checkpoint.tensors.items():
            group, _, name = key.partition("/")
            groups.setdefault(group, {})[name] = tensor
        saved = groups.pop("weights")
        with torch.no_grad():
            for name, weights in self._weights().items():
                weights.copy_(saved[name])
        state = {int(number): found for number, found in groups.items()}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": state})
        if self.accelerator.scaler and checkpoint.facts["scaler"]:
            self.accelerator.scaler.load_state_dict(checkpoint.facts["scaler"])
        self.budget.tokens = checkpoint.facts["budget"].get(self.model.device.type, self.budget.tokens)
        self.step, self.seconds = checkpoint.step, checkpoint.facts["seconds"]

    def _weights(self) -> dict[str, torch.Tensor]:
        """With the buffers, in which some models keep running statistics."""
        return dict([*self.model.named_parameters(), *self.model.named_buffers()])
