import json
import os
import re
import subprocess
import sys
import venv

import nbformat
import pytest
from nbformat import v4

from cubeyard.jobs import notebooks
from cubeyard.jobs.notebooks import rendering
from cubeyard.jobs.notebooks.parameters import inject
from cubeyard.jobs.notebooks.reading import find_notebook, read_notebook
from tests.api.conftest import finished, items
from tests.harness import PATIENCE, eventually
from tests.jobs.test_templates import AWKWARD, output, project, save, task  # noqa: F401

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
OLD_OUTPUT = v4.new_output("stream", name="stdout", text="from an earlier run")


def notebook_of(*cells, **metadata):
    return json.dumps(
        v4.new_notebook(cells=[v4.new_code_cell(c) if isinstance(c, str) else c for c in cells], metadata=metadata)
    )


def defaults(source):
    return v4.new_code_cell(source, metadata={"tags": ["parameters"]})


@pytest.fixture
def flags(jobs, monkeypatch):
    monkeypatch.setenv("CUBEYARD_VISUALIZATIONS_PATH", str(jobs.folder / "shown.json"))
    monkeypatch.setenv("PATH", f"{sys.prefix}/bin:{os.environ['PATH']}")
    return {"notebook_to": jobs.folder / "out/executed.ipynb"}


def page_in(jobs):
    return json.loads((jobs.folder / "shown.json").read_text())["outputs"][-1]["source"]


def test_a_run_gives_values_unchanged_logs_live_and_keeps_the_result_of_a_failure(shared_server, project):  # noqa: F811
    api, values = (
        shared_server.api,
        {"count": 3544790567247868102, "text": "no", "nested": {"a": [None, True, AWKWARD]}},
    )
    working = notebook_of(
        defaults("count = text = nested = word = 0"),
        "import json, os, time\nprint('waiting for go')\nwhile not os.path.exists('go'): time.sleep(0.05)",
        "from cubeyard import dsl\ndsl.log_metric('loss', 0.5, step=1)\ndsl.log_markdown('logged')",
        "open(os.environ['CUBEYARD_VALUE'], 'w').write(json.dumps([count, text, nested, word]))",
    )
    failing = notebook_of(v4.new_markdown_cell("# Title"), "print('so far')", "1 / 0", "print('never')")
    for name, content in {"报告/works.ipynb": working, "fails.ipynb": failing}.items():
        api.put(f"{project}/files/content", params={"path": name}, content=content).raise_for_status()
    given = {"parameters": json.dumps(values), "argument_name": "word", "argument": f"{AWKWARD}\r\n"}
    tasks = [
        task("run-notebook", path="/workspaces/shared/报告/works.ipynb", **given),
        task("download", settings={"after": ["run-notebook"]}, path="/workspaces/shared/fails.ipynb"),
        task("run-notebook", {"input": output("download", "data")}, {"id": "fails", "name": "fails"}),
    ]
    run = "/runs/" + api.post(f"{save(api, project, tasks)}/runs", json={}).raise_for_status().json()["run"]["id"]

    def node(name):
        found = [each["id"] for each in items(api, f"{run}/nodes") if each["name"].endswith(f".{name}")]
        return found and f"{run}/nodes/{found[0]}"

    works = eventually(lambda: node("run-notebook"), "the task")
    eventually(
        lambda: "waiting for go" in api.get(f"{works}/log").text or api.get(run).json()["finished_at"], "the log"
    )
    assert not api.get(run).json()["finished_at"], api.get(f"{works}/log").text
    api.put(f"{project}/files/content", params={"path": "报告/go"}, content="").raise_for_status()
    assert "Cell 3 failed with ZeroDivisionError: division by zero" in finished(api, run)["cause"]
    [value] = api.get(works).json()["outputs"]["parameters"]
    assert json.loads(value["value"]) == [*values.values(), f"{AWKWARD}\r\n"]
    assert [each["name"] for each in api.get(f"{run}/metrics").json()["metrics"]] == ["loss"]
    assert "logged" in api.get(f"{run}/visualizations").text
    assert "waiting for go" in api.get(f"{works}/visualizations/1/page").raise_for_status().text
    assert "so far" in api.get(f"{node('fails')}/visualizations/0/page").raise_for_status().text
    executed = api.get(f"{node('fails')}/artifacts/notebook/file", params={"member": "executed.ipynb"}).json()
    assert executed["cells"][2]["outputs"][0]["ename"] == "ZeroDivisionError"


