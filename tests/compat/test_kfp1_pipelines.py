"""The client of kfp 1.8 with pipelines, versions, experiments and projects."""

import json
import tarfile
import zipfile

import pytest
import yaml

from tests.compat.kubeflow import Place, message_of, only, workflow

LONG = "团队/实验 «" + "n" * 100 + "»"


@pytest.fixture
def place(shared_server, kfp1):
    place = Place(shared_server, kfp1)
    place.file("echo.yaml", workflow())
    return place


def test_every_kind_of_package_is_uploaded_and_shows_in_the_studio(place, kfp1):
    source = kfp1.folder / "pipeline.yaml"
    source.write_text(yaml.safe_dump(workflow()))
    with zipfile.ZipFile(kfp1.folder / "p.zip", "w") as archive:
        archive.write(source, source.name)
    with tarfile.open(kfp1.folder / "p.tar.gz", "w:gz") as archive:
        archive.add(source, source.name)
    files = ["pipeline.yaml", place.file("p.json", workflow()), "p.zip", "p.tar.gz"]

    made = kfp1("[client.upload_pipeline(each, description='说明') for each in files]", files=files)

    assert [(each["name"], each["default_version"]["name"]) for each in made] == [(each, each) for each in files]
    assert made[0]["parameters"] == [{"name": "word", "value": "hello"}]
    shown = [(str(each["id"]), each["name"], each["description"]) for each in place.get("pipelines")["items"]]
    assert shown[::-1] == [(each["id"], each["name"], "说明") for each in made]
    assert yaml.safe_load(kfp1("client.pipelines.get_template(id).template", id=made[2]["id"])) == workflow()
    assert kfp1("client.get_pipeline(id)", id=made[1]["id"]) == made[1]

    kfp1("client.delete_pipeline(client.get_pipeline_id('p.zip'))")
    assert kfp1("client.get_pipeline_id('p.zip'), client.list_pipelines().total_size") == [None, 3]
    assert kfp1.error("client.get_pipeline(id)", id=made[2]["id"]).status == 404


def test_a_name_may_be_any_text_until_the_studio_gives_another(place, kfp1):
    made = kfp1("client.upload_pipeline('echo.yaml', name).id, client.create_experiment(name).id", name=LONG)

    assert kfp1("client.get_pipeline_id(name), client.create_experiment(name).id") == made
    assert kfp1.error("client.upload_pipeline('echo.yaml', name)").status == 409
    assert kfp1("client.upload_pipeline('echo.yaml', name + '2').name") == LONG + "2"
    assert place.get(f"pipelines/{made[0]}")["name"].startswith("团队-实验 «nnn")
    place.send("PUT", f"pipelines/{made[0]}", json={"name": "renamed"})
    assert kfp1("client.get_pipeline_id('renamed'), client.get_pipeline_id(name)") == [made[0], None]


def test_versions_have_names_and_a_default(place, kfp1):
    place.file("other.yaml", workflow(word="other"))
    pipeline, same, other = kfp1("""
        pipeline = client.upload_pipeline('echo.yaml', 'p')
        same = client.upload_pipeline_version('echo.yaml', '第二', pipeline_name='p', description='no change')
        other = client.upload_pipeline_version('other.yaml', 'third', pipeline.id)
        default = lambda: client.get_pipeline(pipeline.id).default_version.name
        pipeline, same, other
    """)

    listed = kfp1("client.list_pipeline_versions(pipeline.id, sort_by='created_at desc').versions")
    assert listed == [other, same, pipeline["default_version"]]
    notes = [each["note"] for each in place.get(f"pipelines/{pipeline['id']}/versions")["items"]]
    assert notes == ["third", "第二: no change", ""]
    assert "value: other" in kfp1("client.pipelines.get_pipeline_version_template(other.id).template")
    taken = kfp1.error("client.upload_pipeline_version('other.yaml', '第二', pipeline.id)")
    assert (taken.status, json.loads(taken.body)["code"]) == (409, 6)
    assert kfp1("client.list_pipeline_versions(pipeline.id).total_size, default()") == [3, "third"]
    assert kfp1("client.pipelines.update_pipeline_default_version(pipeline.id, same.id); default()") == "第二"
    assert kfp1("client.upload_pipeline_version('echo.yaml', 'fourth', pipeline.id); default()") == "fourth"


