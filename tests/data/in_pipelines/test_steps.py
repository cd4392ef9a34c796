import json
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
import yaml
from sqlalchemy import select

from cubeyard import dsl
from cubeyard.client import OperationFailedError
from myapp.background_process import BackgroundProcess
from myapp.data.operations.models import Operation
from myapp.data.operations.performing import perform
from myapp.data.operations.tasks import attend_to_steps
from myapp.data.operations.topics import DUE
from myapp.home import open_home
from myapp.settings import Settings
from myapp.storage.keys import artifact_key
from tests.api.conftest import finished
from tests.cleanup.conftest import Yard
from tests.harness import eventually
from tests.pipelines.conftest import ok
from tests.serving.in_pipelines.test_steps import task

publish, use, shell = map(dsl.job_template, ("publish-dataset", "use-dataset", "shell"))
BY_HAND = Path(__file__).with_name("by-hand.yaml")
AS_SAVED, CLEAN = "id;price\r\n00123;1,5\r\n00124;2,25\r\n", "id,price\n00123,1.5\n00124,2.25\n"


@dsl.task
def write(text: str, table: dsl.OutputPath) -> None:
    table.write_bytes(text.encode())


@dsl.task
def read_and_spoil(data: dsl.InputPath) -> dict:
    files = {str(each.relative_to(data)): each for each in [data, *data.rglob("*")] if each.is_file()}
    seen = {name: file.read_bytes().decode("latin-1") for name, file in files.items()}
    for file in files.values():
        file.chmod(0o600)
        file.write_text("spoilt")
    return seen


def result(client, pipeline, parameters=None):
    (value,) = client.run(pipeline, parameters).wait(progress=False, timeout=300).outputs.values()
    return value


def from_workspace(client, studio, tmp_path, name, text, phase="Succeeded", **arguments):
    (file := tmp_path / "table.csv").write_text(text)
    data = {"data": {"kind": "file", "path": client.files.upload(file, f"{name}/", overwrite=True)}}
    return studio.run(studio.create({"tasks": [task("publish-dataset", data, name=name, **arguments)]}), phase=phase)


def test_a_published_table_comes_back_clean_in_each_form_and_no_task_can_change_it(client):
    @dsl.pipeline
    def round_trip(text: str, name: str) -> list:
        version = publish(data=write(text).output, name=name).outputs["version"]
        with dsl.ParallelFor(["files", "parquet", "files", "auto"], parallelism=1) as form:
            seen = read_and_spoil(dsl.dataset(version, format=form)).output
        return dsl.Collected(seen)

    files, parquet, again, clean = result(client, round_trip, {"text": AS_SAVED, "name": "价格"})
    assert (list(files.values()), again, clean) == ([AS_SAVED], files, {".": CLEAN})
    assert parquet["."].startswith("PAR1")


def test_a_folder_of_media_reaches_a_task_inside_a_block(client):
    @dsl.pipeline
    def notes() -> list:
        script = 'mkdir -p "$CUBEYARD_OUTPUT/b c"; cd "$CUBEYARD_OUTPUT"; printf 1 > a.txt; printf 2 > "b c/二.txt"'
        data = dsl.dataset(publish(data=shell(script=script).outputs["output"], name="notes").outputs["version"])
        with dsl.ParallelFor([1]):
            seen = read_and_spoil(data).output
        return dsl.Collected(seen)

    assert result(client, notes) == [{"a.txt": "1", "b c/二.txt": "2"}]


def test_a_drawn_pipeline_takes_the_latest_and_is_cached_until_there_is_a_newer(client, studio, tmp_path):
    def run():
        nodes = studio.nodes(run := studio.run(pipeline))
        return studio.values(run, nodes["use-dataset"])["version"], nodes["split-data"]["cached"]

    data = {"data": {"kind": "output", "task": "use-dataset", "output": "data"}}
    tasks = [
        task("use-dataset", dataset={"kind": "parameter", "name": "d"}),
        task("split-data", data) | {"cache": True},
    ]
    pipeline = studio.create({"parameters": [{"name": "d", "default": "drawn"}], "tasks": tasks})
    from_workspace(client, studio, tmp_path, "drawn", "n\n" + "1\n" * 10)
    assert [run(), run()] == [("drawn@1", False), ("drawn@1", True)]
    from_workspace(client, studio, tmp_path, "drawn", "n\n" + "2\n" * 10)
    assert run() == ("drawn@2", False)
    part = {"mode": "only", "task": "split-data", "source_run": client.runs.list()[0].id}
    assert list(studio.nodes(studio.run(pipeline, partial=part))) == ["split-data"]


