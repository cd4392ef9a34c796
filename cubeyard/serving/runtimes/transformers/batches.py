"""Answers that share one pass through the model for each token. Their caches are padded on the left to one length."""

import inspect
from typing import Any

import torch
from transformers.cache_utils import DynamicCache, DynamicLayer

from cubeyard.serving.runtimes.transformers.answers import Answer

PROMPT_TOKENS_AT_ONCE = 512
FREE_PADDING = 256
_CACHE_NAMES = ("cache", "cache_params", "state")  # by the architecture and the release of Transformers


class Network:
    """How this architecture is called."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self._takes = set(inspect.signature(model.forward).parameters)
        self._cache_name = next((name for name in _CACHE_NAMES if name in self._takes), "past_key_values")
        with torch.inference_mode():
            _, cache = self.run([[0, 0]], None, None)
        # These kinds of positions are scaled to the longest sequence of a pass.
        rope = str(getattr(model.config.get_text_config(), "rope_parameters", ""))
        self.can_join = (
            type(cache) is DynamicCache
            and all(type(layer) is DynamicLayer and layer.get_seq_length() == 2 for layer in cache.layers)
            and "position_ids" in self._takes
            and not ("dynamic" in rope or "longrope" in rope)
        )

    def run(self, tokens: list[list[int]], cache: Any, lengths: list[int] | None) -> tuple[Any, Any]:
        """The logits after each row, and the cache. `lengths` are the rows' own in the cache, if it is padded."""
        device = self.model.device
        given = {self._cache_name: cache} | ({"logits_to_keep": 1} if "logits_to_keep" in self._takes else {})
        if lengths is not None:
            own, width = torch.tensor(lengths, device=device)[:, None], max(lengths)
            given |= {
                "position_ids": own,
                "attention_mask": (torch.arange(width + 1, device=device) >= width - own).long(),
            }
        result = self.model(input_ids=torch.tensor(tokens, device=device), use_cache=True, **given)
        return result.logits[:, -1], result.get(self._cache_name)


class Batch:
    """It begins as one answer, whose prompt is read in parts so that the others do not stall."""

    def __init__(self, network: Network, answer: Answer) -> None:
        self.answers, self._network = [answer], network
        self._cache: Any = None
        self._lengths = [0]

    def step(self) -> None:
        first, network = self.answers[0], self._network
        if len(self.answers) > 1:
            tokens, lengths = [each.tokens[-1:] for each in self.answers], self._lengths
        else:
            tokens, lengths = (
                [first.tokens[self._lengths[0] :][: PROMPT_TOKENS_AT_ONCE if network.can_join else None]],
                None,
            )
        logits, self._cache = network.run(tokens, self._cache, lengths)
        self._lengths = [length + len(tokens[0]) for length in self._lengths]
        if self._lengths[0] == len(first.tokens):
            for answer, row in zip(self.answers, logits, strict=True):
                answer.choose_from(row)
        if self._cache is None:  # an architecture without one reads all again
            self._lengths = [0]

    def drop_ended(self) -> None:
        kept = [place for place, answer in enumerate(self.answers) if answer.goes_on()]
        if kept and len(kept) < len(self.answers):
            self._lengths = [self._lengths[place] for place in kept]
            width = max(self._lengths)
            for layer in self._cache.layers:
                layer.keys, layer.values = layer.keys[kept, :, -width:], layer.values[kept, :, -width:]
        self.answers = [self.answers[place] for place in kept]

    def suits(self, other: "Batch") -> bool:
        """Not if padding would more than double the memory, as beside one very long prompt."""
        lengths = self._lengths + other._lengths
        is_thrifty = max(lengths) * len(lengths) <= 2 * sum(lengths) + FREE_PADDING * len(lengths)
        return self._network.can_join and self._has_read_prompt() and other._has_read_prompt() and is_thrifty

    def take_in(self, other: "Batch") -> None:
        self.answers += other.answers
        self._lengths += other._lengths
        other.answers = []
        width = max(self._lengths)
        for layer, more in zip(self._cache.layers, other._cache.layers, strict=True):
            layer.keys = torch.cat([_padded(layer.keys, width), _padded(more.keys, width)])
            layer.values = torch.cat([_padded(layer.values, width), _padded(more.values, width)])

    def _has_read_prompt(self) -> bool:
        return 0 < self._lengths[0] == len(self.answers[0].tokens) - 1


def _padded(states: Any, width: int) -> Any:
    return torch.nn.functional.pad(states, (0, 0, width - states.shape[2], 0))