def test_a_deleted_versions_number_is_never_given_out_again(place, kfp1):
    pipeline = kfp1("""
        pipeline = client.upload_pipeline('echo.yaml', 'p')
        client.delete_pipeline_version(client.upload_pipeline_version('echo.yaml', 'again', pipeline.id).id)
        again = client.upload_pipeline_version('echo.yaml', 'again', pipeline.id)
        pipeline.id
    """)

    assert [each["number"] for each in place.get(f"pipelines/{pipeline}/versions")["items"]] == [3, 1]
    assert place.get(f"pipelines/{pipeline}/versions/3/diff")["base"] == 1
    stale = {"graph": {}, "base_version": 1}
    assert place.server.api.post(f"/projects/{place.name}/pipelines/{pipeline}/versions", json=stale).status_code == 409

    kfp1("for each in (again, pipeline.default_version): client.delete_pipeline_version(each.id)")
    assert kfp1("client.list_pipeline_versions(pipeline.id).versions") is None
    assert place.get(f"pipelines/{pipeline}")["latest"]["task_count"] == 0
    refused = kfp1.error("client.run_pipeline(client.create_experiment('e').id, 'r', pipeline_id=pipeline.id)")
    assert message_of(refused) == "The pipeline 'p' has no version yet. Upload one."


def test_what_the_studio_made_is_listed(place, kfp1):
    pipeline = place.send("POST", "pipelines/upload", params={"note": "by hand"}, json=workflow("drawn"))["id"]
    run = place.send("POST", f"pipelines/{pipeline}/versions/1/runs", json={"experiment": "trial"})["run"]
    timing = {"cron": "30 2 1 1 *", "timezone": "Asia/Shanghai"}
    place.send("POST", "schedules", json={"name": "yearly", "pipeline": pipeline, **timing})

    [listed] = kfp1("client.list_pipelines().pipelines")
    assert (listed["name"], listed["default_version"]["name"]) == ("drawn", "version 1")
    assert listed["default_version"]["description"] == "by hand"
    [found] = kfp1("client.list_runs(experiment_id=client.get_experiment(experiment_name='trial').id).runs")
    assert (found["id"], found["name"], found["pipeline_spec"]["pipeline_name"]) == (run["id"], run["name"], "drawn")
    [job] = kfp1("client.list_recurring_runs().jobs")
    assert job["trigger"]["cron_schedule"]["cron"] == "CRON_TZ=Asia/Shanghai 0 30 2 1 1 *"


def test_archiving_an_experiment_takes_its_runs_and_recurring_runs_along(place, kfp1):
    kfp1("""
        experiment = client.create_experiment('e', 'about')
        run = client.run_pipeline(experiment.id, 'r', 'echo.yaml')
        job = client.create_recurring_run(experiment.id, 'j', interval_second=9999, pipeline_package_path='echo.yaml')
        client.create_experiment('other')
        client.archive_experiment(experiment.id)
    """)

    archived = only("storage_state", 1, stringValue="STORAGESTATE_ARCHIVED")
    [listed] = kfp1("client.list_experiments(filter=archived).experiments", archived=archived)
    assert (listed["name"], listed["description"]) == ("e", "about")
    assert place.get("experiments/e")["archived"]
    assert kfp1("client.list_runs(filter=archived).total_size, client.get_recurring_run(job.id).enabled") == [1, False]
    assert "Unarchive that first" in message_of(kfp1.error("client.runs.unarchive_run(run.id)"))
    kfp1("client.experiments.unarchive_experiment(experiment.id); client.runs.unarchive_run(run.id)")
    assert kfp1("client.list_runs(filter=archived).runs, client.list_experiments(filter=archived).total_size") == [
        None,
        0,
    ]
    kfp1("client.delete_experiment(experiment.id)")
    assert kfp1("[each.name for each in client.list_experiments().experiments], client.list_runs().total_size") == [
        ["other"],
        1,
    ]


