"""One request while it is answered, and how its next token is chosen."""

from collections import Counter
from collections.abc import Callable, Set
from queue import SimpleQueue
from typing import Any, Literal

import torch

from cubeyard.serving.runtimes.interface import Sampling

Reason = Literal["stop", "length"]
_LEAST_TEMPERATURE = 1e-5


class Answer:
    def __init__(
        self, prompt: list[int], most: int, ends: Set[int], sampling: Sampling, is_wanted: Callable[[], bool]
    ) -> None:
        self.tokens = list(prompt)
        self.chosen: SimpleQueue[tuple[int, Reason | None] | Exception | None] = SimpleQueue()
        """Each token, with why it is the last. None once nobody wants more."""
        self.is_over = False
        self._most, self._ends, self._sampling, self._is_wanted = len(prompt) + most, ends, sampling, is_wanted
        self._counts: Counter[int] = Counter()
        self._random: Any = None

    def goes_on(self) -> bool:
        if not self.is_over and not self._is_wanted():
            self.end_with(None)
        return not self.is_over

    def end_with(self, error: Exception | None) -> None:
        self.is_over = True
        self.chosen.put(error)

    def choose_from(self, logits: Any) -> None:
        if not torch.isfinite(logits.max()):
            return self.end_with(RuntimeError("The model computed numbers that are not finite"))
        self.tokens.append(token := self._draw(logits.float()))
        self._counts[token] += 1
        reason: Reason | None = "stop" if token in self._ends else "length" if len(self.tokens) >= self._most else None
        if reason:
            self.is_over = True
        return self.chosen.put((token, reason))

    def _draw(self, logits: Any) -> int:
        asked = self._sampling
        if self._counts and (asked.presence_penalty or asked.frequency_penalty):
            counts = torch.tensor(list(self._counts.values()), device=logits.device)
            logits = logits.clone()
            logits[list(self._counts)] -= asked.presence_penalty + asked.frequency_penalty * counts
        if asked.temperature < _LEAST_TEMPERATURE:
            return int(logits.argmax())
        chances = torch.softmax(logits / asked.temperature, dim=0)
        if asked.top_p < 1:
            ordered, order = chances.sort(descending=True)
            is_needless = ordered.cumsum(0) - ordered >= asked.top_p
            chances[order[1:][is_needless[1:]]] = 0
        if self._random is None:  # its own, so that a seed means the same beside any other requests
            self._random = torch.Generator(logits.device)
            self._random.manual_seed(self._random.seed() if asked.seed is None else asked.seed % 2**64)
        return int(torch.multinomial(chances, 1, generator=self._random))
