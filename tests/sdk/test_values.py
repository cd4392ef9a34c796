"""Values arrive as they were sent."""

import math
from typing import Any, Literal, NamedTuple, TypedDict

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from cubeyard import Client, dsl
from cubeyard.dsl.runtime import launcher
from tests.harness import Server
from tests.pipelines.builders import AWKWARD
from tests.sdk.tasks import (
    add,
    cat,
    exactly,
    expected_of,
    expected_of_containers,
    passed_on,
    same,
    same_list,
    same_text,
    through_containers,
)

_PIECES = [*AWKWARD, "\n---\n", ",\n", '"cubeyard-number:1"', "cubeyard--absent", "/tmp/inputs/x", "\x7f", "😀"]
_PLAIN_TEXTS = st.lists(st.sampled_from(_PIECES) | st.text(st.characters(min_codepoint=1, codec="utf-8"))).map("".join)
_TEXTS = _PLAIN_TEXTS | st.text(st.characters(exclude_categories=()), max_size=1)
_NUMBERS = st.integers() | st.integers(-(10**40), 10**40) | st.floats()
JSON = st.recursive(
    _TEXTS | _NUMBERS | st.booleans() | st.none(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(_TEXTS, inner, max_size=4),
    max_leaves=12,
)
HARD = ["".join(_PIECES), "\0\ud800", 3544790567247868102, 1.0, -0.0, math.nan, -math.inf, {"z": [], "a": {"": None}}]
_RUNS = settings(max_examples=12, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))


@_RUNS
@given(st.lists(JSON, min_size=3, max_size=6))
@example(HARD)
@example([])
def test_any_json_comes_back_unchanged_by_every_way(run, values):
    assert exactly(run(passed_on, values=values).outputs) == exactly(expected_of(values))


@_RUNS
@given(_PLAIN_TEXTS, st.lists(st.integers(-(10**30), 10**30) | _PLAIN_TEXTS, min_size=1, max_size=3))
@example("".join(_PIECES), [3544790567247868102, 1e-07, "cubeyard-number:1", [1.0, {"a": "$$"}]])
@example("", [""])
def test_any_text_passes_through_containers_and_shells(run, text, words):
    ended = run(through_containers, text=text, rows=[{"value": word} for word in words])
    shown = [word if isinstance(word, str) else launcher.encode_line(word) for word in words]
    assert ended.outputs == expected_of_containers(text, shown)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(JSON, max_size=4))
def test_encoded_values_hold_nothing_that_argo_would_change_and_split_into_their_items(values):
    text = launcher.encode(values)
    assert not any(special in text for special in ("$", "{{", "\x7f", launcher.VALUE_SEPARATOR))
    items = text[1:-1].split(launcher.ITEM_SEPARATOR) if values else []
    assert [exactly(launcher.parse(item, "any", "item")) for item in items] == list(map(exactly, values))


def test_values_are_unchanged_where_paths_are_rewritten(cli):
    server = Server(cli, env={"CUBEYARD_LOCAL_ISOLATION": "rewrite"})
    ended = Client(server.url, server.token).run(passed_on, {"values": HARD}).wait(progress=False)
    assert exactly(ended.outputs) == exactly(expected_of(HARD))
    server.stop()


def test_constants_are_unchanged_as_arguments_and_as_items(run):
    @dsl.pipeline
    def constants():
        with dsl.ParallelFor(HARD) as item:
            each = same(item)
        return {"whole": same(HARD).output, "items": dsl.Collected(each.output)}

    assert exactly(run(constants).outputs) == exactly({"whole": HARD, "items": HARD})


def test_parameters_keep_their_types_and_defaults(run):
    @dsl.task
    def show(a: str, b: int, c: float, d: bool, e: list[int], f: dict, g: int | None, h: str | None, i: Any) -> str:
        return repr([a, b, c, d, e, f, g, h, i])

    @dsl.pipeline
    def typed(
        a: Literal["no", "10"] = "10",
        b: int = 2**70,
        c: float = 1,
        d: bool = False,
        e: list[int] = [1],  # noqa: B006
        f: dict = {"k": "$(HOME)"},  # noqa: B006
        g: int | None = None,
        h: str | None = None,
        i=3,
    ):
        return show(a, b, c, d, e, f, g, h, i).output

    assert run(typed).output == repr(["10", 2**70, 1.0, False, [1], {"k": "$(HOME)"}, None, None, 3])
    given = {"a": "no", "b": -1, "c": 1e-9, "d": True, "e": [], "f": {}, "g": 0, "h": "null", "i": 4}
    assert run(typed, **given).output == repr(list(given.values()))


