"""Turns withItems, withParam and withSequence into items, and collects what the items produced.

An item stays JSON text throughout, so that `2.50` and a 19-digit number reach the task as they were written.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from cubeyard.workflow.expressions import ExpressionError, go_format, go_json
from cubeyard.workflow.limits import MAX_LOOP_ITEMS
from cubeyard.workflow.models import DAGTask, Sequence, WorkflowStep
from myapp.engine.diagnosis import SetupError, excerpt
from myapp.engine.scope import Branch
from myapp.engine.state import Node, Phase
from myapp.engine.values import whole_number

_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_SPACE = re.compile(rf"({_STRING})|\s+")
_PUNCTUATION = re.compile(rf"{_STRING}|[\[\]{{}},]")
_KEY = re.compile(rf"({_STRING}):")
_HTML_ESCAPES = {"<": "\\u003c", ">": "\\u003e", "&": "\\u0026"}
_ESCAPE_HTML = str.maketrans(_HTML_ESCAPES)


def is_loop(step: WorkflowStep | DAGTask) -> bool:
    return bool(step.get("withItems") or step.get("withParam")) or "withSequence" in step


def items_of(step: WorkflowStep | DAGTask) -> list[str]:
    if step.get("withItems"):
        return [go_json(item) for item in step["withItems"]]
    if "withSequence" in step:
        return _sequence(step["withSequence"])
    text = step.get("withParam", "")
    compact = _compact(text)
    if compact == "null":
        return []
    if not compact or not compact.startswith("["):
        raise SetupError(
            "BadLoop",
            f"`withParam` is `{excerpt(text.strip())}`, which is no JSON list",
            'Produce it with a JSON library, as in `["a", "b"]`.',
        )
    items = list(_members(compact))
    _check_count(len(items))
    return items


def item_name(index: int, item: str) -> str:
    """What follows the step's name in the name of an item's node."""
    if item.startswith("{"):
        label = ",".join(sorted(f"{key}:{_bare(value)}" for key, value in _fields(item).items()))
    elif item.startswith("[") or item == "null":
        label = f"[{' '.join(map(_bare, _members(item)))}]"
    else:
        label = _bare(item)
    return f"({index}:{label.replace('(', '').replace(')', '')})"


def item_variable(item: str) -> str | Branch:
    if item.startswith('"'):
        # Go reads half a surrogate pair as U+FFFD; Python would keep it and fail when the text is stored.
        return str(json.loads(item)).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if item.startswith("{"):
        fields = _fields(item)
        text = ",".join(f"{go_json(key)}:{fields[key].translate(_ESCAPE_HTML)}" for key in sorted(fields))
        return Branch(lambda: f"{{{text}}}", {key: _bare(value) for key, value in fields.items()})
    return item.translate(_ESCAPE_HTML)


def collect(nodes: Iterable[Node], declared: Iterable[str]) -> dict[str, Any]:
    """A loop's `outputs`: those of the items that succeeded, in their order."""
    results, rows = [], []
    columns: dict[str, list[str]] = {name: [] for name in declared}
    for node in nodes:
        if node.phase is not Phase.SUCCEEDED or not node.outputs:
            continue
        if row := {given["name"]: given.get("value", "") for given in node.outputs.get("parameters", [])}:
            rows.append(row)
        for name, value in row.items():
            columns.setdefault(name, []).append(value)
        if "result" in node.outputs:
            results.append(_result_as_json(node, node.outputs["result"]))
    parameters = Branch(lambda: go_json(rows), {name: _json_list(values) for name, values in columns.items()})
    return {"result": f"[{','.join(results)}]", "parameters": parameters or "[]"}


def _result_as_json(node: Node, result: str) -> str:
    if compact := _compact(result):
        return compact.translate(_ESCAPE_HTML)
    raise SetupError(
        "ResultNotJson",
        f"a loop's results are collected as JSON, but {excerpt(node.display_name)} printed `{excerpt(result)}`",
        "Print JSON, with quotes around text, or pass the value as an output parameter.",
    )


def _json_list(values: list[str]) -> str:
    if all(_compact(value).startswith(("{", "[")) for value in values):
        try:
            return go_json([json.loads(value) for value in values])
        except (ExpressionError, ValueError):
            pass  # a number past a float's range: Argo then keeps the strings too
    return go_json(values)


def _sequence(sequence: Sequence) -> list[str]:
    start = whole_number(sequence.get("start", 0), "withSequence.start")
    if "end" in sequence:
        end = whole_number(sequence["end"], "withSequence.end")
    elif count := whole_number(sequence.get("count", ""), "withSequence.count"):
        end = start + count - 1
    else:
        return []
    _check_count(abs(end - start) + 1)
    numbers = range(start, end + 1) if start <= end else range(start, end - 1, -1)
    try:
        pattern = sequence.get("format")
        return [json.dumps(go_format(pattern, n), ensure_ascii=False) if pattern else f'"{n}"' for n in numbers]
    except ExpressionError as error:
        raise SetupError("BadLoop", f"`withSequence.format` failed: {error}", "Use a format such as `%03d`.") from None


def _check_count(count: int) -> None:
    if count > MAX_LOOP_ITEMS:
        cause = f"the loop has {count:,} items and the limit is {MAX_LOOP_ITEMS:,}"
        raise SetupError("LoopTooWide", cause, "Let each task handle a batch of items.")


def _compact(text: str) -> str:
    """The JSON text without spaces, or "" if it is not JSON."""

    def refuse(constant: str) -> None:
        raise ValueError(constant)

    try:
        json.loads(text, parse_constant=refuse, parse_int=str)
    except (ValueError, RecursionError):
        return ""
    return _SPACE.sub(lambda match: match[1] or "", text)


def _members(compact: str) -> Iterator[str]:
    """The top-level members of a compact JSON list or object."""
    depth, start = 0, 1
    for match in _PUNCTUATION.finditer(compact):
        mark = match[0]
        depth += (mark in "[{") - (mark in "]}")
        if (mark == "," and depth == 1) or (depth == 0 and match.start() > start):
            yield compact[start : match.start()]
            start = match.end()


def _fields(compact: str) -> dict[str, str]:
    keys = ((_KEY.match(member), member) for member in _members(compact))
    return {str(item_variable(key[1])): member[key.end() :] for key, member in keys if key}


def _bare(compact: str) -> str:
    """JSON text without a string's quotes. Like Argo, it leaves `\\n` and `\\"` escaped."""
    for character, escape in _HTML_ESCAPES.items():
        compact = compact.replace(escape, character)
    return compact[1:-1] if compact.startswith('"') else compact
