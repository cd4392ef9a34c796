"""Order, conditions, loops, exit handlers and nested pipelines."""

import math
from pathlib import Path

import pytest

from cubeyard import dsl
from tests.harness import eventually
from tests.sdk.tasks import add, cat, fail, read, read_all, same, same_text, write


@dsl.task
def span(seconds: float = 0.15) -> list[float]:
    import time

    start = time.time()
    time.sleep(seconds)
    return [start, time.time()]


def most_at_once(spans):
    return max(sum(start <= moment < end for start, end in spans) for moment, _ in spans)


def test_outside_a_pipeline_a_task_is_its_function(tmp_path):
    write("text", tmp_path / "file")
    assert (add(2), read(tmp_path / "file"), add.__name__) == (3, "text", "add")


def test_after_orders_tasks_also_across_blocks(run):
    @dsl.pipeline
    def ordered():
        first = span()
        with dsl.ParallelFor([1, 2]):
            middle = span().after(first)
        with dsl.Condition(first.output[0] < 0):
            never = span()
        return [first.output, dsl.Collected(middle.output), span().after(middle, never).output]

    first, middle, last = run(ordered).output
    assert all(first[1] <= start and end <= last[0] for start, end in middle)


def test_a_loops_parallelism_holds_for_whole_items_and_for_each_inner_loop(run):
    @dsl.pipeline
    def limited():
        with dsl.ParallelFor(same(list(range(5))).output, parallelism=2):
            first = span()
            second = span().after(first)
        with dsl.ParallelFor(range(2), parallelism=1), dsl.ParallelFor(range(3), parallelism=2):
            inner = span()
        return [dsl.Collected(first.output), dsl.Collected(second.output), dsl.Collected(inner.output)]

    firsts, seconds, nested = run(limited).output
    assert most_at_once([(one[0], other[1]) for one, other in zip(firsts, seconds, strict=True)]) <= 2
    assert (len(firsts), [len(each) for each in nested]) == (5, [3, 3])
    assert most_at_once([each for inner in nested for each in inner]) <= 2


def test_a_pipelines_parallelism_counts_tasks_at_every_depth(run):
    @dsl.pipeline(parallelism=1)
    def single():
        with dsl.ParallelFor(range(2)):
            inner = span()
        return [span().output, dsl.Collected(inner.output)]

    outer, inner = run(single).output
    assert most_at_once([outer, *inner]) == 1


@pytest.mark.parametrize(("number", "branch"), [(1, "small"), (5, "medium"), (7, "seven"), (2**62 + 1, "large")])
def test_one_branch_is_taken(run, number, branch):
    @dsl.pipeline
    def branching(number: int):
        found = add(number, 0).output
        with dsl.Condition(found < 3):
            first = same_text("small"), write("small")
        with dsl.Elif((found <= 2**62) & ~(number == 7)):
            second = same_text("medium"), write("medium")
        with dsl.Elif(number == 7):
            third = same_text("seven"), write("seven")
        with dsl.Else():
            last = same_text("large"), write("large")
        text, file = (
            dsl.OneOf(*(task.output for task in tasks)) for tasks in zip(first, second, third, last, strict=True)
        )
        return [text, read(file).output]

    ended = run(branching, number=number)
    assert ended.output == [branch, branch]
    suffix = {"small": "", "medium": "-2", "seven": "-3", "large": "-4"}[branch]
    ran = {task.name for task in ended.tasks() if task.phase == "Succeeded"}
    assert ran == {"add", f"same-text{suffix}", f"write{suffix}", "read"}


def test_conditions_compare_by_type(run):
    @dsl.pipeline
    def comparing(text: str, rate: float, flag: bool, absent: int | None = None):
        row, printed = same({"n": 10, "s": "9", "l": [1], "nan": math.nan}).output, cat().output
        holding = [text == "it's {{x}} $$", text > "a", rate < 1e-3, rate < math.inf, flag, absent == None]  # noqa: E711
        holding += [row["n"] > 9, row.s > "10", row["l"] == [1], printed == "|", ~(row["nan"] < 1)]
        holding += [(rate > 1) | flag, text == same_text(text).output]
        return [holding, [~each for each in holding]]

    held, negated = run(comparing, text="it's {{x}} $$", rate=1e-5, flag=True).output
    assert (held, negated) == ([True] * 13, [False] * 13)


def test_collected_leaves_out_what_a_condition_skipped_and_may_be_empty(run):
    @dsl.pipeline
    def filtering(numbers: list[int]):
        with dsl.ParallelFor(numbers) as number, dsl.Condition(number > 1):
            only = add(number)
        with dsl.ParallelFor(numbers) as number:
            first = add(number)
            with dsl.Condition(first.output != 3):
                file = write(f"n{number}")
                with dsl.ParallelFor([10, 20]) as tens:
                    inner = add(number, tens)
        return [dsl.Collected(only.output), read_all(dsl.Collected(file.output)).output, dsl.Collected(inner.output)]

    assert run(filtering, numbers=[1, 2, 3]).output == [[3, 4], ["n1", "n3"], [[11, 21], [13, 23]]]
    assert run(filtering, numbers=[]).output == [[], [], []]


