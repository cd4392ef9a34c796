"""Conditions, loops and exit handlers."""

from typing import Any

from cubeyard.dsl import sources
from cubeyard.dsl.handles import Task
from cubeyard.dsl.mistakes import here
from cubeyard.dsl.runtime.launcher import describe
from cubeyard.dsl.sources import Source, Test
from cubeyard.dsl.tree import Block, Branch, Guard, Loop, check_reachable, origin, trace_for
from cubeyard.dsl.value_types import inner_type, may_fit
from cubeyard.dsl.values import Value, source_of, test_of, text_of

_OPERATORS = {"and": "&", "or": "|"}


class _With:
    _block: Block

    def __init__(self) -> None:
        what = f"dsl.{type(self).__name__}"
        trace_for(what).unopened[self] = (here(), what)

    def _open(self, block: Block) -> None:
        trace = trace_for(f"dsl.{type(self).__name__}")
        trace.unopened.pop(self, None)
        self._outer, self._block, trace.block = trace.block, block, block

    def __exit__(self, error_type: type[BaseException] | None, *rest: object) -> None:
        trace_for(f"dsl.{type(self).__name__}").block = self._outer
        if error_type is None and not self._block.children:
            self._block.place.report(f"This dsl.{type(self).__name__} holds no task.", "Add one, or remove the block.")


class _Branching(_With):
    def __init__(self, test: Test | None, name: str | None, *, follows: bool) -> None:
        super().__init__()
        self._test, self._title, self._follows = test, name, follows

    def __enter__(self) -> None:
        parent, test = trace_for(f"dsl.{type(self).__name__}").block, self._test
        chain: list[Branch] = []
        if self._follows:
            last = parent.children[-1] if parent.children else None
            if not isinstance(last, Branch) or last.test is None:
                here().refuse(f"dsl.{type(self).__name__} must come right after a dsl.Condition or a dsl.Elif.")
            chain = last.chain
        if test:
            check_reachable(test, parent, here())
        tests = [Test("bool", (each.test,), "not") for each in chain if each.test] + ([test] if test else [])
        title = f"{'else if' if chain else 'if'} {_worded(test)}"[:80] if test else "else"
        branch = Branch(
            name=self._title or ("condition" if test else "otherwise"),
            title=self._title or title,
            chain=chain,
            test=test,
        )
        branch.when = Test("bool", tuple(tests), "and")
        chain.append(branch)
        self._open(parent.add(branch))


class Condition(_Branching):
    """Its tasks run only if the test holds, such as `score.output > 0.9`."""

    def __init__(self, test: Value | bool, name: str | None = None) -> None:
        super().__init__(test_of(test), name, follows=False)


If = Condition


class Elif(_Branching):
    def __init__(self, test: Value | bool, name: str | None = None) -> None:
        super().__init__(test_of(test), name, follows=True)


class Else(_Branching):
    def __init__(self, name: str | None = None) -> None:
        super().__init__(None, name, follows=True)


class ParallelFor(_With):
    """Runs its tasks for each item of a list, for at most `parallelism` items at a time."""

    def __init__(self, items: Any, parallelism: int | None = None, *, name: str | None = None) -> None:
        super().__init__()
        self._items = text_of(source_of(list(items) if isinstance(items, range) else items))
        self._parallelism, self._title = checked_parallelism(parallelism), name or ""
        if not may_fit(self._items.type, ("list", "any")):
            here().refuse(f"A loop needs a list, but was given {describe(self._items.type)}.")

    def __enter__(self) -> Any:
        parent = trace_for("dsl.ParallelFor").block
        check_reachable(self._items, parent, here())
        loop = parent.add(Loop(name="loop", title=self._title, items=self._items, parallelism=self._parallelism))
        self._open(loop.add(Block(name="each", title=self._title or "loop")))
        return Value(sources.Item(inner_type(self._items.type), loop))


class ExitHandler(_With):
    """Runs `task` when the tasks of this block have ended, also if they failed or the run was stopped."""

    def __init__(self, task: Task, name: str | None = None) -> None:
        if not isinstance(task, Task):
            here().refuse("dsl.ExitHandler takes a task.", "Call it, as in dsl.ExitHandler(clean_up()).")
        super().__init__()
        self._exit, self._title = task._step, name or ""

    def __enter__(self) -> None:
        parent = trace_for("dsl.ExitHandler").block
        if self._exit.parent is not parent:
            here().refuse(f"The exit task {self._exit.name} belongs to another block.", "Call it in this `with` line.")
        guard = parent.add(Guard(name="exit-handler", title=self._title))
        body = guard.add(Block(name="guarded"))
        guard.add(Block(name="on-exit", defaults={"cache": False})).add(self._exit)
        self._open(body)


def checked_parallelism(parallelism: object) -> int | None:
    if parallelism is None or (type(parallelism) is int and 0 <= parallelism < 2**31):
        return parallelism or None
    here().report("parallelism must be a whole number that is known now.", "Leave it out for no limit.")
    return None


def _worded(source: Source) -> str:
    match source:
        case Test(operator="is"):
            return _worded(source.members[0])
        case Test(operator="not"):
            return f"not ({_worded(source.members[0])})"
        case Test():
            sides = (f"({_worded(each)})" if isinstance(each, Test) else _worded(each) for each in source.members)
            return f" {_OPERATORS.get(source.operator, source.operator)} ".join(sides)
        case sources.Constant():
            return repr(source.value)
        case sources.Field():
            return _worded(source.whole) + "".join(f"[{key!r}]" for key in source.path)
        case sources.Output() if source.name != "output":
            return f"{source.leaf.name}.{source.name}"
        case sources.Parameter():
            return source.name
    return step.name if (step := origin(source)) else type(source).__name__.lower()
