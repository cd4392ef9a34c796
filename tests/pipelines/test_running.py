import json

from tests.api.conftest import finished, items, until
from tests.pipelines.builders import ITEM, echo, listed, output, parameter, sh, task, text, when
from tests.pipelines.conftest import Studio, ok, problems_of

RANDOM = 'od -An -N8 -tx1 /dev/urandom | tee "$OUT" > "$VALUE"'
COPY = 'cat "$IN" | tee "$OUT" > "$VALUE"'


def test_names_show_as_typed_also_for_skipped_tasks_items_and_attempts(studio):
    names = ["campaña", "训练", "Train", "train", "{{workflow.name}} $$"]
    tasks = [sh(each, name=name) for each, name in zip(("A", "a", "1_", "pipeline", "e"), names, strict=True)]
    tasks += [
        sh("off", name="跳过", skip=True, arguments={"count": "unfinished"}),
        sh("again", name="重试", retries=1, after=["off"]),
        sh("wide", name="循环", loop={"items": listed(["x$$"]), "parallelism": 1}),
    ]
    run = studio.run(studio.create({"tasks": tasks}))
    nodes = studio.nodes(run).values()
    assert {node["label"] for node in nodes if node["type"] == "Pod"} == {*names, "重试(0)", "循环(0:x$$)"}
    assert [node["display_name"] for node in nodes if node["phase"] == "Skipped"] == ["跳过"]
    assert any("训练" in event["message"] for event in items(studio.api, f"{run}/events"))
    outline = ok(studio.api.get(f"{run}/outline"))
    assert [(node["task"], node["title"]) for node in outline["nodes"]] == [
        (each["id"], each["name"]) for each in tasks
    ]
    assert {node["id"][1:] for node in outline["nodes"]} <= set(studio.nodes(run))


def test_conditions_flags_secrets_and_empty_loops(studio):
    ok(studio.api.put(f"{studio.path}/secrets/API_KEY", json={"value": "hunter2-hunter2"}))
    words = 'printf "%s;" "$@" "${#TOKEN}" > "$VALUE"'
    graph = {
        "parameters": [{"name": "on", "type": "boolean", "default": "false"}, {"name": "n", "type": "number"}],
        "tasks": [
            sh("nine", 'echo 9 > "$VALUE"'),
            sh("less", condition=when(output("nine", "value"), "less", "1e1")),
            sh("more", condition=when(output("nine", "value"), "greater", "10")),
            sh("after-more", after=["more"]),
            sh("reads-more", inputs={"data": output("more", "out")}),
            sh("none", loop={"items": listed([])}),
            echo("collected", output("none", "value")),
            sh("words", words, {"flag": parameter("on"), "count": parameter("n"), "token": "API_KEY"}),
        ],
    }
    pipeline = studio.create(graph)
    run = studio.run(pipeline)
    nodes = studio.nodes(run)
    phases = [nodes[name]["phase"] for name in ("less", "more", "after-more", "reads-more")]
    assert phases == ["Succeeded", "Skipped", "Succeeded", "Omitted"]
    assert studio.values(run, nodes["collected"])["same"] == "[]"
    assert studio.value(run, "words") == "--off;mode=plain;15;"
    run = studio.run(pipeline, parameters={"on": "true", "n": "3"}, partial={"task": "words", "mode": "only"})
    assert studio.value(run, "words") == "--on;{{x}};--count;3;mode=$(HOME)'}};15;"


def test_a_loop_keeps_to_its_parallelism_and_an_approval_holds_what_follows(studio):
    alone = 'mkdir /workspaces/shared/lock; sleep 0.05; rmdir /workspaces/shared/lock; cat "$IN" > "$VALUE"'
    loop = {"items": listed(list("abc")), "parallelism": 1}
    tasks = [
        sh("make", 'printf data > "$OUT"'),
        sh("loop", alone, inputs={"data": output("make", "out")}, loop=loop),
        task("gate", "manual-approval", {"message": output("loop", "value")}, scope="builtin"),
        sh("last", after=["gate"]),
    ]
    run = studio.start(studio.create({"tasks": tasks}))
    assert (
        until(studio.api, run, lambda found: found["reason"] == "Suspended" or found["finished_at"])["phase"]
        != "Failed"
    )
    nodes = studio.nodes(run)
    assert "last" not in nodes
    assert json.loads(studio.values(run, nodes["gate"], "inputs")["message"]) == ["data"] * 3
    assert ok(studio.api.get(f"{run}/outline"))["edges"][-1] == {"source": ".gate", "target": ".last"}
    ok(studio.api.post(f"{run}/resume"))
    assert finished(studio.api, run)["phase"] == "Succeeded"


