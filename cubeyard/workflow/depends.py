"""The condition under which a DAG task runs: `depends`, or `dependencies` in the same form."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from cubeyard.workflow.models import DAGTask

TASK_RESULTS = ("Succeeded", "Failed", "Errored", "Skipped", "Omitted", "Daemoned", "AnySucceeded", "AllFailed")
_BARE_RESULTS = ("Succeeded", "Skipped", "Daemoned")
_TOKEN = re.compile(r"(?P<task>[A-Za-z0-9][-A-Za-z0-9]*)(?:\.(?P<result>\w*))?|&&|\|\||\S")
_PRECEDENCE = {"(": 0, "||": 1, "&&": 2, "!": 3}


class Term(NamedTuple):
    """True when the task has any one of the results."""

    task: str
    results: tuple[str, ...]


@dataclass(frozen=True)
class Depends:
    tasks: tuple[str, ...]
    """The tasks that it names, each once, in order of appearance."""

    postfix: tuple[Term | str, ...]
    """Terms and operators in postfix order, so that no size or depth of condition needs recursion."""

    def evaluate(self, has_result: Callable[[str, str], bool]) -> bool:
        """Whether the condition holds, given `has_result("task-a", "Succeeded")`. An empty condition holds."""
        stack = [True]
        for step in self.postfix:
            if isinstance(step, Term):
                stack.append(any(has_result(step.task, result) for result in step.results))
            elif step == "!":
                stack[-1] = not stack[-1]
            else:
                right = stack.pop()
                stack[-1] = (stack[-1] and right) if step == "&&" else (stack[-1] or right)
        return stack[-1]


def parse_depends(text: str) -> Depends:
    """Raises ValueError with a message for the user."""
    return _from_postfix(tuple(_to_postfix(text)) if text.strip() else ())


def task_depends(task: DAGTask, tasks: Mapping[str, DAGTask]) -> Depends:
    """What `task` waits for, however it is spelled. `tasks` holds the DAG's tasks by name."""
    if task.get("depends"):
        return parse_depends(task["depends"])
    postfix: list[Term | str] = []
    for name in task.get("dependencies", ()):
        tolerated = tasks[name].get("continueOn", {}) if name in tasks else {}
        errored = ("Errored",) if tolerated.get("error") else ()
        failed = ("Failed",) if tolerated.get("failed") else ()
        postfix.append(Term(name, _BARE_RESULTS + errored + failed))
        if len(postfix) > 1:
            postfix.append("&&")
    return _from_postfix(tuple(postfix))


def _from_postfix(postfix: tuple[Term | str, ...]) -> Depends:
    return Depends(tuple(dict.fromkeys(step.task for step in postfix if isinstance(step, Term))), postfix)


def _to_postfix(text: str) -> Iterator[Term | str]:
    operators: list[str] = []
    wants_term = True
    for match in _TOKEN.finditer(text):
        token = match[0]
        if wants_term and match["task"]:
            yield _term(match["task"], match["result"])
            wants_term = False
        elif wants_term and token in ("(", "!"):
            operators.append(token)
        elif not wants_term and token in ("&&", "||"):
            while operators and _PRECEDENCE[operators[-1]] >= _PRECEDENCE[token]:
                yield operators.pop()
            operators.append(token)
            wants_term = True
        elif not wants_term and token == ")":
            while operators and operators[-1] != "(":
                yield operators.pop()
            if not operators:
                raise ValueError(f"the ')' at character {match.start() + 1} closes nothing")
            operators.pop()
        else:
            expected = "a task's name" if wants_term else "'&&' or '||'"
            raise ValueError(f"expected {expected} at character {match.start() + 1}, found {token!r}")
    if wants_term:
        raise ValueError("expected a task's name at the end")
    if "(" in operators:
        raise ValueError("a '(' is never closed")
    yield from reversed(operators)


def _term(task: str, result: str | None) -> Term:
    if result is None:
        return Term(task, _BARE_RESULTS)
    if result not in TASK_RESULTS:
        raise ValueError(f"{result!r} is not a result of task {task!r}; the results are {', '.join(TASK_RESULTS)}")
    return Term(task, (result,))
