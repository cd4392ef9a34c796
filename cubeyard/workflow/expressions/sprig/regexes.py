"""Sprig's regular-expression functions."""

import re
from itertools import islice

from ..errors import ExpressionError
from ..functions import Function
from ..gostrings import from_bytes, to_bytes
from ..limits import spend, spend_text
from ..patterns import Pattern
from ..values import NilList, Value

_GROUP_REFERENCE = re.compile(rb"\$(?:\$|(\w+)|\{(\w+)\})")


def _matches_if_valid(source: str, text: str) -> bool:
    try:
        return Pattern(source).matches(text)
    except ExpressionError:
        return False


def _find_all(source: str, text: str, limit: int) -> list[str]:
    matches = islice(Pattern(source).find_all(to_bytes(text)), limit if limit >= 0 else None)
    return [from_bytes(match.group()) for match in matches] or NilList()


def _expand(template: bytes, pattern: Pattern, match: Value) -> bytes:
    """`$1`, `${1}` and `$name`. An unknown group is empty, and `$1x` means the group named `1x`."""

    def group(reference: re.Match[bytes]) -> bytes:
        name = reference[1] or reference[2]
        if not name:
            return b"$"
        number = int(name) if re.fullmatch(rb"0|[1-9][0-9]{0,7}", name) else pattern.group_numbers.get(name, -1)
        found: bytes = (match.group(number) if 0 <= number <= match.re.groups else None) or b""
        spend_text(len(found))
        return found

    spend(template.count(b"$"))
    return _GROUP_REFERENCE.sub(group, template)


def _replace(source: str, text: str, replacement: str, *, literal: bool = False) -> str:
    pattern, data, template = Pattern(source), to_bytes(text), to_bytes(replacement)
    pieces, end = [], 0
    for match in pattern.find_all(data):
        spend_text(len(template))
        pieces += [data[end : match.start()], template if literal else _expand(template, pattern, match)]
        end = match.end()
    return from_bytes(b"".join(pieces) + data[end:])


def _split(source: str, text: str, limit: int) -> list[str]:
    pattern, data = Pattern(source), to_bytes(text)
    if limit == 0:
        return NilList()
    if source and not text:
        return [""]
    parts: list[bytes] = []
    start = end = 0
    for match in pattern.find_all(data):
        if len(parts) == limit - 1:
            break
        start = match.start()
        if match.end() > 0:
            parts.append(data[end:start])
        end = match.end()
    return [from_bytes(part) for part in parts + ([data[end:]] if start < len(data) else [])]


_WITH_MUST = {
    "Find": Function("string string", lambda source, text: "".join(_find_all(source, text, 1))),
    "FindAll": Function("string string int", _find_all),
    "ReplaceAll": Function("string string string", _replace),
    "ReplaceAllLiteral": Function("string string string", lambda *arguments: _replace(*arguments, literal=True)),
    "Split": Function("string string int", _split),
}
REGEXES = {
    **{prefix + name: function for name, function in _WITH_MUST.items() for prefix in ("regex", "mustRegex")},
    "regexMatch": Function("string string", _matches_if_valid),
    "mustRegexMatch": Function("string string", lambda source, text: Pattern(source).matches(text)),
    "regexQuoteMeta": Function("string", lambda text: text.translate({ord(c): "\\" + c for c in r"\.+*?()|[]{}^$"})),
}
