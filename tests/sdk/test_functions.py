"""What goes into a task with its function."""

import importlib
import os.path
import subprocess
import sys
import xml.etree.ElementTree
from dataclasses import dataclass
from math import pi as half_turn

import pytest

import cubeyard
from cubeyard import Client, dsl
from cubeyard.dsl import log_metric
from tests.compute.wheels import build_wheel
from tests.harness import Server


@dataclass
class Box:
    size: int


def doubled(box, factor=2):
    return Box(box.size * factor)


def test_imports_and_included_definitions_go_along_and_the_text_is_kept(run):
    @dsl.task(include=[Box, doubled])
    def work(n: int, /, *, depth: int = 1) -> list:
        """{{workflow.name}} $(HOME) $$"""
        text = f"""{{{n}}}
  $$ 训练"""
        if depth:
            return work(n, depth=depth - 1)
        return [text, work.__doc__, doubled(Box(n)).size, half_turn, os.path.sep, xml.etree.ElementTree.XML("<a/>").tag]

    @dsl.task
    def one_line() -> list: return sys.argv[1:]  # fmt: skip

    ended = run(dsl.pipeline(lambda: [work(2).output, one_line().output]))
    assert ended.output == [work(2), []]


def test_helpers_log_metrics_and_visualisations(run, client):
    @dsl.task
    def train() -> None:
        for step in range(3):
            log_metric("loss", 1 / (step + 1), step=step)
        cubeyard.dsl.log_markdown("# Done")

    @dsl.task
    def evaluate() -> None:
        from cubeyard import dsl

        dsl.log_metric("accuracy", 0.9)

    ended = run(dsl.pipeline(lambda: evaluate().after(train())))
    assert ended.metric_series("loss") == {0: 1, 1: 0.5, 2: 1 / 3}
    assert ended.metric("accuracy") == 0.9
    assert "# Done" in str(client.request("GET", f"/runs/{ended.id}/visualizations"))


def test_included_functions_can_be_called_in_spawned_processes(run):
    @dsl.task(include=[Box, doubled])
    def spread() -> list[int]:
        import multiprocessing

        with multiprocessing.get_context("spawn").Pool(1) as pool:
            return [box.size for box in pool.map_async(doubled, [Box(1), Box(2)]).get(60)]

    assert run(dsl.pipeline(lambda: spread().output)).output == [2, 4]


_STEP = "from cubeyard import dsl\n@dsl.task\ndef step() -> int:\n    return {}\n"


def test_the_code_that_runs_is_that_which_was_imported(run, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (file := tmp_path / "edited_steps.py").write_text(_STEP.format(1))
    module, pipeline = importlib.import_module("edited_steps"), dsl.pipeline(lambda: module.step().output)
    file.write_text(_STEP.format(22))
    assert run(pipeline).output == 1
    importlib.reload(module)
    assert run(pipeline).output == 22


def test_each_file_gets_the_modules_of_its_own_folder(run, tmp_path):
    def result(folder, value):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "steps.py").write_text(_STEP.format(value))
        (tmp_path / folder / "flow.py").write_text("from steps import *\nflow = dsl.pipeline(lambda: step().output)")
        return run(tmp_path / folder / "flow.py").output

    assert [result("a", 1), result("b", 2), result("a", 333)] == [1, 2, 333]


def test_a_task_starts_without_the_modules_that_are_slow_to_import(run):
    @dsl.task
    def loaded(names: list[str]) -> list[str]:
        return [name for name in names if name in sys.modules]

    assert run(dsl.pipeline(lambda: loaded(["json", "pathlib", "re", "os"]).output)).output == ["os"]


def test_an_output_path_that_was_not_written_is_named(run):
    @dsl.task
    def lazy(model: dsl.OutputPath("Model")) -> None:
        pass

    assert "wrote no file or folder at its OutputPath model" in run(dsl.pipeline(lambda: lazy()), "Failed").cause


def test_a_task_needs_only_python_and_gets_its_packages_once(cli, tmp_path):
    build_wheel(wheels := tmp_path / "wheels", 1)
    subprocess.run([sys.executable, "-m", "venv", bare := tmp_path / "bare"], check=True)
    pip = {"PIP_FIND_LINKS": str(wheels), "PIP_NO_INDEX": "1", "CUBEYARD_LOCAL_VISIBLE_PATHS": str(wheels)}
    server = Server(cli, env={"CUBEYARD_LOCAL_PYTHON": str(bare), **pip})

    @dsl.task(packages=["tiny==1"])
    def use() -> bool:
        import importlib.util

        import tiny

        from cubeyard.dsl import log_metric

        tiny.main()
        log_metric("used", 1)
        return importlib.util.find_spec("yaml") is None

    client, pipeline = Client(server.url, server.token), dsl.pipeline(lambda: use().output)
    first = client.run(pipeline).wait(progress=False)
    for wheel in wheels.iterdir():
        wheel.unlink()
    second = client.run(pipeline).wait(progress=False)
    assert (first.output, second.output, second.metric("used")) == (True, True, 1)
    assert "tiny 1" in second.logs()
    server.stop()


@pytest.mark.parametrize("statement", ["from cubeyard import dsl", "from cubeyard.dsl import *"])
def test_the_sdk_loads_no_server_library(statement):
    check = f"import sys; {statement}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", check], capture_output=True, text=True, check=True).stdout.split()
    assert "cubeyard.dsl" in loaded
    assert not {"myapp", "flask", "sqlalchemy", "celery", "starlette", "pydantic", "httpx"} & set(loaded)
