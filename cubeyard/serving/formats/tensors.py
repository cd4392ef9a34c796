"""What the readers of all formats do with the tensors that a file declares."""

from collections.abc import Iterable
from itertools import islice
from typing import TypeVar

from cubeyard.serving.formats.wire import DamageError
from cubeyard.serving.signatures import ANY_SIZE, Datatype, Signature, TensorSpec

MOST_TENSORS = 10_000
MOST_DIMENSIONS = 64
Item = TypeVar("Item")
Declared = TensorSpec | str
"""A tensor, or the name of something that the protocol cannot carry."""


def at_most(most: int, what: str, items: Iterable[Item]) -> list[Item]:
    if len(taken := list(islice(items, most + 1))) > most:
        raise DamageError(f"it declares more than {most:,} {what}")
    return taken


def declare(name: str, datatype: Datatype | None, sizes: Iterable[int | None] | None) -> Declared:
    if datatype is None:
        return name
    spec = TensorSpec(name=name, datatype=datatype)
    if sizes is not None:
        shape = at_most(MOST_DIMENSIONS, "dimensions in a tensor", sizes)
        spec["shape"] = [ANY_SIZE if size is None or size < 0 else size for size in shape]
    return spec


def signature_of(inputs: Iterable[Declared], outputs: Iterable[Declared]) -> tuple[Signature | None, tuple[str, ...]]:
    """With remarks. An output can be done without, and an input cannot."""
    taken, given = at_most(MOST_TENSORS, "inputs", inputs), at_most(MOST_TENSORS, "outputs", outputs)
    unfit = "is no tensor of a type that the Open Inference Protocol has"
    if name := next((repr(each) for each in taken if isinstance(each, str)), None):
        return None, (f"The input {name} {unfit}, so there is no signature.",)
    left_out = [f"The output {each!r} {unfit}, and is not in the signature." for each in given if isinstance(each, str)]
    return Signature(inputs=_tensors(taken), outputs=_tensors(given)), tuple(left_out[:5])


def _tensors(declared: list[Declared]) -> list[TensorSpec]:
    return [each for each in declared if not isinstance(each, str)]
