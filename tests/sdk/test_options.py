"""Options of tasks and of pipelines."""

from datetime import timedelta

from cubeyard import dsl
from tests.sdk.tasks import add, cat, read, write

_PROBE = {"exec": {"command": ["true"]}, "periodSeconds": 2}


def _templates(pipeline):
    """By task."""
    templates = {each["name"]: each for each in dsl.compile(pipeline)["spec"]["templates"]}
    tasks = (task for each in templates.values() for task in each.get("dag", {}).get("tasks", ()))
    return {task["name"]: templates[task["template"]] for task in tasks}


def test_each_option_reaches_its_field():
    @dsl.pipeline
    def configured():
        add(1).set(
            image="python:3.12",
            retries=2,
            retry_delay=timedelta(minutes=1),
            retry_backoff=3,
            timeout=0.5,
            cpu=0.5,
            cpu_limit="2",
            memory="1Gi",
            memory_request="512Mi",
            gpu=1,
            accelerator="amd.com/gpu",
            accelerator_model="MI300",
            env={"KEY": {"secretKeyRef": {"name": "keys", "key": "a"}}},
            mounts={"/a": "data", "/b": dsl.Mount("data", sub_path="b", read_only=True), "/c": {"emptyDir": {}}},
            labels={"team": "vision"},
            annotations={"note": "训练"},
            node_selector={"disk": "ssd"},
            tolerations=[{"key": "spot", "operator": "Exists"}],
            pull_policy="Always",
            ports=[8080, {"containerPort": 53, "protocol": "UDP"}],
            startup_probe=_PROBE,
            liveness_probe=_PROBE,
            readiness_probe=_PROBE,
            lifecycle={"preStop": {"exec": {"command": ["sync"]}}},
        )

    template = _templates(configured)["add"]
    container = template.pop("container")
    assert container.pop("env")[-1] == {"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "keys", "key": "a"}}}
    assert container | {"command": None} == {
        "image": "python:3.12",
        "command": None,
        "resources": {
            "requests": {"cpu": "0.5", "memory": "512Mi"},
            "limits": {"cpu": "2", "memory": "1Gi", "amd.com/gpu": "1"},
        },
        "volumeMounts": [
            {"name": "mount-1", "mountPath": "/a"},
            {"name": "mount-1", "mountPath": "/b", "subPath": "b", "readOnly": True},
            {"name": "mount-2", "mountPath": "/c"},
        ],
        "ports": [{"containerPort": 8080}, {"containerPort": 53, "protocol": "UDP"}],
        "imagePullPolicy": "Always",
        **dict.fromkeys(("startupProbe", "livenessProbe", "readinessProbe"), _PROBE),
        "lifecycle": {"preStop": {"exec": {"command": ["sync"]}}},
        "terminationMessagePolicy": "FallbackToLogsOnError",
    }
    assert template["annotations"]["cubeyard/accelerator-model"] == "MI300"
    expected = {
        "volumes": [
            {"name": "mount-1", "persistentVolumeClaim": {"claimName": "data"}},
            {"name": "mount-2", "emptyDir": {}},
        ],
        "metadata": {"labels": {"team": "vision"}, "annotations": {"note": "训练"}},
        "nodeSelector": {"disk": "ssd"},
        "tolerations": [{"key": "spot", "operator": "Exists"}],
        "retryStrategy": {"limit": 2, "retryPolicy": "Always", "backoff": {"duration": "60s", "factor": 3}},
        "activeDeadlineSeconds": 1,
    }
    assert {name: template[name] for name in expected} == expected


def test_nearer_options_win_and_the_transformer_comes_last():
    @dsl.task(cpu=3, labels={"level": "task", "task": "1"})
    def work() -> None:
        pass

    @dsl.pipeline(defaults={"cpu": 2, "retries": 2, "labels": {"inner": "1"}}, pull_secrets=["b"])
    def inner():
        work().set(name="plain")
        work().set(name="changed", cpu=4, retries=None)

    def transformer(task):
        task.set(labels={"level": f"{task.name}-{task.options['cpu']}"})

    defaults = {"cpu": 1, "image": "python:own", "cache": True}

    @dsl.pipeline(defaults=defaults, node_selector={"a": "b"}, pull_secrets=["a"], transformer=transformer, timeout=60)
    def outer():
        inner()
        dsl.job_template("shell")("true")
        with dsl.ParallelFor([1]):
            file = cat().set(name="cat")
        read(dsl.Collected(dsl.as_file(file.output)))

    templates, spec = _templates(outer), dsl.compile(outer)["spec"]
    assert templates["plain"]["metadata"]["labels"] == {"inner": "1", "task": "1", "level": "plain-3"}
    assert templates["changed"]["metadata"]["labels"]["level"] == "changed-4"
    assert ["retryStrategy" in templates[name] for name in ("plain", "changed", "cat")] == [True, False, False]
    assert [templates[name]["container"]["image"] for name in ("plain", "cat", "keep")] == [
        "python:own",
        "busybox",
        "python:own",
    ]
    assert templates["shell"]["container"]["image"] == "cubeyard/runtime:0.1"
    assert ["memoize" in templates[name] for name in ("cat", "keep", "collect")] == [True, False, False]
    assert all(each["nodeSelector"] == {"a": "b"} for each in templates.values() if "container" in each)
    assert (spec["imagePullSecrets"], spec["activeDeadlineSeconds"]) == ([{"name": "a"}, {"name": "b"}], 60)


def test_equal_tasks_share_a_template_and_compiling_repeats_itself():
    @dsl.pipeline
    def many():
        for number in range(50):
            read(write(str(number)).output)

    assert len(dsl.compile(many)["spec"]["templates"]) == 3
    assert dsl.compile(many) == dsl.compile(many)


def test_retries_a_timeout_variables_and_a_made_volume_work(run, shared_server):
    @dsl.task(retries=2, timeout=1)
    def flaky() -> list[str]:
        import os
        import pathlib
        import time

        tries = pathlib.Path("/data/tries")
        tries.write_text((tries.read_text() if tries.exists() else "") + "x")
        assert tries.read_text() != "x"
        time.sleep(100 * (tries.read_text() == "xx"))
        return [tries.read_text(), os.environ["SIZE"]]

    @dsl.pipeline
    def with_volume(size: str = "1Gi"):
        volume = dsl.VolumeOp("scratch", size)
        settings = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"generateName": "sdk-"}}
        settings["data"] = {"note": f'"{size}" {{{{x}}}} $$ \\', "fixed": "{{x}}"}
        made = dsl.ResourceOp("settings", settings, outputs={"note": "{.data.note}", "fixed": "{.data.fixed}"})
        tried = flaky().set(mounts={"/data": volume.output}, env={"SIZE": f"{size}!"}, timeout=3)
        return [*(made.outputs[name] for name in ("note", "fixed")), tried.output]

    shared_server.cli("cluster", "allow", "local", "default", "resource-templates", check=True)
    try:
        assert run(with_volume).output == ['"1Gi" {{x}} $$ \\', "{{x}}", ["xxx", "1Gi!"]]
    finally:
        shared_server.cli("cluster", "disallow", "local", "default", "resource-templates", check=True)
