"""SDK pipelines on the real Argo, in an image that has only Python."""

import math
import uuid

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from cubeyard import Client, dsl
from cubeyard.dsl.launching import DEFAULT_IMAGE
from tests.cluster.projects import set_options
from tests.sdk.tasks import (
    exactly,
    expected_of,
    expected_of_containers,
    fail,
    passed_on,
    read,
    read_all,
    same,
    same_text,
    through_containers,
    write,
)
from tests.sdk.test_values import HARD, JSON


@pytest.fixture
def start(kubernetes, argo, registered, server):
    set_options(registered, images={"busybox": kubernetes.image, DEFAULT_IMAGE: kubernetes.python_image})
    server.api.put("/clusters/test/projects/default").raise_for_status()
    client = Client(server.url, server.token)
    return lambda pipeline, **parameters: client.run(pipeline, parameters, cluster="test")


def ended(run, phase="Succeeded"):
    assert run.wait(check=False, progress=False, timeout=600).phase == phase, run.cause
    return run


def _sample():
    drawn = []

    @settings(max_examples=40, derandomize=True, database=None, phases=[Phase.generate])
    @given(st.lists(JSON, min_size=2, max_size=4))
    def draw(values):
        drawn.append(values)

    draw()
    return drawn


def test_a_sample_of_values_comes_back_unchanged(start):
    values, text = [HARD[0], HARD[2], HARD, _sample()], HARD[0]
    through_functions = start(passed_on, values=values)
    through_shells = start(through_containers, text=text, rows=[{"value": text}, {"value": 3544790567247868102}])
    assert exactly(ended(through_functions).outputs) == exactly(expected_of(values))
    assert ended(through_shells).outputs == expected_of_containers(text, [text, "3544790567247868102"])


@dsl.task(cache=True)
def measure(file: dsl.InputPath) -> int:
    dsl.log_metric("size", file.stat().st_size, step=1)
    return file.stat().st_size


def test_loops_files_choices_and_the_cache(start):
    @dsl.pipeline
    def flowing(names: list[str], salt: str):
        size = measure(write(salt).output).output
        with dsl.ParallelFor(names, parallelism=1) as name, dsl.Condition((name != "b") & (size > 1)):
            file = write(f"{name}{size}")
        with dsl.Condition(size < 0):
            small = write("small")
        with dsl.Else():
            large = write("large")
        return [read_all(dsl.Collected(file.output)).output, read(dsl.OneOf(small.output, large.output)).output]

    salt = uuid.uuid4().hex
    first = ended(start(flowing, names=["a", "b", "c"], salt=salt))
    assert (first.output, first.metric("size")) == ([["a32", "c32"], "large"], 32)
    earlier, later = (task for task in first.tasks() if task.name.endswith(".write-2"))
    assert earlier.finished_at <= later.started_at
    second = ended(start(flowing, names=[], salt=salt))
    assert (second.output, second.task("measure").cached) == ([[], "large"], True)


def test_a_tasks_options_reach_its_pod(start, server):
    @dsl.task(ports=[8080], annotations={"note": "训练"}, labels={"team": "vision"}, memory="128Mi", retries=1)
    def hooked() -> str:
        import pathlib
        import time

        while not pathlib.Path("/tmp/started").exists():
            time.sleep(0.1)
        return "started"

    touch = {"exec": {"command": ["python3", "-c", "open('/tmp/started', 'w')"]}}
    run = ended(
        start(
            dsl.pipeline(
                lambda: (
                    hooked()
                    .set(lifecycle={"postStart": touch}, liveness_probe=touch | {"initialDelaySeconds": 900})
                    .output
                )
            )
        )
    )
    manifest = server.api.get(f"/runs/{run.id}/nodes/hooked(0)/manifest").raise_for_status().text
    assert run.output == "started"
    assert [
        each for each in ("containerPort: 8080", "note: 训练", "team: vision", "livenessProbe") if each not in manifest
    ] == []


def test_exit_tasks_know_how_their_blocks_ended(start):
    @dsl.task
    def tell(status: str, file: dsl.InputPath) -> str:
        return f"{status} {file.read_text()}"

    @dsl.pipeline
    def guarded():
        with dsl.ExitHandler(same_text(dsl.EXIT_STATUS)), dsl.ExitHandler(tell(dsl.EXIT_STATUS, write("kept").output)):
            fail()

    run = ended(start(guarded), "Failed")
    assert (run.task("tell").output, run.task("same-text").output) == ("Failed kept", "Failed")
    assert "boom" in run.cause


def test_expressions_mean_the_same_in_both_places(start, server):
    @dsl.pipeline
    def computing(row: dict, text: str, flag: bool, absent: int | None = None):
        tests = [row["loss"] < 1, row["name"] == text, row["sizes"] == [1], row["n"] > 2, flag & (absent == None)]  # noqa: E711
        with dsl.Condition(~tests[0]):
            taken = same({"tests": tests, "text": f"{row['name']}/{row['n']}/{flag}", "parts": [row["sizes"], absent]})
        with dsl.Else():
            other = same(None)
        return dsl.OneOf(taken.output["tests"], other.output), dsl.OneOf(taken.output, other.output)

    given = {"row": {"loss": math.nan, "name": "$$ {{x}}", "sizes": [1], "n": 2**70}, "text": "$$ {{x}}", "flag": True}
    tests = [False, True, True, True, True]
    expected = [tests, {"tests": tests, "text": f"$$ {{{{x}}}}/{2**70}/true", "parts": [[1], None]}]
    assert ended(Client(server.url, server.token).run(computing, given)).output == expected
    assert ended(start(computing, **given)).output == expected
