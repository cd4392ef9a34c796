from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from cubeyard.serving.runtimes.interface import Piece, Sampling
from cubeyard.serving.runtimes.texts import Detokenizer, Stops
from cubeyard.serving.runtimes.transformers.answers import Answer
from cubeyard.serving.runtimes.transformers.prompts import Prompts
from cubeyard.serving.runtimes.transformers.scheduling import Scheduler


class LanguageModel:
    platform = "transformers"

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self._prompts, self._scheduler = Prompts(tokenizer, model), Scheduler(model)
        self.provider = str(model.device)

    def generate(
        self, prompt: str | Sequence[Mapping[str, str]], sampling: Sampling, is_wanted: Callable[[], bool]
    ) -> Iterator[Piece]:
        """Any number of threads may be in here. Each token gives a piece, which may be empty."""
        prompts, is_chat = self._prompts, not isinstance(prompt, str)
        tokens = prompts.tokens_of(prompt)
        room = prompts.context - len(tokens)
        ends = prompts.ends_of_turn if is_chat else prompts.ends_of_text
        answer = Answer(tokens, min(room, sampling.max_tokens or room), ends, sampling, is_wanted)
        # A completion goes on from its prompt, so its first word keeps the space before it.
        text, stops, count = Detokenizer(prompts.decode, () if is_chat else tokens), Stops(sampling.stop), 0
        self._scheduler.submit(answer)
        try:
            while (chosen := answer.chosen.get()) is not None:
                if isinstance(chosen, Exception):
                    raise chosen
                (token, reason), count = chosen, count + 1
                new = ("" if reason == "stop" else text.add(token)) + (text.rest() if reason else "")
                shown = stops.let_through(new, is_last=reason is not None)
                if stops.is_reached or reason:
                    yield Piece(shown, "stop" if stops.is_reached else reason, len(tokens), count)
                    return
                yield Piece(shown)
        finally:
            answer.is_over = True