def test_the_cache_never_outlives_a_change_of_data(studio):
    path = "/workspaces/shared/cached.txt"
    script = {"name": "script", "default": 'cat "$CUBEYARD_SHARED_WORKSPACE/cached.txt" > "$VALUE"'}
    graph = {
        "parameters": [{"name": "content", "default": "one"}, {"name": "note", "default": "a"}, script],
        "tasks": [
            sh("write", f'printf %s "$NOTE" | tee "$OUT" > {path}', {"note": parameter("content")}),
            sh("file", COPY, inputs={"data": {"kind": "file", "path": path}}, after=["write"], cache=True),
            sh("chained", COPY, {"note": parameter("note")}, inputs={"data": output("file", "out")}, cache=True),
            sh("fresh", COPY, inputs={"data": output("write", "out")}, cache=True),
            sh("hidden", f'cat {path} > "$VALUE"', after=["write"], cache=True),
            sh("passed", parameter("script"), after=["write"], cache=True),
        ],
    }
    pipeline = studio.create(graph)

    def hits(content, note):
        run = studio.run(pipeline, parameters={"content": content, "note": note})
        nodes = studio.nodes(run)
        readers = ("file", "chained", "fresh", "hidden", "passed")
        assert {studio.values(run, nodes[each])["value"] for each in readers} == {content}
        return {name for name, node in nodes.items() if node["cached"]}

    assert [hits("one", "a"), hits("one", "a"), hits("one", "b"), hits("two", "a")] == [
        *(set(), {"file", "chained"}, {"file"}, set())
    ]


def test_parts_run_on_the_outputs_of_earlier_runs(studio, served):
    tasks = [
        sh("a", RANDOM),
        echo("loop", ITEM, loop={"items": listed(["{{x}}", "$$"])}),
        sh("b", COPY, inputs={"data": output("a", "out")}),
        sh("c", 'printf %s "$NOTE" | cat "$IN" - > "$VALUE"', inputs={"data": output("b", "out")}),
    ]
    graph = {"parameters": [{"name": "p", "default": "default"}], "tasks": tasks}
    pipeline = studio.create(graph)
    whole = studio.run(pipeline, parameters={"p": "$$"})
    made = studio.value(whole, "a")
    tasks[0]["name"], tasks[3]["arguments"]["note"] = "renamed", output("loop", "same")
    ok(studio.save(pipeline, graph, 1))

    def part(task_id, mode, source):
        return {"task": task_id, "mode": mode, "source_run": source and source.removeprefix("/runs/")}

    def sources(task_id):
        found = ok(studio.api.get(f"{pipeline}/versions/2/source-runs", params={"task": task_id, "mode": "only"}))
        return found["needed"], [f"/runs/{each['id']}" for each in found["items"]]

    only = studio.run(pipeline, 2, partial=part("b", "only", whole))
    assert (set(studio.nodes(only)), studio.value(only, "b")) == ({"b"}, made)
    onward = studio.run(pipeline, 2, partial=part("b", "from", only))
    assert set(studio.nodes(onward)) == {"b", "c"}
    assert studio.value(onward, "c") == f'{made}\n["{{{{x}}}}","$$"]'
    assert ok(studio.api.get(onward))["parameters"] == {"p": "$$"}
    studio.run(pipeline, 2, partial=part("loop", "only", None))
    assert sources("b") == (["renamed / out"], [onward, only, whole])

    def refusal(source):
        return problems_of(studio.api.post(f"{pipeline}/versions/2/runs", json={"partial": part("b", "only", source)}))

    assert refusal(None) == {"source_run": "An earlier run must give renamed / out."}
    assert "is not a run of" in refusal(studio.run(studio.create({"tasks": [sh("a")]})))["source_run"]
    key = ok(studio.api.get(f"{whole}/nodes/{studio.nodes(whole)['a']['id']}"))["outputs"]["artifacts"][0]["key"]
    next(served.home.storage.rglob(key)).unlink()
    assert "the file has been deleted" in refusal(only)["source_run"]
    assert sources("b")[1] == []


