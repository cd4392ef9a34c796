"""A SQLite column may hold anything, so its type is the narrowest one that loses none of its values."""

import re

_TIME = re.compile(
    r"\d{4}-\d\d-\d\d(?P<clock>[ T]\d\d:\d\d(:\d\d(\.\d{1,6}0*)?)?(?P<zone>Z|[+-]\d\d:?\d\d)?)?", re.ASCII
)
_EXACT_IN_A_FLOAT = 2**53
_ZONED = "TIMESTAMP WITH TIME ZONE"
_BY_DECLARATION = (
    ("BOOL", "BOOLEAN"),
    ("INT", "BIGINT"),
    ("REAL|FLOA|DOUB|NUMERIC|DECIMAL", "DOUBLE"),
    ("DATETIME|TIMESTAMP", "TIMESTAMP"),
    ("DATE", "DATE"),
    ("BLOB", "BLOB"),
    ("JSON", "JSON"),
)
_NARROWEST_FIRST = (
    ("BIGINT", {"bit", "integer", "long"}),
    ("DOUBLE", {"bit", "integer", "float"}),
    ("BLOB", {"bytes"}),
    ("DATE", {"date"}),
    ("TIMESTAMP", {"date", "time"}),
    (_ZONED, {"date", "time", "zoned"}),
)


class Witness:
    """Sees the values of one column go by."""

    def __init__(self, declared: str) -> None:
        self._declared = next(
            (name for words, name in _BY_DECLARATION if re.search(words, declared.upper())), "VARCHAR"
        )
        self._expects_times = self._declared in ("DATE", "TIMESTAMP")
        self._seen: set[str] = set()

    def spell(self, value: str | int | float | bytes) -> str:
        if isinstance(value, str):
            time = _TIME.fullmatch(value) if self._expects_times else None
            self._seen.add("text" if not time else "zoned" if time["zone"] else "time" if time["clock"] else "date")
            return value
        if isinstance(value, bytes):
            self._seen.add("bytes")
            return value.hex()
        if isinstance(value, float):
            self._seen.add("float")
        else:
            self._seen.add("bit" if value in (0, 1) else "integer" if abs(value) <= _EXACT_IN_A_FLOAT else "long")
        return repr(value)

    def verdict(self) -> str:
        as_declared = {
            "BOOLEAN": {"bit"},
            "JSON": {"text", "bit", "integer", "long", "float"},
            **dict(_NARROWEST_FIRST),
        }
        if self._seen <= as_declared.get(self._declared, set()):
            return self._declared
        return next((name for name, holds in _NARROWEST_FIRST if self._seen <= holds), "VARCHAR")
