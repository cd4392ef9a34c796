"""Only work that is the same and that succeeded is reused."""

import shutil
import uuid
from pathlib import Path

import pytest

from cubeyard import dsl
from cubeyard.dsl.loading import load_pipeline
from tests.sdk.tasks import cat, read, write


@pytest.fixture
def salt():
    """Keeps tests out of each other's entries."""
    return uuid.uuid4().hex


@dsl.task
def stamp(salt: str, value: int = 0, file: dsl.InputPath | None = None) -> str:
    import uuid

    return uuid.uuid4().hex


def test_nothing_is_cached_unless_asked_for(run, salt):
    pipeline = dsl.pipeline(lambda: stamp(salt).output)
    assert run(pipeline).output != run(pipeline).output


def test_a_hit_is_visible_and_needs_the_same_inputs_image_and_environment(run, salt):
    def ran(value=0, **options):
        return run(dsl.pipeline(lambda: stamp(salt, value).set(cache=True, **options).output))

    first, again = ran(), ran(cpu=0.1, retries=1)
    assert (again.output, first.task("stamp").cached, again.task("stamp").cached) == (first.output, False, True)
    assert any("cache" in event.message for event in again.events())
    others = [ran(1), ran(image="python:3.9"), ran(env={"A": "1"}), ran(packages=["pyyaml"])]
    assert len({each.output for each in (first, *others)}) == 5


def test_changed_code_runs_again_but_moved_code_does_not(run, salt, tmp_path):
    def is_cached(above, factor):
        source = f"from cubeyard import dsl\n{above}\ndef helper(): return {factor}\n"
        source += f"@dsl.task(cache=True, include=[helper])\ndef work() -> str: return '{salt}' * helper()\n"
        (tmp_path / "flow.py").write_text(source + "flow = dsl.pipeline(lambda: work())")
        return run(load_pipeline(tmp_path / "flow.py")).task("work").cached

    assert [is_cached("", 1), is_cached("\n\n", 1), is_cached("", 2)] == [False, True, False]


@pytest.mark.parametrize("maker", ["function", "container", "workspace"])
def test_a_file_counts_by_its_content(run, client, salt, maker):
    def ran(content):
        path = Path(client.files.write(f"sdk/{salt}", content, overwrite=True))
        makers = {
            "function": lambda: write(content).output,
            "container": lambda: cat(content).output,
            "workspace": lambda: path,
        }
        return run(dsl.pipeline(lambda: stamp(salt, file=makers[maker]()).set(cache=True).output)).output

    first = ran("one")
    assert ran("two") != first
    assert ran("one") == first


def test_a_failure_is_never_cached(run, client, salt):
    @dsl.task(cache=True)
    def gated(path: str) -> str:
        with open(path) as file:
            return file.read()

    pipeline = dsl.pipeline(lambda: gated(f"/workspaces/shared/sdk/{salt}").output)
    run(pipeline, "Failed")
    client.files.write(f"sdk/{salt}", "open")
    assert [run(pipeline).task("gated").cached for _ in range(2)] == [False, True]


def test_a_task_whose_cached_files_were_deleted_runs_again(run, shared_server, salt):
    pipeline = dsl.pipeline(lambda: read(write(salt).set(cache=True).output).output)
    first = run(pipeline)
    assert run(pipeline).task("write").cached
    (folder,) = shared_server.cli.home.glob(f"storage/projects/*/artifacts/{first.name}")
    shutil.rmtree(folder)
    again = run(pipeline)
    assert (again.task("write").cached, again.output) == (False, salt)


def test_a_workspaces_file_is_hashed_after_all_that_its_reader_waits_for(run, salt):
    @dsl.task
    def rewrite(path: str, text: str) -> str:
        import time

        time.sleep(0.2)
        Path(path).write_text(text)
        return "done"

    @dsl.pipeline
    def rewritten(text: str):
        path = f"/workspaces/shared/{salt}"
        return read(Path(path)).set(cache=True, env={"DONE": rewrite(path, text).output}).output

    assert [run(rewritten, text=text).output for text in ("one", "one", "two")] == ["one", "one", "two"]


def test_an_exit_task_does_not_take_the_pipelines_cache(run, salt):
    @dsl.pipeline(defaults={"cache": True})
    def notifying():
        with dsl.ExitHandler(stamp(salt)):
            write(salt)

    again = [run(notifying) for _ in range(2)][1]
    assert (again.task("write").cached, again.task("stamp").cached) == (True, False)