def test_a_failure_is_the_last_line_and_the_page_needs_nothing_from_outside(jobs, flags):
    source = notebook_of(
        v4.new_markdown_cell("# 标题 $x^2$\n```mermaid\ngraph\n```"),
        defaults("rate = 1"),
        "import os\nos.write(1, b'from below\\n')\nprint('rate', rate, end='')",
        f"display({{'image/png': '{PIXEL}', 'text/plain': 'a picture'}}, raw=True)",
        "raise ValueError('<b>two</b>\\nlines')",
        v4.new_code_cell("print('never')", outputs=[OLD_OUTPUT]),
        kernelspec={"name": "conda-env-mine", "display_name": "Mine"},
    )
    file, parameters = jobs.file(source, "a.ipynb"), jobs.file('{"rate": 0.25, "raet": 1}', "parameters")
    assert jobs.status("run-notebook", path=file, parameters=parameters, **flags) == 1
    assert jobs.errors.splitlines()[-1] == "Error: Cell 5 failed with ValueError: <b>two</b> lines"
    assert "--- Cell 3 of 6\nfrom below\nrate 0.25\n--- Cell 4 of 6\na picture\n" in jobs.log
    assert "no cell uses the parameter `raet`" in jobs.log
    assert "`conda-env-mine` is not installed" in jobs.log
    assert file.read_text() == source
    executed = nbformat.read(flags["notebook_to"], 4)
    nbformat.validate(executed)
    assert [cell.get("execution_count") for cell in executed.cells] == [None, 1, 2, 3, 4, 5, None]
    page = page_in(jobs)
    assert all(part in page for part in ("标题", f"data:image/png;base64,{PIXEL}", "&lt;b&gt;two&lt;/b&gt; lines</a>"))
    assert f'id="cell-id={executed.cells[5].id}"' in page
    assert OLD_OUTPUT.text not in page
    assert not re.search(r"<script|<link|(src=|url\()[\"']?(https?:)?//", page)


def test_a_kernel_that_dies_is_told_with_its_cell(jobs, flags):
    file = jobs.file(notebook_of("print('kept')", "import os; os._exit(3)"), "a.ipynb")
    assert jobs.status("run-notebook", path=file, **flags) == 1
    assert jobs.errors.splitlines()[-1].startswith("Error: Cell 2 did not end, as its kernel died")
    assert nbformat.read(flags["notebook_to"], 4).cells[0].outputs[0].text == "kept\n"


