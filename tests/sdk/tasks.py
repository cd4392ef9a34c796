"""Tasks and pipelines that run both on this machine and on the cluster."""

import json
from typing import Any, NamedTuple

from cubeyard import dsl


@dsl.task
def same(value: Any) -> Any:
    return value


@dsl.task
def same_text(text: str) -> str:
    return text


@dsl.task
def same_list(values: list) -> list:
    return values


@dsl.task
def add(a: int, b: int = 1) -> int:
    return a + b


@dsl.task
def fail(message: str = "boom") -> int:
    raise RuntimeError(message)


@dsl.task
def write(text: str, file: dsl.OutputPath) -> None:
    file.write_text(text)


@dsl.task
def read(file: dsl.InputPath) -> str:
    return file.read_text()


@dsl.task
def read_all(files: list[dsl.InputPath]) -> list[str]:
    return [file.read_text() for file in files]


class Journeys(NamedTuple):
    direct: Any
    looped: Any
    embedded: Any
    chosen: Any


@dsl.pipeline
def passed_on(values: list) -> Journeys:
    """Each result is `values` again, after another of the ways that a value can take."""
    first = same_list(values)
    with dsl.ParallelFor(first.output) as item:
        each = same(item)
    with dsl.Condition(first.output != ["never"]):
        taken = same_list(first.output)
    with dsl.Else():
        other = same_list([])
    embedded = same({"inner": [first.output]})
    return Journeys(first.output, dsl.Collected(each.output), embedded.output, dsl.OneOf(taken.output, other.output))


def expected_of(values):
    return {"direct": values, "looped": values, "embedded": {"inner": [values]}, "chosen": values}


def exactly(value):
    """Tells 1 from 1.0 and True, 0.0 from -0.0, and one order of keys from another."""
    return json.dumps(value)


def cat(*words, **options):
    """A container whose output is its words, each followed by a bar."""
    command = ["sh", "-c", 'printf "%s|" "$@" > /tmp/out', "sh"]
    return dsl.ContainerOp("cat", "busybox", command, words, file_outputs={"out": "/tmp/out"}, **options)


@dsl.pipeline
def through_containers(text: str, rows: list[dict]):
    returned = same_text(text).output
    first = cat(text, returned, f"<{text}{returned}>")
    with dsl.ParallelFor(rows) as row:
        each = cat(row["value"], first.output)
    script = f"""printf %s {text} '{text}' "{text}" "$GIVEN" > /tmp/out; cat "$0" >> /tmp/out; echo >> /tmp/out"""
    command = ["sh", "-c", script, dsl.as_file(returned)]
    shell = dsl.ContainerOp("shell", "busybox", command, file_outputs={"out": "/tmp/out"}, env={"GIVEN": text})
    return {"looped": dsl.Collected(each.output), "shell": same_text(shell.output).output}


def expected_of_containers(text, words):
    first = f"{text}|{text}|<{text}{text}>|"
    return {"looped": [f"{word}|{first}|" for word in words], "shell": text * 5}
