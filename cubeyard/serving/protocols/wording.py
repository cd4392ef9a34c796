"""How messages show what a request held. It may be of any size."""

from collections.abc import Iterable

from cubeyard.serving.signatures import TensorSpec
from cubeyard.wording import harmless, shortened

_MOST_LISTED = 30


def quoted(value: object) -> str:
    if isinstance(value, str):
        return f"'{harmless(shortened(value, 100))}'"
    if value is None or isinstance(value, bool):
        return "null" if value is None else str(value).lower()
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    return shortened(str(value), 40)


def described(spec: TensorSpec) -> str:
    return f"{quoted(spec['name'])} ({spec['datatype']}{' ' + str(spec['shape']) if 'shape' in spec else ''})"


def listed(specs: Iterable[TensorSpec]) -> str:
    texts = [*map(described, specs)]
    more = f" and {len(texts) - _MOST_LISTED} more" if len(texts) > _MOST_LISTED else ""
    return (", ".join(texts[:_MOST_LISTED]) or "none") + more