def test_a_stop_keeps_what_has_run(jobs, flags):
    file = jobs.file(notebook_of("import time\nprint('asleep', flush=True)\ntime.sleep(600)", "1"), "a.ipynb")
    command = [
        f"{sys.prefix}/bin/cubeyard-job",
        "run-notebook",
        f"--path={file}",
        f"--notebook-to={flags['notebook_to']}",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert "asleep\n" in iter(process.stdout.readline, "")
        process.terminate()
        errors = process.communicate(timeout=PATIENCE)[1]
    assert errors.splitlines()[-1] == "Error: Cell 1 was stopped."
    assert nbformat.read(flags["notebook_to"], 4).cells[0].outputs[0].text == "asleep\n"
    assert "asleep" in page_in(jobs)


def test_what_is_missing_is_named(jobs, flags, monkeypatch):
    file = jobs.file(notebook_of("1"), "a.ipynb")
    venv.create(jobs.folder / "bare", symlinks=True)
    monkeypatch.setenv("PATH", str(jobs.folder / "bare/bin"))
    assert jobs.status("run-notebook", path=file, **flags) == 1
    assert "No module named ipykernel_launcher" in jobs.errors
    assert "lacks ipykernel, add that to the packages" in jobs.errors.splitlines()[-1]


def test_its_own_libraries_are_asked_of_pip_where_they_are_missing(jobs, flags, monkeypatch):
    monkeypatch.setattr(notebooks, "_LIBRARIES", ("absent_library",))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    with pytest.raises(SystemExit, match="absent_library"):
        notebooks.run_notebook("a.ipynb", "", None, None, "", [], flags["notebook_to"])


@pytest.mark.parametrize(
    ("content", "parameters", "told"),
    [
        ("", "", "`a.ipynb` is not a notebook, since it is not JSON"),
        ('{"cells": [\n<<<<<<< HEAD', "", "line 2"),
        ("[]", "", "not a notebook of format 3 or 4"),
        ('{"nbformat": 4, "metadata": {}, "cells": [{"cell_type": "code"}]}', "", "is damaged"),
        (notebook_of(kernelspec={"name": "ir", "display_name": "R", "language": "R"}), "", "`ir` is not installed"),
        (notebook_of(), "{", "`parameters` is not JSON"),
        (notebook_of(), "[1]", "must be a JSON object"),
        (notebook_of(), '{"a; import os": 1}', "cannot be the name of a variable"),
        (notebook_of(), '{"lambda": 1}', "cannot be the name of a variable"),
    ],
    ids=range(9),
)
def test_bad_input_is_refused_before_anything_runs(jobs, flags, content, parameters, told):
    given = {"path": jobs.file(content, "a.ipynb"), "parameters": jobs.file(parameters, "parameters")}
    assert told in jobs.refusal("run-notebook", **given, **flags)


def test_the_notebook_may_lie_in_the_input(jobs, flags):
    (jobs.folder / "in/.ipynb_checkpoints").mkdir(parents=True)
    folder, only = jobs.folder / "in", jobs.file("", "in/a.ipynb")
    jobs.file("", "in/.ipynb_checkpoints/a-checkpoint.ipynb")
    assert find_notebook("", str(folder)) == only
    other = jobs.file("", "in/b.ipynb")
    assert find_notebook("b.ipynb", str(folder)) == find_notebook(str(other), "/data") == other
    assert "it holds `a.ipynb`, `b.ipynb`" in jobs.refusal("run-notebook", input=folder, **flags)
    assert "Name a notebook" in jobs.refusal("run-notebook", **flags)
    assert "must begin with a workspace" in jobs.refusal("run-notebook", path="a.ipynb", **flags)
    assert "No such file" in jobs.refusal("run-notebook", path=folder / "c.ipynb", **flags)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_what_other_editors_save_is_read_and_earlier_parameters_are_replaced(jobs, encoding):
    cells = [
        {"cell_type": "code", "id": "same", "metadata": {}, "source": ["a = '训练'\n", "b = 1"]},
        {"cell_type": "code", "metadata": {"tags": ["injected-parameters"]}, "source": "a = 2"},
        {"cell_type": "markdown", "id": "same", "metadata": {}, "source": "Text", "outputs": []},
    ]
    text = json.dumps({"nbformat": 4, "nbformat_minor": 0, "metadata": {}, "cells": cells}, ensure_ascii=False)
    notebook = read_notebook(jobs.file(text.encode(encoding), "a.ipynb"))
    inject(notebook, {"a": [float("-inf"), "\udcff'\n"]})
    nbformat.validate(notebook)
    assert [cell.source for cell in notebook.cells] == [
        "a = [float('-inf'), \"\\udcff'\\n\"]",
        "a = '训练'\nb = 1",
        "Text",
    ]
    assert len({cell.id for cell in notebook.cells}) == 3


def test_the_largest_outputs_make_way_for_the_rest_of_the_page(jobs, flags, monkeypatch):
    monkeypatch.setattr(rendering, "_MOST_BYTES", 10_000)
    cells = [v4.new_code_cell("", outputs=[v4.new_output("stream", text=text)]) for text in ("huge" * 5000, "tiny")]
    notebook = v4.new_notebook(cells=cells)
    rendering.show(notebook, jobs.folder / "a.ipynb", None)
    assert [text in page_in(jobs) for text in ("hugehuge", "too large to show", "<pre>tiny")] == [False, True, True]
    assert notebook.cells[0].outputs[0].text.startswith("huge")