def test_the_run_form_is_checked_field_by_field_and_a_key_makes_one_run(studio):
    graph = {
        "parameters": [
            {"name": "needed", "required": True},
            {"name": "rate", "type": "number", "default": "1", "maximum": "5"},
            {"name": "count", "default": "2"},
        ],
        "tasks": [sh("a", arguments={"count": parameter("count")}, condition=when(text("a"), "equals", "b"))],
    }
    pipeline = studio.create(graph)
    runs = f"{pipeline}/versions/1/runs"
    bad = {"parameters": {"rate": "6", "count": "0", "nope": ""}, "labels": {"cubeyard/pipeline": "1", "a b": ""}}
    assert set(problems_of(studio.api.post(runs, json=bad))) == {"needed", "rate", "count", "nope", *bad["labels"]}

    body = {"parameters": {"needed": "x"}, "labels": {"team": "vision"}, "experiment": "试验"}
    first, second = (ok(studio.api.post(runs, json=body, headers={"Idempotency-Key": "k"})) for _ in range(2))
    assert (first["created"], second["created"], second["run"]["id"]) == (True, False, first["run"]["id"])
    assert first["run"]["experiment"] == "试验"
    labels = {"team": "vision", "cubeyard/pipeline": pipeline.rpartition("/")[2], "cubeyard/pipeline-version": "1"}
    assert first["run"]["labels"] == labels
    assert [each["id"] for each in ok(studio.api.get(pipeline))["recent_runs"]] == [first["run"]["id"]]

    def resubmit(**parameters):
        return studio.api.post(f"/runs/{first['run']['id']}/resubmit", json={"parameters": parameters})

    assert set(problems_of(resubmit(needed="", rate="6", count="0"))) == {"needed", "rate", "count"}
    by_argo = studio.api.base_url.join(
        f"/argo/api/v1/workflows/{first['run']['project']}/{first['run']['name']}/resubmit"
    )
    refused = studio.api.put(by_argo, json={"parameters": ["rate=6"]})
    assert (refused.status_code, refused.json()["message"][:5]) == (400, "rate:")
    assert ok(resubmit(rate="5"))["run"]["parameters"] == {"needed": "x", "rate": "5", "count": "2"}
    studio.api.delete(pipeline).raise_for_status()
    assert ok(resubmit(rate="4"))["created"]


def test_the_sample_is_made_once_and_starts_as_shipped(api):
    studio = Studio(api)

    def start():
        run = ok(api.post(f"{studio.path}/pipelines/sample/runs"))["run"]
        ok(api.post(f"/runs/{run['id']}/terminate"))
        return run["labels"]

    labels = start()
    ok(studio.save(f"{studio.path}/pipelines/{labels['cubeyard/pipeline']}", {"tasks": []}, 1))
    assert start() == labels
    assert len(items(api, f"{studio.path}/pipelines")) == 1


def test_a_value_can_be_read_as_a_file_also_in_a_partial_run(studio):
    reader = sh("read", COPY, inputs={"data": output("make", "value")})
    pipeline = studio.create({"tasks": [sh("make", 'echo 0148 > "$VALUE"'), reader]})
    whole = studio.run(pipeline)
    part = studio.run(pipeline, partial={"task": "read", "mode": "only", "source_run": whole.rpartition("/")[2]})
    assert [studio.value(run, "read") for run in (whole, part)] == ["0148", "0148"]


def test_an_item_or_a_parameter_is_the_one_argument_of_a_built_in_script(studio):
    def script(name, expected, given, **fields):
        return task(
            name, "shell", {"script": f'test "$#:$1" = "1:{expected}"', "arguments": given}, "builtin", **fields
        )

    tasks = [
        script("each", "b c", ITEM, loop={"items": listed(["b c"])}),
        script("given", "0.10", parameter("rate")),
    ]
    graph = {"parameters": [{"name": "rate", "type": "number", "default": "0.10"}], "tasks": tasks}
    nodes = studio.nodes(studio.run(studio.create(graph))).values()
    assert [node["phase"] for node in nodes if node["type"] == "Pod"] == ["Succeeded"] * 2
