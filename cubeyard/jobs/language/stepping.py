"""One step of the optimizer.

A step's rows, learning rate and random numbers follow from the seed and its number alone. So a training goes on exactly
from a checkpoint, and its batches are the same with any number of processes.
"""

import math
import random
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import Any

import torch
from torch.nn.parallel import DistributedDataParallel

from cubeyard.jobs.errors import JobError
from cubeyard.jobs.language.ranks import Ranks
from cubeyard.jobs.language.scoring import micro_batches, summed_loss
from cubeyard.jobs.language.settings import Training
from cubeyard.jobs.language.tokenizing import Row

_LARGEST_GRADIENT = 1.0
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")


class Stepper:
    def __init__(self, model: Any, rows: Sequence[Row], training: Training, micro_size: int, ranks: Ranks) -> None:
        self._rows, self._training, self._micro_size, self._ranks = rows, training, micro_size, ranks
        self._per_epoch = math.ceil(len(rows) / training.batch_size)
        self.steps = training.steps or max(1, math.ceil(round(training.epochs * self._per_epoch, 6)))
        self._epoch, self._shuffled = -1, list(rows)
        self.weights = {name: each for name, each in model.named_parameters() if each.requires_grad}
        groups = [
            {"params": [each for each in self.weights.values() if each.dim() > 1]},
            {"params": [each for each in self.weights.values() if each.dim() <= 1], "weight_decay": 0.0},
        ]
        self._optimizer = torch.optim.AdamW(groups, weight_decay=training.weight_decay, fused=True)
        self.scaler = torch.amp.GradScaler(ranks.device.type, enabled=ranks.precision == "float16")
        if training.recompute:
            model.gradient_checkpointing_enable({"use_reentrant": False})
        self._model = model
        if ranks.is_joined:
            has_experts = any("expert" in name for name in self.weights)  # a batch may leave one unused
            self._model = DistributedDataParallel(
                model, find_unused_parameters=has_experts, gradient_as_bucket_view=True
            )

    def learning_rate(self, step: int) -> float:
        training = self._training
        if step <= (warm := math.ceil(training.warmup * self.steps)):
            return training.learning_rate * step / warm
        done = (step - warm - 1) / (self.steps - warm)
        share = {"cosine": (1 + math.cos(math.pi * done)) / 2, "linear": 1 - done, "constant": 1}[training.schedule]
        return training.learning_rate * share

    def take(self, step: int) -> float:
        """Steps count from 1. Returns the mean loss of the batch's tokens."""
        ranks, rows = self._ranks, self._batch(step)
        targets, own = sum(row.targets for row in rows), 0.0
        torch.manual_seed(random.Random(f"{self._training.seed} {step} {ranks.rank}").getrandbits(63))
        self._model.train()
        # A process that is left without rows still takes part in adding the gradients up.
        idle = [Row(rows[0].tokens[:2], bytes(2))]
        batches = micro_batches(rows, self._micro_size, ranks) or [idle]
        for batch in batches:
            with self._model.no_sync() if ranks.is_joined and batch is not batches[-1] else nullcontext():
                loss = summed_loss(self._model, batch, ranks)
                self.scaler.scale(loss * (ranks.size / targets)).backward()  # the processes' gradients are averaged
            own += loss.item()
        mean = ranks.sums(own)[0] / targets
        self.scaler.unscale_(self._optimizer)
        norm = torch.nn.utils.clip_grad_norm_(self.weights.values(), _LARGEST_GRADIENT).item()
        # In float16 a gradient overflows now and then, and the scaler skips that step.
        if not math.isfinite(mean) or not (math.isfinite(norm) or self.scaler.is_enabled()):
            raise JobError(f"The training diverged in step {step}: lower the learning rate, or raise the precision.")
        for group in self._optimizer.param_groups:
            group["lr"] = self.learning_rate(step)
        self.scaler.step(self._optimizer)
        self.scaler.update()
        self._optimizer.zero_grad()
        return mean

    def tensors(self) -> dict[str, Any]:
        """The trained weights, and what the optimizer knows of each."""
        return self.weights | {
            f"{name}/{moment}": value
            for name, weight in self.weights.items()
            for moment, value in self._optimizer.state.get(weight, {}).items()
        }

    def restore(self, tensors: Mapping[str, Any]) -> None:
        for name, weight in self.weights.items():
            weight.detach().copy_(tensors[name])
            if f"{name}/step" in tensors:
                moments = {each: tensors[f"{name}/{each}"].to(weight.device, copy=True) for each in _MOMENTS}
                self._optimizer.state[weight] = moments

    def _batch(self, step: int) -> Sequence[Row]:
        epoch, place = divmod(step - 1, self._per_epoch)
        if epoch != self._epoch:
            self._epoch, self._shuffled = epoch, list(self._rows)
            random.Random(f"{self._training.seed} {epoch}").shuffle(self._shuffled)
        size = self._training.batch_size
        return self._shuffled[place * size : (place + 1) * size]
