from concurrent.futures import ThreadPoolExecutor

from tests.api.conftest import items
from tests.pipelines.builders import output, sh, task
from tests.pipelines.conftest import Studio, ok, problems_of


def test_unfinished_work_is_saved_but_neither_run_nor_exported(studio):
    graph = {"tasks": [task("a", "sh", name="训练")]}
    verdict = studio.check(graph)
    assert (verdict["valid"], [each["field"] for each in verdict["problems"]]) == (False, ["arguments.script"])
    version = f"{studio.create(graph)}/versions/1"
    saved = ok(studio.api.get(version))
    assert (saved["runnable"], saved["problems"]) == (False, verdict["problems"])
    assert [node["title"] for node in saved["outline"]["nodes"]] == ["训练"]
    for refused in (studio.api.post(f"{version}/runs"), studio.api.get(f"{version}/export")):
        assert problems_of(refused) == {"arguments.script": "训练: script needs a value."}


def test_of_several_who_save_from_one_version_one_wins(studio):
    pipeline = studio.create({"tasks": [sh("a")]})
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda n: studio.save(pipeline, {"tasks": [sh("a", n)]}, 1, note=n), "wxyz"))
    (winner,) = (each.json()["version"] for each in answers if each.status_code == 201)
    losses = [each.json()["error"]["message"] for each in answers if each.status_code == 409]
    assert len(losses) == 3
    assert all(f"admin saved version 2 ('{winner['note']}') at {winner['created_at'][:10]}" in each for each in losses)
    again = ok(studio.save(pipeline, winner["graph"], 2))
    assert (again["created"], again["version"]["number"]) == (False, 2)
    assert studio.save(pipeline, {"tasks": []}, 7).status_code == 404


def test_diff_and_restore(studio):
    reader = sh("b", inputs={"data": output("a", "out")}, after=["a"])
    pipeline = studio.create({"tasks": [sh("a"), reader, sh("gone")]})
    changed = [sh("a", "false", name="训练"), {**reader, "position": {"x": 5, "y": 0}}, sh("new")]
    ok(studio.save(pipeline, {"parameters": [{"name": "p"}], "tasks": changed}, 1))
    diff = ok(studio.api.get(f"{pipeline}/versions/2/diff"))
    assert {tuple(each[key] for key in ("kind", "name", "field", "before", "after")) for each in diff["changes"]} == {
        ("changed", "训练", "name", "a", "训练"),
        ("changed", "训练", "arguments.script", "true", "false"),
        ("added", "new", "", None, None),
        ("added", "p", "", None, None),
        ("removed", "gone", "", None, None),
    }
    assert diff["moved"] == ["b"]
    assert studio.api.post(f"{pipeline}/versions/1/restore", json={"base_version": 1}).status_code == 409
    ok(studio.api.post(f"{pipeline}/versions/1/restore", json={"base_version": 2}))
    assert ok(studio.api.get(f"{pipeline}/versions/3/diff", params={"base": 1}))["changes"] == []
    history = [(each["number"], each["restored_from"]) for each in items(studio.api, f"{pipeline}/versions", limit=2)]
    assert history == [(3, 1), (2, None), (1, None)]


def test_list_rename_and_delete_within_one_project(api, studio, new_user):
    own = Studio(api)
    first, second = own.create({}, "100% 训练"), own.create({}, "Other")

    def names(**query):
        return [each["name"] for each in items(api, f"{own.path}/pipelines", limit=1, **query)]

    assert (names(), names(search="%"), names(search="oth")) == (["Other", "100% 训练"], ["100% 训练"], ["Other"])
    assert list(problems_of(api.put(first, json={"name": "Other"}), 409)) == ["name"]
    assert list(problems_of(api.put(first, json={"name": "a/b"}))) == ["name"]
    ok(api.put(first, json={"name": "other"}))
    assert api.get(first.replace(own.path, studio.path)).status_code == 404

    user = new_user()
    assert user.api.get(f"{first}/versions/1").status_code == 404
    ok(api.put(f"{own.path}/members/{user.name}", json={"role": "viewer"}))
    ok(user.api.get(f"{first}/versions/1"))
    for refused in (user.api.delete(first), user.api.post(f"{first}/versions/1/runs")):
        assert refused.status_code == 403

    assert api.delete(second).status_code == 204
    assert names() == ["other"]
