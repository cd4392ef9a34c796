"""Writes the text format of Protocol Buffers, in which Triton and TensorFlow Serving are configured."""

from collections.abc import Iterator, Mapping


class Constant(str):
    """Of an enumeration, and so written without quotes."""


def as_text(message: Mapping[str, object]) -> str:
    """A list is a repeated field."""
    return "".join(f"{line}\n" for line in _lines(message))


def _lines(message: Mapping[str, object]) -> Iterator[str]:
    for name, given in message.items():
        values = given if isinstance(given, list) else [given]
        if isinstance(given, list) and given and not isinstance(given[0], Mapping):
            yield f"{name}: [{', '.join(map(_scalar, given))}]"
            continue
        for value in values:
            if isinstance(value, Mapping):
                yield from (f"{name} {{", *(f"  {line}" for line in _lines(value)), "}")
            else:
                yield f"{name}: {_scalar(value)}"


def _scalar(value: object) -> str:
    if isinstance(value, Constant) or not isinstance(value, str):
        return str(value)
    spelled = (chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:03o}" for byte in value.encode())
    return f'"{"".join(spelled)}"'
