"""A shell in the environment of a task that is being edited."""

from tests.pipelines.builders import AWKWARD, ITEM, echo, listed, output, parameter, sh, task
from tests.terminals.shells import refusal_of, shell_in


def test_an_unsaved_task_gets_its_inputs_from_an_earlier_run(studio):
    first = sh("first", 'echo "rows $NOTE" > "$OUT"; printf 7 > "$VALUE"', {"note": parameter("note")})
    parameters = [{"name": "note", "required": True}]
    pipeline = studio.create({"parameters": parameters, "tasks": [first]})
    second = sh("second", 'cat "$IN"; echo "$NOTE"', {"note": output("first", "value")}, skip=True)
    second["inputs"] = {"data": output("first", "out")}
    unfinished = task("unfinished", "sh")
    graph = {"parameters": parameters, "tasks": [first, second, unfinished]}
    body = {"pipeline": int(pipeline.rpartition("/")[2]), "graph": graph, "task": "second"}
    assert "No earlier run can give first / " in refusal_of(studio.api, studio.path, **body)[1]

    older, _ = (studio.run(pipeline, parameters={"note": note}).removeprefix("/runs/") for note in ("old", "new"))
    for source, rows in ((None, "new"), (older, "old")):
        with shell_in(studio.api, studio.path, **body, source_run=source) as shell:
            assert "Its inputs come from the run" in shell.read_until("Type `rerun`")
            assert shell.run("rerun") == f"rows {rows}\n7\n"
    status, message = refusal_of(studio.api, studio.path, **body | {"task": "unfinished"})
    assert (status, "unfinished: " in message) == (400, True)


def test_a_value_stays_text_in_a_graph_that_was_never_saved(studio):
    value = "".join(AWKWARD)
    graph = {"tasks": [echo("each", ITEM, loop={"items": listed([value, "second"])})]}
    with shell_in(studio.api, studio.path, graph=graph, task="each") as shell:
        assert "first item" in shell.read_until("Type `rerun`")
        dumped = shell.run("rerun; cat /tmp/outputs/word /tmp/outputs/variable /tmp/outputs/file | od -An -v -tx1")
        assert bytes.fromhex(dumped).decode() == f"{value}|" * 3


def test_a_task_that_would_get_no_container_says_why(studio):
    needy = {"parameters": [{"name": "word", "required": True}], "tasks": [echo("one", parameter("word"))]}
    answer = studio.api.post(f"{studio.path}/terminals", json={"graph": needy, "task": "one"}).json()
    assert [each["path"] for each in answer["error"]["problems"]] == [["body", "parameters", "word"]]
    graph = {"tasks": [echo("none", ITEM, loop={"items": listed([])}), task("ask", "manual-approval", scope="builtin")]}
    assert "no item" in refusal_of(studio.api, studio.path, graph=graph, task="none")[1]
    assert "ask is an approval" in refusal_of(studio.api, studio.path, graph=graph, task="ask")[1]
    assert "no task with the id" in refusal_of(studio.api, studio.path, graph=graph, task="other")[1]