def test_bad_uploads_say_why_and_store_nothing(place, kfp1):
    broken = workflow()
    broken["spec"]["entrypoint"] = "mian"

    error = kfp1.error("client.upload_pipeline(path)", path=place.file("broken.yaml", broken))

    body = json.loads(error.body)
    assert (error.status, body["code"], body["error"]) == (400, 3, body["message"])
    assert "broken.yaml:1" in body["message"]
    assert "mian" in body["message"]
    assert "255" in message_of(kfp1.error("client.upload_pipeline('echo.yaml', 'n' * 256)"))
    by_address = "client.pipelines.create_pipeline(api.ApiPipeline(name='p', url=api.ApiUrl(url + '/p.yaml')))"
    assert kfp1.error(by_address).status == 501
    bare = place.server.api.post(f"{place.server.url}/kfp/apis/v1beta1/pipelines/upload", json=workflow())
    assert "uploadfile" in bare.json()["error"]
    assert place.get("pipelines")["items"] == []


def test_a_client_without_a_namespace_gets_its_users_only_project(place, kfp1):
    other = Place(place.server, kfp1)
    tokens = {"single": place.member("developer"), "double": place.member("viewer", other), "wrong": "wrong"}
    kfp1("users = {name: kfp.Client(host=url, existing_token=each) for name, each in tokens.items()}", tokens=tokens)

    place.ended(kfp1("users['single'].create_run_from_pipeline_package('echo.yaml', {}).run_id"))

    assert [each["name"] for each in place.get("experiments")["items"]] == ["Default"]
    assert "cubeyard_project=" in message_of(kfp1.error("users['double'].list_pipelines()"))
    assert kfp1("users['double'].list_runs(namespace=here).total_size", here=place.name) == 1
    assert kfp1.error("users['double'].create_experiment('e', namespace=here)").status == 403
    assert kfp1.error("users['single'].list_runs(namespace=project)").status == 404
    assert kfp1.error("users['wrong'].list_runs()").status == 401


def test_a_cookie_chooses_the_cluster(place, kfp1):
    kfp1("""
        experiment = client.create_experiment('e').id
        on = lambda name: kfp.Client(host=url, existing_token=token, cookies=f'a=b; cubeyard_cluster={name}')
    """)
    given = {"interval_second": 9999, "pipeline_package_path": "echo.yaml"}

    job = kfp1("on('local').create_recurring_run(experiment, 'j', **given)", given=given)

    assert place.get(f"schedules/{job['id']}")["cluster"] == "local"
    assert "elsewhere" in message_of(kfp1.error("on('elsewhere').run_pipeline(experiment, 'r', 'echo.yaml')"))


def test_a_pipeline_of_one_project_runs_in_another(place, kfp1):
    kfp1("shared = client.upload_pipeline('echo.yaml', 'shared')")
    other = Place(place.server, kfp1)

    run = kfp1("""
        experiment = client.create_experiment('e')
        job = client.create_recurring_run(experiment.id, 'j', interval_second=9999, pipeline_id=shared.id)
        client.run_pipeline(experiment.id, 'r', pipeline_id=shared.id, params={'word': 'elsewhere'}).id
    """)

    assert (other.said(run), other.ended(run)["project"]) == ("elsewhere", other.name)
    assert "cubeyard/pipeline" not in other.ended(run)["labels"]
    assert other.get("schedules")["items"][0]["pipeline"]["name"] == "j (recurring run)"
