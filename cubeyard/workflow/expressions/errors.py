"""The package's one error, and the pieces of its messages."""

from collections.abc import Iterable


class ExpressionError(ValueError):
    """An expression that cannot be read or evaluated. `position` is an offset into its text, where one is known."""

    def __init__(self, message: str, position: int | None = None) -> None:
        super().__init__(message)
        self.position = position


def excerpt(text: str, around: int = 0) -> str:
    """Text in backticks, on one printable line, cut to the part near `around`."""
    start = max(0, around - 60) if len(text) > 120 else 0
    shown = "".join(char if char.isprintable() else " " for char in text[start : start + 120])
    return f"`{'...' if start else ''}{shown}{'...' if start + 120 < len(text) else ''}`"


def located(error: ExpressionError, text: str) -> ExpressionError:
    """The same error, with a message that shows the expression and the place in it."""
    if error.position is None:
        return ExpressionError(f"{error} (in {excerpt(text)})")
    column = error.position - text.rfind("\n", 0, error.position)
    line = text.count("\n", 0, error.position) + 1
    place = f"line {line}, column {column}" if "\n" in text.strip() else f"column {error.position + 1}"
    return ExpressionError(f"{error} (at {place} of {excerpt(text, error.position)})", error.position)


def suggestion(name: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    by_lower_case = {candidate.lower(): candidate for candidate in known}
    close = get_close_matches(name[:100].lower(), by_lower_case, n=1, cutoff=0.7)
    return f"; did you mean `{by_lower_case[close[0]]}`?" if close else ""
