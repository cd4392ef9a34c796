"""Checks of how tasks are named and ordered. Unlike the others, they hold for a skipped task too."""

import unicodedata
from collections.abc import Iterator

from cubeyard.workflow.validation.report import quote
from myapp.pipelines.checking.context import Context, Finding
from myapp.pipelines.graph import GraphTask, OutputValue

MAX_NAME_LENGTH = 128
_NAMES_LISTED = 6
Findings = Iterator[tuple[GraphTask, Finding]]


def names_are_distinct(context: Context) -> Findings:
    names: set[str] = set()
    for task in context.graph.tasks:
        if context.tasks[task.id] is not task:
            yield task, Finding("id", f"Two tasks have the id {quote(task.id)}.", "Delete one and add it again.")
        if not task.name.strip():
            yield task, Finding("name", "The task has no name.", "Give it one.")
        elif len(task.name) > MAX_NAME_LENGTH:
            yield task, Finding("name", f"The name has more than {MAX_NAME_LENGTH} characters.", "Shorten it.")
        elif any(unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") for character in task.name):
            yield task, Finding("name", "The name holds a line break or a control character.", "Remove it.")
        elif task.name in names:
            yield task, Finding("name", f"Another task is named {quote(task.name)}.", "Rename one of the two.")
        names.add(task.name)


def upstream_tasks_exist(context: Context) -> Findings:
    for task in context.graph.tasks:
        for missing in (each for each in task.upstream() if each not in context.tasks):
            for field in _fields_naming(task, missing):
                yield task, Finding(field, f"The task {quote(missing)} no longer exists.", "Remove the connection.")


def has_no_cycle(context: Context) -> Findings:
    """One walk in depth, which reports the edge that closes each cycle."""
    done: set[str] = set()
    for start in context.tasks:
        path = {} if start in done else {start: iter(context.tasks[start].upstream())}
        while path:
            current = next(reversed(path))
            following = next(path[current], None)
            if following is None:
                done.add(path.popitem()[0])
            elif following in path:
                ids, task = list(path), context.tasks[current]
                circle = ids[ids.index(following) :]
                names = [quote(context.tasks[each].name) for each in circle[:_NAMES_LISTED]]
                listed = ", ".join(names) + (" and others" if len(circle) > _NAMES_LISTED else "")
                message = f"{listed} wait for each other." if len(circle) > 1 else "The task waits for itself."
                yield task, Finding(_fields_naming(task, following)[0], message, "Remove one connection of the cycle.")
            elif following in context.tasks and following not in done:
                path[following] = iter(context.tasks[following].upstream())


def _fields_naming(task: GraphTask, other: str) -> list[str]:
    reading = [field for field, value in task.values() if isinstance(value, OutputValue) and value.task == other]
    return [*reading, *(["after"] if other in task.after else [])]
