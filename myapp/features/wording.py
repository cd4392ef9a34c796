"""Words that several messages about features share."""

from difflib import get_close_matches

from myapp.engine.diagnosis import excerpt
from myapp.features.finding import some_of


def rows_text(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"


def missing_column(title: str, name: str, columns: list[str]) -> str:
    spellings = {each.casefold(): each for each in columns}
    close = get_close_matches(name.casefold(), spellings, n=1, cutoff=0.8)
    advice = f"Did you mean {spellings[close[0]]}?" if close else f"It has: {some_of(columns)}."
    return f"There is no column {excerpt(name)!r} in {title}. {advice}"