def test_an_ambiguous_table_fails_with_the_options_that_settle_it(client, studio, tmp_path):
    days = "day,n\n03/04/2025,1\n05/06/2025,2\n"
    ended = ok(studio.api.get(from_workspace(client, studio, tmp_path, "days", days, "Failed")))
    assert (ended["reason"], '{"date_order": "dmy"}' in ended["cause"]) == ("PublicationFailed", True), ended["cause"]
    (operation,) = client.operations.list(target="datasets/days")
    with pytest.raises(OperationFailedError) as failed:
        operation.wait()
    options = json.dumps(failed.value.choices[0]["options"])
    from_workspace(client, studio, tmp_path, "days", days, options=options)
    assert client.operations.list(target="datasets/days")[0].wait()["dataset"] == "days@1"


def test_a_step_names_what_is_missing_and_a_retry_tries_anew(client, studio, tmp_path):
    data = {"data": {"kind": "file", "path": "/workspaces/shared/late.csv"}}
    tasks = [task("publish-dataset", data, name="late"), task("use-dataset", dataset="late@2")]
    run = studio.run(studio.create({"tasks": [tasks[0], tasks[1] | {"after": ["publish-dataset"]}]}), phase="Failed")
    assert "late.csv" in ok(studio.api.get(run))["cause"]
    (file := tmp_path / "late.csv").write_text("n\n1\n")
    client.files.upload(file)
    ok(studio.api.post(f"{run}/retry"))
    assert "has no version 2. Its newest is 1" in finished(studio.api, run)["cause"]


def test_a_dataset_is_no_result_of_a_run():
    @dsl.pipeline
    def leaking() -> Path:
        return dsl.dataset("churn")

    with pytest.raises(dsl.PipelineError, match="Pass its version on"):
        dsl.compile(leaking)


def test_a_repeated_publication_makes_no_second_version_and_a_deleted_run_takes_its_copy_along(
    client, studio, shared_server, tmp_path
):
    from_workspace(client, studio, tmp_path, "once", "n\n1\n")
    with closing(open_home(Settings(home=shared_server.cli.home))) as installation:
        with installation.database.write() as session:  # as if it had been killed before its end was stored
            row = session.scalars(select(Operation).filter_by(target="datasets/once")).one()
            row.phase, row.leased_until = "Running", row.created_at - timedelta(hours=1)
            row.result = row.finished_at = row.node_number = None
        repeated = perform(installation, row.id)
    assert repeated.failure is None
    assert (repeated.attempt, repeated.result["dataset"]) == (2, "once@1")

    run = studio.run(studio.create({"tasks": [task("use-dataset", dataset="once", format="parquet")]}))
    outputs = studio.values(run, studio.nodes(run)["use-dataset"])
    staged = artifact_key(row.project_id, outputs["data"])
    assert (outputs["version"], installation.storage.exists(staged)) == ("once@1", True)
    studio.api.delete(run).raise_for_status()
    eventually(lambda: not installation.storage.exists(staged), "the cleanup")
    studio.run(studio.create({"tasks": [task("use-dataset", dataset="once")]}))


def test_without_a_server_a_hand_written_workflow_publishes_and_uses(cli):
    ran = cli("run", BY_HAND)
    assert (ran.returncode, "00123,1.5" in ran.stdout + ran.stderr) == (0, True), ran.stderr


def test_a_step_says_why_it_waits_and_its_operation_is_cancelled_with_the_run(installation, cli):
    def operations():
        return yard.do("GET", "/projects/default/operations")["items"]

    yard = Yard(installation)
    cli.start("watch")
    run = yard.do("POST", "/runs", json={"workflow": yaml.safe_load(BY_HAND.read_text())})["run"]["id"]
    eventually(lambda: attend_to_steps(installation), "the step")
    with installation.database.write() as session:
        session.scalars(select(Operation)).one().created_at -= timedelta(hours=1)
    for _ in range(2):
        attend_to_steps(installation)
    assert str(yard.do("GET", f"/runs/{run}/events")).count("No worker has begun it") == 1

    yard.do("POST", f"/runs/{run}/stop", json={})
    yard.finished(run)
    with closing(BackgroundProcess("myapp.data.operations.dispatcher", DUE)) as dispatcher:
        dispatcher.keep_running(installation)
        eventually(lambda: operations()[0]["finished_at"], "the operation's end")
    assert [(each["phase"], each["attempt"]) for each in operations()] == [("Cancelled", 0)]