def test_collected_folders_keep_their_order_modes_and_nesting(run):
    @dsl.task
    def make(name: str, folder: dsl.OutputPath) -> None:
        (folder / "empty").mkdir(parents=True)
        (folder / name).touch(0o700)

    @dsl.task
    def listing(folder: dsl.InputPath) -> list[str]:
        return sorted(f"{each.relative_to(folder)}" for each in folder.rglob("*") if each.stat().st_mode & 0o100)

    @dsl.pipeline
    def folders():
        with dsl.ParallelFor(["a", "b"]) as outer, dsl.ParallelFor(["x"]) as inner:
            made = make(outer + inner)
        with dsl.ParallelFor(range(11)) as number:
            file = write(f"{number}")
        return [listing(dsl.Collected(made.output)).output, read_all(dsl.Collected(file.output)).output]

    names, texts = run(folders).output
    assert names == ["0", "0/0", "0/0/ax", "0/0/empty", "1", "1/0", "1/0/bx", "1/0/empty"]
    assert texts == list(map(str, range(11)))


def test_files_come_from_lists_workspaces_and_nowhere(run, client):
    @dsl.task
    def maybe(file: dsl.InputPath | None = None) -> str:
        return file.read_text() if file else "none"

    @dsl.pipeline
    def files(path: dsl.InputPath, absent: dsl.InputPath | None = None):
        made = write("a").output
        texts = [read_all([made, cat("b").output]), read(path), maybe(), maybe(absent), maybe(made)]
        return {"texts": [each.output for each in texts], "file": made}

    ended = run(files, path=Path(client.files.write("sdk/flow.txt", "stored")))
    assert ended.outputs["texts"] == [["a", "b|"], "stored", "none", "none", "a"]
    assert ended.artifact("file").read_text() == "a"


def test_nested_pipelines_take_and_give_values_and_files(run):
    @dsl.pipeline(defaults={"env": {"INNER": "1"}})
    def inner(number: int, file: dsl.InputPath, twice: bool = False):
        first = add(number)
        with dsl.Condition(twice):
            again = add(first.output)
        with dsl.Else():
            kept = add(first.output, 0)
        return {"number": dsl.OneOf(again.output, kept.output), "file": write(f"{read(file).output}+").output}

    @dsl.pipeline
    def outer():
        first = inner(1, write("x").output)
        with dsl.ParallelFor([True, False]) as twice:
            second = inner(first.outputs["number"], first.outputs["file"], twice)
        return [dsl.Collected(second.outputs["number"]), read_all(dsl.Collected(second.outputs["file"])).output]

    assert run(outer).output == [[4, 3], ["x++", "x++"]]


@pytest.mark.parametrize("holds_all", [True, False])
@pytest.mark.parametrize("phase", ["Succeeded", "Failed"])
def test_an_exit_task_runs_last_and_knows_how_its_block_ended(run, holds_all, phase):
    @dsl.pipeline
    def guarded():
        before = "x" if holds_all else read(write("x").output).output
        with dsl.ExitHandler(same_text(f"{before} {dsl.EXIT_STATUS} {dsl.RUN_NAME}").set(name="notify")):
            work = add(1) if phase == "Succeeded" else fail()
        if not holds_all:
            add(work.output).set(name="later")

    ended = run(guarded, phase)
    assert ended.task("notify").output == f"x {phase} {ended.name}"
    if not holds_all:
        assert ended.task("later").phase == ("Omitted" if phase == "Failed" else phase)


@pytest.mark.parametrize("holds_all", [True, False])
def test_an_exit_task_runs_when_the_run_is_stopped(client, holds_all):
    @dsl.pipeline
    def stopped():
        with dsl.ExitHandler(same_text("cleaned") if holds_all else read(write("cleaned").output)):
            span(100)

    started = client.run(stopped)
    eventually(lambda: [task for task in started.tasks() if "span" in task.name and task.phase == "Running"])
    started.stop().wait(check=False, progress=False)
    assert started.task("same-text" if holds_all else "read").output == "cleaned"


def test_a_failing_exit_task_of_the_whole_pipeline_fails_the_run(run):
    @dsl.pipeline
    def unclean():
        with dsl.ExitHandler(fail("cannot clean")):
            add(1)

    assert "cannot clean" in run(unclean, "Failed").cause


def test_names_show_as_typed_and_repeated_ones_are_numbered(run):
    @dsl.task
    def 训练(轮数: int) -> int:
        return 轮数

    @dsl.task
    def contains() -> int:
        return 1

    @dsl.pipeline(name="流程")
    def named():
        add(训练(contains().output).output)
        for name in ("campaña", "Train", "train", "{{x}} $$"):
            add(1).set(name=name)
        add(1)
        with dsl.ParallelFor(["a b", {"lr": 0.1}]) as item:
            same(item)

    names = {task.name for task in run(named).tasks()}
    assert names >= {
        "训练",
        "campaña",
        "Train",
        "train",
        "{{x}} $$",
        "add",
        "add-2",
        "same(0:a b)",
        'same(1:{"lr":0.1})',
    }


def test_an_exception_is_shown_at_the_users_file_and_line(run):
    ended = run(dsl.pipeline(lambda: fail("no good")), "Failed")
    line = fail.function.__code__.co_firstlineno + 2
    assert f'File "tasks.py", line {line}, in fail\n    raise RuntimeError(message)' in ended.logs("fail")
    assert "<string>" not in ended.logs()
    assert "RuntimeError: no good" in ended.cause
