"""Carries text through Argo and Kubernetes unchanged. Internal.

Argo replaces `{{...}}` any number of times. After that Kubernetes, once, turns `$$` into `$` and expands `$(NAME)` in
a container's command and variables. So text travels *escaped*: `$$` for `$`, and a reference to an empty variable
between two braces. Argo finds no tag in it, and Kubernetes' one pass restores it.
"""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

EMPTY_VARIABLE = "CUBEYARD_EMPTY"
"""A container that is given escaped text must define it, before its other variables."""
NOTHING = f"$({EMPTY_VARIABLE})"
MARK = {"cubeyard/values": "literal"}
"""The annotation of a Workflow whose parameters hold escaped text."""
TITLE = "cubeyard/title"
"""A template's annotation with the escaped name to show. Argo fails a node whose own display name is not ASCII."""
JSON_ITEMS = {"cubeyard/item-format": "json"}
"""The annotation of a template that is called for each item of a loop, whose items are strings that hold JSON."""

_ITEM = re.compile(r"\((\d+):([^)]*)\)")
_SPECIAL = re.compile(r"\$(?=[$(]|\Z)|\{(?=\{|\Z)")  # also at the end, since other text may follow
_ESCAPED = re.compile(rf"\$\$|\$\(?{EMPTY_VARIABLE}\)?")  # the name of a loop's node lacks the parentheses
_ESCAPED_EXACTLY = re.compile(rf"\$\$|{re.escape(NOTHING)}")
_NOT_IN_A_STRING = re.compile(r"[\\'{}\x00-\x1f\x7f]")

_Replacements = tuple[tuple[str, str], ...]
_PART_BRACES = ("{{", f"{{{NOTHING}{{")
_ESCAPE: _Replacements = (("$", "$$"), _PART_BRACES, _PART_BRACES)  # twice, for three braces in a row
_UNESCAPE: _Replacements = ((f"{{{NOTHING}", "{"), ("$$", "$"))
# JSON has `$` and `{{` only inside strings, so its text can be escaped without parsing it, which would round its
# numbers. But it may spell them as \u0024 and \u007b; escaped backslashes step aside while those are looked for.
_ESCAPE_JSON: _Replacements = (
    ("\\\\", "\\u005c"),
    *(("\\u0024", "$"), ("\\u007b", "{"), ("\\u007B", "{")),
    ("\\u005c", "\\\\"),
    *_ESCAPE,
)


def escape(text: str) -> str:
    """Ordinary text stays as it is."""
    return _SPECIAL.sub(lambda match: "$$" if match[0] == "$" else "{" + NOTHING, text)


def unescape(escaped: str) -> str:
    return _ESCAPED_EXACTLY.sub(_restored, escaped)


def node_title(annotations: Mapping[str, str], suffix: str) -> str | None:
    """For a node of a template with these annotations. `suffix` names its item and attempt."""
    if not (title := annotations.get(TITLE)):
        return None
    if JSON_ITEMS.items() <= annotations.items() and (item := _ITEM.match(suffix)):
        with suppress(ValueError):
            text = json.loads(f'"{item[2]}"').replace(",\n", ",")
            text = json.loads(text) if text.startswith('"') else text
            if text.isprintable():
                return f"{unescape(title)}({item[1]}:{text}){suffix[item.end() :]}"
    return unescape(title) + _ESCAPED.sub(_restored, suffix)


def escape_json(text: str) -> str:
    """JSON whose strings are escaped, for `withParam`."""
    for old, new in _ESCAPE_JSON:
        text = text.replace(old, new)
    return text


def is_marked(annotations: Mapping[str, Any] | None) -> bool:
    return all((annotations or {}).get(name) == value for name, value in MARK.items())


def quoted(text: str) -> str:
    """A string of the expression language that cannot end its tag."""
    return "'" + _NOT_IN_A_STRING.sub(_spelled_out, text) + "'"


def escaping(expression: str) -> str:
    """An expression that escapes the text of another at run time. Put `NOTHING` between its result and a brace."""
    return _replacing(expression, _ESCAPE)


def escaping_json(expression: str) -> str:
    return _replacing(expression, _ESCAPE_JSON)


def unescaping(expression: str) -> str:
    return _replacing(expression, _UNESCAPE)


def _replacing(expression: str, replacements: Iterable[tuple[str, str]]) -> str:
    for old, new in replacements:
        arguments = (text.replace("\\", "\\\\") for text in (old, new))
        expression = "replace({}, '{}', '{}')".format(expression, *arguments)
    return expression


def _restored(match: re.Match[str]) -> str:
    return "$" if match[0] == "$$" else ""


def _spelled_out(match: re.Match[str]) -> str:
    return "\\" + match[0] if match[0] in "\\'" else f"\\u{ord(match[0]):04x}"