class Scores(NamedTuple):
    best: float
    names: list[str]
    rounds: int = 3


class Sizes(TypedDict):
    rows: int
    exact: bool


def test_several_results_go_by_name(run):
    @dsl.task
    def score() -> Scores:
        from collections import namedtuple

        return namedtuple("Again", "names rounds best")(("a", "b"), Scores(0, []).rounds, 1)

    @dsl.task
    async def measure() -> Sizes:
        import numpy

        return Sizes(rows=numpy.int64(7), exact=numpy.True_)

    @dsl.pipeline
    def named():
        scores, sizes = score(), measure()
        return {
            **scores.outputs,
            "sizes": sizes.output,
            "rows": sizes.outputs["rows"],
            "second": same_text(scores.outputs["names"][1]).output,
        }

    expected = {
        "best": 1.0,
        "names": ["a", "b"],
        "rounds": 3,
        "sizes": {"rows": 7, "exact": True},
        "rows": 7,
        "second": "b",
    }
    assert exactly(run(named).outputs) == exactly(expected)


def test_a_containers_text_means_what_its_reader_takes_it_for(run):
    @dsl.task
    def total(numbers: list[int], flag: bool) -> int:
        return sum(numbers) * flag

    def printed(text):
        return dsl.ContainerOp(
            "print", "busybox", ["sh", "-c", 'echo "$0" > /tmp/o', text], file_outputs={"o": "/tmp/o"}
        )

    @dsl.pipeline
    def untyped():
        with dsl.ParallelFor(printed("[20, 22]").output) as item:
            each = printed(item)
        return [total(dsl.Collected(each.output), printed("True").output).output, same(printed("007").output).output]

    assert run(untyped).output == [42, "007"]


def test_a_loops_200_kb_of_results_reach_a_function(run):
    @dsl.task
    def make(letter: str) -> str:
        return letter * 100_000

    @dsl.task
    def lengths(texts: list[str]) -> list[int]:
        return [len(text) for text in texts]

    @dsl.pipeline
    def large():
        with dsl.ParallelFor(["a", "b"]) as letter:
            each = make(letter)
        return lengths(dsl.Collected(each.output)).output

    assert run(large).output == [100_000, 100_000]


@dsl.task
def wrong_result(kind: str) -> dict[str, int]:
    return {"key": {1: 1}, "value": {"a": True}, "whole": {1, 2}}[kind]


@dsl.task
def leave(size: int = 0) -> str:
    return "x" * size or exit(0)


def _branch(test):
    with dsl.Condition(test):
        add(1)


def _loop(items):
    with dsl.ParallelFor(items):
        add(1)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: cat(same([1]).output[-2]), "a value that it reads has no [-2]"),
        (lambda: _branch(same({"deploy": True}).output["deplyo"] == 1), "a value that it reads has no ['deplyo']"),
        (lambda: _branch(cat("yes").output), "a condition needs true or false, but was given yes|"),
        (lambda: _loop(same({}).output), "a loop needs a list"),
        (lambda: _loop(same({"a": 1}).output["a"]), "a loop needs a list"),
    ],
)
def test_a_value_of_another_shape_ends_the_run_in_plain_words(run, build, cause):
    assert run(dsl.pipeline(lambda: build()), "Error").cause.endswith(f": {cause}.")


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: leave(), "called exit() instead of returning"),
        (lambda: leave(2**20), "write it to an OutputPath"),
        (lambda: wrong_result("key"), "a key of its result must be str, but is the int 1"),
        (lambda: wrong_result("value"), "its result['a'] must be int, but is the bool True"),
        (lambda: wrong_result("whole"), "its result must be dict[str, int], but is the set {1, 2}"),
        (lambda: add(same("one").output), "the argument a must be int, but is the str 'one'"),
        (lambda: add(cat("one").output), "the argument a must be int, but is the str 'one|'"),
        (lambda: same(same_list([1]).output[1]), "the argument value is [1] of [1], which has none"),
    ],
)
def test_a_type_that_shows_wrong_only_at_run_time_fails_the_task_with_the_cause(run, build, cause):
    ended = run(dsl.pipeline(lambda: build()), "Failed")
    assert cause in ended.cause
    assert ".py:" in ended.cause
