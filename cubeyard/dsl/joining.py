"""Reading outputs from outside the loop or the condition that makes them."""

from typing import Any

from cubeyard.dsl import plumbing, sources
from cubeyard.dsl.mistakes import here
from cubeyard.dsl.runtime.launcher import describe
from cubeyard.dsl.sources import UNKNOWN, Source
from cubeyard.dsl.tree import Block, Branch, Declared, Loop, Step, check_reachable, origin, trace_for
from cubeyard.dsl.value_types import FILES, common_type, may_fit
from cubeyard.dsl.values import Value, file_of, source_of, text_of


def Collected(output: Any) -> Any:
    """The list of an output of a loop's items, in their order, without those that a condition left out."""
    reader = trace_for("dsl.Collected").block
    source, step = _produced(output, "dsl.Collected")
    loops = [each for each in step.around() if isinstance(each, Loop) and not reader.is_within(each)] if step else []
    if step and not loops:
        here().report(f"{step.name} is in no loop that has ended here.", "Use dsl.Collected after the `with` block.")
    if not loops:
        return Value(UNKNOWN)
    for loop in loops:
        source = _files(source, loop) if source.is_file else sources.Collection(("list", source.type), loop, source)
    return Value(source)


def OneOf(*outputs: Any) -> Any:
    """The output from whichever branch of a Condition was taken. Give one from each, the Else among them."""
    reader = trace_for("dsl.OneOf").block
    found = [_produced(output, "dsl.OneOf") for output in outputs]
    branches = [
        [each for each in step.around() if isinstance(each, Branch) and not reader.is_within(each)][-1:]
        for _, step in found
        if step
    ]
    if len(branches) < len(found):
        return Value(UNKNOWN)
    taken = [branch for listed in branches for branch in listed]
    chain = taken[0].chain if taken else []
    if not chain or chain[-1].test is not None or len(found) != len(chain) or set(taken) != set(chain):
        here().refuse("dsl.OneOf needs one output from each branch of a dsl.Condition that ends in a dsl.Else.")
    options = [source for source, _ in found]
    if any(each.is_file for each in options):
        options = list(map(file_of, options))
    for option, branch in zip(options, taken, strict=True):
        check_reachable(option, branch, here())
        kinds = options[0].type, option.type
        if isinstance(option, sources.Written) or not (may_fit(*kinds) or may_fit(*kinds[::-1])):
            described = " and ".join(dict.fromkeys(describe(source.type) for source, _ in found))
            here().refuse(f"dsl.OneOf was given {described}.", "Give outputs of one type.")
    kind = common_type(each.type for each in options)
    return Value(
        sources.Alternatives("file" if options[0].is_file and kind == "any" else kind, _choice(chain), tuple(options))
    )


def _produced(output: object, what: str) -> tuple[Source, Step | None]:
    source = source_of(output)
    source = source if source.is_file else text_of(source)
    step = origin(source.whole if isinstance(source, sources.Field) else source)
    if step is None and source is not UNKNOWN:
        here().report(f"{what} takes outputs of tasks.", "Let a task return this value.")
    return source, step


def _choice(chain: list[Branch]) -> Block:
    """Argo can choose between outputs only where a DAG ends, so the branches get one."""
    parent = chain[0].parent
    assert parent
    if parent.is_choice:
        return parent
    choice = parent.add(Block(name="choice", place=chain[0].place, is_choice=True), before=chain[0])
    for branch in chain:
        choice.add(branch)
    return choice


def _files(source: Source, loop: Loop) -> Source:
    """Argo collects no artifacts. So each item's is stored below one key, which a task then fetches."""
    step, outside = origin(source), loop.parent
    assert step
    assert step.parent
    assert outside
    folder = sources.Execution("str", outside)
    keep = step.parent.add(plumbing.keeping(source, folder, loop))
    names = sources.Collection(("list", "str"), loop, keep.output("output"))
    gather = outside.add(plumbing.gathering(names, folder, loop))
    gather.declared["files"] = Declared(FILES)
    return gather.output("files")
