"""A request's tokens, in the format that the templates train on."""

from collections.abc import Mapping, Sequence
from typing import Any

from jinja2 import TemplateError

from cubeyard.jobs.language.tokenizing import PLAIN_CHAT
from cubeyard.serving.runtimes.devices import in_one_line
from cubeyard.serving.runtimes.interface import ContextError, InputError

_CONTEXT_IF_UNTOLD = 4096
_MOST_CHARACTERS_IN_TOKEN = 32  # on average; more is refused unread, since tokenizing megabytes takes seconds


class Prompts:
    def __init__(self, tokenizer: Any, model: Any) -> None:
        self._tokenizer = tokenizer
        tokenizer.chat_template = tokenizer.chat_template or PLAIN_CHAT
        config = model.config.get_text_config()
        limits = (getattr(config, "max_position_embeddings", None), getattr(config, "max_seq_len", None))
        self.context: int = next(
            (each for each in (*limits, tokenizer.model_max_length) if each and 1 < each < 2**31), _CONTEXT_IF_UNTOLD
        )
        self._vocabulary = model.get_input_embeddings().weight.shape[0]
        configured = model.generation_config.eos_token_id
        ends = configured if isinstance(configured, list) else [configured]
        self.ends_of_text = frozenset({tokenizer.eos_token_id, *ends} - {None})
        self.ends_of_turn = self.ends_of_text | self._end_of_turn()

    def tokens_of(self, prompt: str | Sequence[Mapping[str, str]]) -> list[int]:
        text = prompt if isinstance(prompt, str) else self._written(prompt, asking=True)
        if len(text) > self.context * _MOST_CHARACTERS_IN_TOKEN:
            raise self._too_long(f"{len(text)} characters")
        tokens = self._encode(text, is_chat=not isinstance(prompt, str))
        if len(tokens) >= self.context:
            raise self._too_long(f"{len(tokens)} tokens")
        # On a GPU, an index out of range would end the work of all requests.
        if (highest := max(tokens, default=0)) >= self._vocabulary:
            unknown = self._tokenizer.decode([highest])
            raise InputError(f"The prompt holds the token `{unknown}`, which the model has no weights for.")
        beginning = self._tokenizer.bos_token_id
        return tokens or [self._tokenizer.eos_token_id if beginning is None else beginning]

    def decode(self, tokens: list[int]) -> str:
        return str(self._tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False))

    def _encode(self, text: str, *, is_chat: bool) -> list[int]:
        return list(self._tokenizer(text, add_special_tokens=not is_chat, verbose=False).input_ids)

    def _written(self, messages: Sequence[Mapping[str, str]], *, asking: bool) -> str:
        try:
            return str(
                self._tokenizer.apply_chat_template(list(messages), tokenize=False, add_generation_prompt=asking)
            )
        except TemplateError as error:
            raise InputError(f"The messages do not suit the model's chat template: {in_one_line(error)}.") from None

    def _end_of_turn(self) -> set[int]:
        """A model learns to end an answer as its template does, and its settings may know only the end of a text."""
        chat = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
        try:
            last = self._encode(self._written(chat, asking=False).rstrip(), is_chat=True)[-1:]
        except InputError:
            return set()
        return set() if self.decode(last) else set(last)

    def _too_long(self, amount: str) -> ContextError:
        return ContextError(
            f"The prompt has {amount}, and the model's context holds {self.context} tokens, the answer included. "
            "Shorten the prompt."
        )
