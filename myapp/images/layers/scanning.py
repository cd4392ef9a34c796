"""Looks for secrets in what is about to be pushed."""

from collections.abc import Iterable

from myapp.compute.masking import can_be_masked, spellings
from myapp.errors import ConflictError

_LEAST_TELLING_PART = 20
_FRAME = b"-----"
_LISTS_OF_HOSTS = ("NO_PROXY", "no_proxy", "PIP_TRUSTED_HOST", "UV_INSECURE_HOST")

Secret = tuple[str, bytes]
"""How to name it, and its value."""


def of_project(secrets: Iterable[tuple[str, bytes]]) -> list[Secret]:
    """Settings are kept as secrets too, and `localhost` is in nearly every package."""
    return [
        (f"the value of the project's secret {name}", value) for name, value in secrets if name not in _LISTS_OF_HOSTS
    ]


class Scanner:
    def __init__(self, secrets: Iterable[Secret]) -> None:
        self._names = {spelling: name for name, value in secrets for spelling in _telling_spellings(value)}
        self._overlap = max(map(len, self._names), default=1) - 1

    def check(self, place: str, data: bytes, before: bytes = b"") -> bytes:
        """Returns what to pass as `before` with the next block of the same file."""
        text = before + data
        for spelling, name in self._names.items():
            if spelling in text:
                raise ConflictError(
                    f"{place} holds {name}, so nothing was pushed. Remove it from there or exclude the file, and try "
                    "again."
                )
        return self._end_of(text)

    def find(self, blocks: Iterable[bytes]) -> set[str]:
        """The names of those that the blocks hold."""
        found, text = set[str](), b""
        for block in blocks if self._names else ():
            text = self._end_of(text) + block
            found.update(name for spelling, name in self._names.items() if spelling in text)
        return found

    def _end_of(self, text: bytes) -> bytes:
        return text[-self._overlap :] if self._overlap else b""


def _telling_spellings(value: bytes) -> list[bytes]:
    """Logs also mask each line of a secret. But `-----BEGIN PRIVATE KEY-----` is in many innocent programs."""
    if not can_be_masked(value):
        return []
    whole = value.strip()
    if b"\n" in whole:
        return [whole, *(each for each in spellings([value]) if len(each) >= len(whole) or _is_key_like(each))]
    found = [each for each in spellings([value]) if len(each) >= min(len(whole), _LEAST_TELLING_PART)]
    return [each for each in found if not any(other != each and other in each for other in found)]


def _is_key_like(line: bytes) -> bool:
    return len(line) >= _LEAST_TELLING_PART and _FRAME not in line and b" " not in line
