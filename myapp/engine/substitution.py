"""Replaces `{{...}}` tags in a part of the document."""

from collections.abc import Callable, Container
from typing import Any, TypeVar, cast

from cubeyard.workflow.expressions import ExpressionError, parse_expression, render
from cubeyard.workflow.tags import Tag, find_tags
from myapp.engine.diagnosis import SetupError, excerpt
from myapp.engine.scope import MISSING, Scope

T = TypeVar("T")

SIBLINGS = frozenset({"tasks", "steps"})
MAX_TEXT = 64 * 2**20
"""A recursive template can double a value at each level."""


class _Everything:
    def __contains__(self, _: object) -> bool:
        return True


EVERYTHING: Container[str] = _Everything()


def substitute(value: T, scope: Scope, required: Container[str] = ()) -> T:
    """A copy of `value` with its tags replaced. Parts without tags are shared with the original.

    A tag that cannot be resolved stays for a later pass, unless it starts with a name in `required`.
    """
    return cast(T, _map_text(value, lambda text: _replace_tags(text, scope, required)))


def unevaluated(value: object, scope: Scope) -> list[str]:
    """Why each expression that is still in `value` could not be evaluated."""
    causes = []

    def examine(text: str) -> str:
        for tag in find_tags(text):
            if tag.is_expression:
                try:
                    _evaluate(tag, scope, EVERYTHING)
                except SetupError as error:
                    causes.append(error.diagnosis.cause)
        return text

    _map_text(value, examine)
    return causes


def absent_output(name: str) -> SetupError:
    return SetupError(
        "AbsentOutput",
        f"it reads `{name}`, but that task did not run and the output has no default",
        "Give the output a `valueFrom.default`, give the input a `default`, or use `??` in an expression.",
    )


def _map_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value) if "{{" in value else value
    if isinstance(value, dict):
        mapped: Any = {_map_text(key, change): _map_text(member, change) for key, member in value.items()}
    elif isinstance(value, list):
        mapped = [_map_text(member, change) for member in value]
    else:
        return value
    return value if mapped == value else mapped


def _replace_tags(text: str, scope: Scope, required: Container[str]) -> str:
    pieces, position, size = [], 0, 0
    for tag in find_tags(text):
        replacement = _evaluate(tag, scope, required) if tag.is_expression else _look_up(tag, scope, required)
        if replacement is not None:
            pieces += [text[position : tag.start], replacement]
            position, size = tag.end, size + len(replacement)
            if size > MAX_TEXT:
                cause = f"a value grew past {MAX_TEXT // 2**20} MiB when `{excerpt(tag.body)}` was put in"
                raise SetupError("ValueTooLarge", cause, "Pass large data as an artifact.")
    return "".join([*pieces, text[position:]])


def _look_up(tag: Tag, scope: Scope, required: Container[str]) -> str | None:
    if (text := _text_of(tag.body, scope)) is not None:
        return text
    # In `{{a.{{b}}}}` the inner tag is replaced now and the outer one in a later pass.
    outer, nested, inner = tag.body.rpartition("{{")
    if nested and (text := _text_of(inner.strip(), scope)) is not None:
        return "{{" + outer + text
    if tag.body.partition(".")[0] in required and ".outputs.artifacts." not in tag.body:
        raise _no_value(tag.body)
    return None


def _text_of(name: str, scope: Scope) -> str | None:
    text = scope.text_of(name)
    if text is None and scope.look_up(name) is None:
        raise absent_output(name)
    return text


def _evaluate(tag: Tag, scope: Scope, required: Container[str]) -> str | None:
    try:
        expression = parse_expression(tag.body)
    except ExpressionError:
        pass  # evaluating it reports the same fault, where that matters
    else:
        # Until a template's steps run, even a reference guarded by `??` is only unknown so far.
        deferred = (path for path in expression.references if path[0] not in required and path[0] in SIBLINGS)
        roots = (path[:1] for path in expression.references)
        names = (".".join(path) for path in (*expression.required_references, *deferred, *roots))
        if missing := sorted(name for name in names if scope.look_up(name) is MISSING):
            for name in missing:
                if name.partition(".")[0] in required:
                    raise _no_value(name)
            return None
    try:
        result = scope.evaluate(tag.body)
        if result is None:
            cause = f"the expression `{excerpt(tag.body)}` gave no value"
            raise SetupError("BadExpression", cause, "Add a fallback with `??`.")
        return render(result)
    except (SetupError, ExpressionError) as error:
        if not required:
            return None
        if isinstance(error, SetupError):
            raise
        raise SetupError("BadExpression", str(error), "Correct the expression.") from None


def _no_value(name: str) -> SetupError:
    return SetupError(
        "UnresolvedReference",
        f"`{{{{{excerpt(name)}}}}}` has no value here",
        "Check its spelling, and that the task or loop item that it comes from has produced it.",
    )
