"""Writes a container's command, some of whose words and files are decided at run time. Internal."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from cubeyard.dsl.texts import Computed, Piece, as_expression, as_field


@dataclass(frozen=True)
class Choice:
    """Words that depend on a value which is known only at run time."""

    test: str
    then: "list[CommandWord]"
    otherwise: "list[CommandWord]"


CommandWord = tuple[Piece, ...] | Choice


def has_choice(words: Sequence[CommandWord]) -> bool:
    return any(isinstance(word, Choice) for word in words)


def command(words: Sequence[CommandWord], files: Mapping[str, Piece]) -> list[str]:
    """Where Argo cannot do it, `sh` writes the files and picks the words. Its script names values by position."""
    chooses = has_choice(words)
    fixed = [] if chooses else [as_field(joined([word])) for word in words]
    if not chooses and not files:
        return fixed
    given: list[str] = []

    def position(*pieces: Piece) -> str:
        given.append(as_field(pieces))
        return f'"${{{len(given)}}}"'

    def pick(words: Sequence[CommandWord]) -> str:
        lines = [
            f"if [ {position(Computed(f'string({word.test})'))} = true ]; "
            f"then {pick(word.then)}; else {pick(word.otherwise)}; fi"
            if isinstance(word, Choice)
            else f'set -- "$@" {position(*word)}'
            for word in words
        ]
        return "; ".join(lines) or ":"

    script = [f"printf %s {position(text)} > {position(path)} || exit" for path, text in files.items()]
    script += [pick(words)] if chooses else []
    script += [f"shift {len(given)}", 'exec "$@"']
    return ["sh", "-c", "\n".join(script), "sh", *given, *fixed]


def joined(words: Sequence[CommandWord]) -> Iterator[Piece]:
    for word in words:
        if isinstance(word, Choice):
            then, otherwise = (as_expression(joined(side)) for side in (word.then, word.otherwise))
            yield Computed(f"({word.test} ? {then} : {otherwise})")
        else:
            yield from word
