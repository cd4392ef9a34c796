"""The loss: summed over tokens, so that it does not depend on how rows are shared among batches and processes."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

from cubeyard.jobs.language.ranks import Ranks
from cubeyard.jobs.language.tokenizing import Row

_IGNORED = -100
_LARGEST_EXPONENT = 709


class Score(NamedTuple):
    loss: float
    """The mean for a token, in nats."""
    tokens: int

    @property
    def perplexity(self) -> float:
        return math.inf if self.loss > _LARGEST_EXPONENT else math.exp(self.loss)


def micro_batches(rows: Sequence[Row], size: int, ranks: Ranks) -> list[Sequence[Row]]:
    """This process's share, with rows of like length together. No row is repeated to make the shares equal."""
    own = sorted(rows, key=lambda row: -len(row.tokens))[ranks.rank :: ranks.size]
    return [own[start : start + size] for start in range(0, len(own), size)]


def summed_loss(model: Any, rows: Sequence[Row], ranks: Ranks) -> torch.Tensor:
    tokens = torch.zeros(len(rows), max(len(row.tokens) for row in rows), dtype=torch.long)
    present, counts = torch.zeros_like(tokens), torch.zeros_like(tokens, dtype=torch.bool)
    for place, row in enumerate(rows):
        end = len(row.tokens)
        tokens[place, :end], present[place, :end] = torch.tensor(row.tokens), 1
        counts[place, :end] = torch.tensor(list(row.counts))
    targets = tokens.masked_fill(~counts, _IGNORED).roll(-1, 1).to(ranks.device)  # the last gets the ignored first
    with ranks.mixing_precision():
        answer = model(input_ids=tokens.to(ranks.device), attention_mask=present.to(ranks.device), use_cache=False)
    logits = answer.logits.flatten(0, 1).float()
    return torch.nn.functional.cross_entropy(logits, targets.flatten(), ignore_index=_IGNORED, reduction="sum")


def score(model: Any, rows: Sequence[Row], size: int, ranks: Ranks) -> Score:
    model.eval()
    with torch.no_grad():
        own = math.fsum(summed_loss(model, batch, ranks).item() for batch in micro_batches(rows, size, ranks))
    tokens = sum(row.targets for row in rows)
    return Score(ranks.sums(own)[0] / tokens, tokens)
