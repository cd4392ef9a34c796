"""Turns examples into tokens, and marks those that the loss counts."""

import hashlib
from array import array
from collections.abc import Iterator
from typing import Any, NamedTuple

from jinja2 import TemplateError

from cubeyard.jobs.errors import JobError, counted, first_line
from cubeyard.jobs.language.lines import DataFile, Example
from cubeyard.jobs.language.telling import tell

PLAIN_CHAT = (
    "{{ bos_token or '' }}"
    "{% for message in messages %}"
    "{{ message.role | capitalize ~ ':\\n' ~ message.content }}"
    "{{ eos_token if message.role == 'assistant' else '\\n' }}"
    "{% endfor %}"
    "{% if add_generation_prompt %}{{ 'Assistant:\\n' }}{% endif %}"
)


class Row(NamedTuple):
    tokens: "array[int]"
    counts: bytes
    """For each token, 1 if the loss counts it. The first never is, since nothing predicts it."""

    @property
    def targets(self) -> int:
        return self.counts.count(1)


class Rows(NamedTuple):
    rows: list[Row]
    examples: int
    digest: str
    """Of the tokens, so it also changes with the tokenizer and the length."""


def read_rows(file: DataFile, tokenizer: Any, length: int) -> Rows:
    rows: list[Row] = []
    examples, cut, left_out, digest = 0, [], [], hashlib.sha256()
    for example in file.examples():
        if example.form == "chat" and not tokenizer.chat_template:
            tokenizer.chat_template = PLAIN_CHAT
            tell("The model has no chat template, so it gets a plain one.")
        try:
            whole = list(marked(example, tokenizer))
        except TemplateError as error:
            raise JobError(file.fault(example.line, f"does not suit the chat template: {first_line(error)}")) from None
        # Text goes on in further rows, each starting with the last token of the one before. An answer needs its prompt.
        fitted = [
            Row(array("I", tokens[start : start + length]), bytes([0, *counts[start + 1 : start + length]]))
            for tokens, counts in whole
            for start in (range(0, len(tokens), length - 1) if example.form == "text" else [0])
        ]
        if not (fitted := [row for row in fitted if row.targets]):
            left_out.append(example.line)
            continue
        if example.form != "text" and any(any(counts[length:]) for _, counts in whole):
            cut.append(example.line)
        examples += 1
        rows += fitted
        for row in fitted:
            digest.update(row.tokens.tobytes() + row.counts)
    if not rows:
        raise JobError(f"No answer in the {file.what} begins within {length} tokens: raise `max_length`.")
    for lines, what in ((cut, "Cut"), (left_out, "Left out, for having no answer")):
        if lines:
            amount = counted(len(lines), "example")
            tell(f"{what} after {length} tokens: {amount} of the {file.what}, the first in line {lines[0]}.")
    return Rows(rows, examples, digest.hexdigest())


def marked(example: Example, tokenizer: Any) -> Iterator[tuple[list[int], list[bool]]]:
    """Sequences of tokens, with whether each is learned.

    A prompt and its answer are tokenized together, as the model will meet them. A token that spans both is learned.
    """
    if example.form == "chat":
        yield from _marked_chat(example, tokenizer)
        return
    tokens = tokenizer(example.prompt + example.text, verbose=False).input_ids
    if tokens[-1:] != [tokenizer.eos_token_id]:
        tokens.append(tokenizer.eos_token_id)
    yield tokens, _after(tokenizer(example.prompt, verbose=False).input_ids, tokens)


def _marked_chat(example: Example, tokenizer: Any) -> Iterator[tuple[list[int], list[bool]]]:
    """An answer is what the template adds for it. Few templates mark that themselves."""
    messages = [{"role": each.role, "content": each.content} for each in example.messages]

    def tokens_of(count: int, *, asking: bool) -> list[int]:
        text = tokenizer.apply_chat_template(messages[:count], tokenize=False, add_generation_prompt=asking)
        # The line break after the end of a turn is the template's, and never the model's.
        return list(tokenizer(text if asking else text.rstrip(), add_special_tokens=False, verbose=False).input_ids)

    tokens: list[int] = []
    counts: list[bool] = []
    for place in (place for place, each in enumerate(example.messages) if each.is_learned):
        longer = tokens_of(place + 1, asking=False)
        if longer[: len(tokens)] != tokens:  # the template rewrites earlier turns, as by dropping their reasoning
            yield tokens, counts
            counts = []
        tokens, counts = longer, counts + _after(tokens_of(place, asking=True), longer)[len(counts) :]
    yield tokens, counts


def _after(prompt: list[int], tokens: list[int]) -> list[bool]:
    pairs = enumerate(zip(prompt, tokens, strict=False))
    shared = next((place for place, (one, other) in pairs if one != other), min(len(prompt), len(tokens)))
    return [place >= shared for place in range(len(tokens))]
