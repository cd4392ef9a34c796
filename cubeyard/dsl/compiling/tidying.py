"""Completes the tree that a pipeline's function built, and takes out the blocks that need no DAG."""

from collections.abc import Iterator, Mapping

from cubeyard.dsl import plumbing
from cubeyard.dsl.containers import ContainerWork
from cubeyard.dsl.functions import FunctionWork
from cubeyard.dsl.handles import Task, effective_options
from cubeyard.dsl.options import sources_in
from cubeyard.dsl.resources import ResourceWork
from cubeyard.dsl.sources import Listed, Output, Source, Written
from cubeyard.dsl.tree import Block, Declared, Guard, Leaf, Loop, origin
from cubeyard.workflow.quantities import parse_quantity

DIGEST = "--digest"
"""Ends the name of an output, and of a cached task's argument, that stands for the content of a file."""
_FOR_HELPERS = ("pull_policy", "labels", "annotations", "node_selector", "tolerations")


def tidy(root: Block) -> tuple[Block, Block | None]:
    """Gives the entry point, and the run's exit handler."""
    leaves = [step for step in root.walk() if isinstance(step, Leaf)]
    for leaf in leaves:
        _refuse_pointless_options(leaf)
        for block in leaf.around():
            if block.transformer:
                block.transformer(Task(leaf))
    for leaf in leaves:
        options = effective_options(leaf)
        leaf.options = _only(options, "image", *_FOR_HELPERS) if leaf.is_helper else options
        for request, limit in (("cpu", "cpu_limit"), ("memory_request", "memory")):
            if options.get(limit) and parse_quantity(options.get(request) or 0) > parse_quantity(options[limit]):
                leaf.place.report(f"The {request} of {leaf.name} is more than its {limit}.")
        if leaf.options.get("cache"):
            _add_digests(leaf)
    for loop in [step for step in root.walk() if isinstance(step, Loop)]:
        _unwrap_body(loop)
    if len(root.children) == 1 and isinstance(guard := root.children[0], Guard):
        # As the Workflow's own handler, its failure fails the run.
        entry, on_exit = guard.children
        assert isinstance(entry, Block)
        assert isinstance(on_exit, Block)
        entry.parent = on_exit.parent = None
        entry.name = root.name
        return entry, on_exit
    root.parallelism = None  # the Workflow's own counts tasks at every depth
    return root, None


def _refuse_pointless_options(leaf: Leaf) -> None:
    """Only its own, since defaults and transformers are for tasks of every kind."""
    given = {name for name, value in leaf.options.items() if value is not None}
    if isinstance(leaf.work, ContainerWork):
        given &= {"packages"}
    elif isinstance(leaf.work, ResourceWork):
        given -= {"retries", "retry_delay", "retry_backoff", "timeout", *_FOR_HELPERS[1:]}
    for name in () if isinstance(leaf.work, FunctionWork) else sorted(given):
        leaf.place.report(f"The option {name} has no meaning for {leaf.name}, which is no Python function.")


def _only(options: Mapping[str, object], *names: str) -> dict[str, object]:
    return {name: options[name] for name in names if name in options}


def _add_digests(leaf: Leaf) -> None:
    for name, file in list(_files_read(leaf)):
        leaf.digests[f"{name}{DIGEST}"] = _digest(file, leaf)


def _files_read(leaf: Leaf) -> Iterator[tuple[str, Source]]:
    for name, source in leaf.arguments.items():
        if isinstance(source, Listed) and source.is_file:
            yield from ((f"{name}--{index}", each) for index, each in enumerate(source.members))
        elif source.is_file and not isinstance(source, Written):
            yield name, source


def _digest(file: Source, reader: Leaf) -> Output:
    """A function hashes its own output. Any other file is hashed by a task before its reader."""
    if isinstance(file, Output) and isinstance(file.leaf.work, FunctionWork):
        hasher, name = file.leaf, file.name
    else:
        assert reader.parent
        hasher, name = reader.parent.add(plumbing.fingerprinting(file, reader), before=reader), "files"
        image = ("image",) if isinstance(reader.work, FunctionWork) else ()
        hasher.options = _only(reader.options, "mounts", *image, *_FOR_HELPERS)
        if origin(file) is None:  # any task before the reader may be what writes it
            given = (*reader.arguments.values(), *sources_in(reader.options))
            earlier = (origin(part) for source in given for part in source.walk())
            hasher.after = [*reader.after, *filter(None, earlier)]
    hasher.declared[f"{name}{DIGEST}"] = Declared("str")
    return hasher.output(f"{name}{DIGEST}")


def _unwrap_body(loop: Loop) -> None:
    """A loop of one step needs no DAG for each item."""
    body = loop.children[0]
    if isinstance(body, Block) and len(body.children) == 1:
        loop.children = []
        loop.add(body.children[0])
