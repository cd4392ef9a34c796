"""Regular expressions by RE2, whose syntax Go shares and whose time is linear in the text."""

from collections.abc import Iterator
from typing import Any

from .errors import ExpressionError, excerpt
from .gostrings import from_bytes, to_bytes
from .limits import MAX_PATTERN_LENGTH, check_length, spend

_MAX_PROGRAM_BYTES = 2 << 20


class Pattern:
    def __init__(self, source: str) -> None:
        import re2  # type: ignore[import-untyped]

        options = re2.Options()
        options.log_errors = False
        options.max_mem = _MAX_PROGRAM_BYTES
        check_length(source, MAX_PATTERN_LENGTH)
        spend(10 + len(source) + 200 * source.lower().count("\\p"))  # a Unicode class is hundreds of ranges
        try:
            self._compiled = re2.compile(to_bytes(source), options)  # re2 caches these
        except re2.error as error:
            cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
            spend(50_000 if "too large" in cause else 50)
            raise ExpressionError(f"{excerpt(source)} is not a regular expression: {cause[:120]}") from None
        self._size: int = self._compiled.programsize
        spend(self._size // 2)
        self.group_numbers: dict[bytes, int] = dict(self._compiled.groupindex)
        self.group_count: int = self._compiled.groups

    def matches(self, text: str) -> bool:
        return next(self.find_all(to_bytes(text)), None) is not None

    def find_all(self, data: bytes) -> Iterator[Any]:
        """Successive matches. As in Go, an empty match right after another does not count."""
        spend(len(data) * self._size // 256)
        position, last_end = 0, -1
        while position <= len(data) and (match := self._compiled.search(data, position)):
            start, end = match.span()
            if end != last_end:
                yield match
            # A search may read on to the end of the text, so many searches are not linear.
            spend(4 + self._compiled.groups + (len(data) - end) * self._size // 8192)
            last_end = position = end
            if start == end:
                position += len(to_bytes(from_bytes(data[end : end + 4])[:1])) or 1
