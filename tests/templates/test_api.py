import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from myapp.accounts.actors import home_admin
from myapp.audit.models import AuditEntry
from myapp.errors import ConflictError, NotFoundError
from myapp.templates import catalog, saving
from myapp.templates.builtins import read_templates
from myapp.templates.spec import TemplateRef, TemplateSpec
from tests.api.conftest import finished, items
from tests.dsl.components import COUNT_WORDS, component
from tests.platform.conftest import page_token, sign_in


def spec(name="训练", **fields):
    return {"name": name, "image": "busybox", "command": ["true"], **fields}


def listed(client, templates, scope, **query):
    found = client.get(templates, params=query).json()["items"]
    return {one["name"]: one["version"] for one in found if one["scope"] == scope}


@pytest.fixture
def templates(project):
    return f"{project}/job-templates"


def test_versions_never_change_and_outlive_archiving(api, project, templates, served):
    one = f"{templates}/project/训练"
    assert api.post(templates, json={"spec": spec(title="first")}).status_code == 201
    for _ in range(2):
        assert api.post(f"{one}/versions", json={"spec": spec(title="second")}).json()["version"] == 2
    assert [(each["version"], each["author"]) for each in items(api, f"{one}/versions", limit=1)] == [
        (2, "admin"),
        (1, "admin"),
    ]
    assert [api.get(f"{one}/versions/{number}").status_code for number in (0, 3, 2**62)] == [404] * 3

    assert api.put(one, json={"archived": True}).json()["archived"]
    assert (listed(api, templates, "project"), listed(api, templates, "project", archived=True)) == ({}, {"训练": 2})
    assert api.post(f"{one}/versions", json={"spec": spec()}).status_code == 409
    project_id = api.get(project).json()["id"]
    pinned, unknown = (TemplateRef(scope="project", name="训练", version=number) for number in (1, 3))
    with served.database.read() as session:
        found = catalog.find_entries(session, project_id, [pinned, unknown])
        assert {ref: each.spec.title for ref, each in found.items()} == {pinned: "first"}
        assert catalog.find_entries(session, project_id + 1000, [pinned]) == {}
        actions = session.scalars(select(AuditEntry.action).filter_by(project_id=project_id, target="训练")).all()
    assert sorted(actions) == ["template.archive", "template.create", "template.save"]
    api.put(one, json={"archived": False}).raise_for_status()
    assert listed(api, templates, "project") == {"训练": 2}


def test_of_saves_from_one_version_only_one_wins(api, templates):
    def save(title):
        body = {"spec": spec(title=title), "base_version": 1}
        return api.post(f"{templates}/project/训练/versions", json=body).status_code

    with ThreadPoolExecutor(4) as pool:
        made = pool.map(lambda _: api.post(templates, json={"spec": spec()}).status_code, range(4))
        assert sorted(made) == [201, 409, 409, 409]
        assert sorted(pool.map(save, "abcd")) == [201, 409, 409, 409]


def test_a_refusal_lists_what_the_check_does(api, templates):
    bad = spec(name="", command=[{"inputValue": "b"}], resources={"cpu": "fast"})
    checked = api.post(f"{templates}/check", json={"spec": bad}).json()["problems"]
    refused = api.post(templates, json={"spec": bad})
    assert refused.status_code == 400
    paths = [["name"], ["resources", "cpu"], ["command", 0]]
    assert [one["path"] for one in checked] == [one["path"] for one in refused.json()["error"]["problems"]] == paths
    [misshapen] = api.post(templates, json={"spec": spec(command=[{"input": "b"}])}).json()["error"]["problems"]
    assert "one of the keys inputValue" in misshapen["message"]


def test_who_may_change_which_scope(api, project, templates, new_user):
    developer, viewer, outsider = new_user(), new_user(), new_user()
    for user, role in ((developer, "developer"), (viewer, "viewer")):
        api.put(f"{project}/members/{user.name}", json={"role": role}).raise_for_status()
    name = uuid.uuid4().hex

    def create(client, scope):
        return client.post(templates, json={"scope": scope, "spec": spec(name)}).status_code

    assert [create(user.api, "project") for user in (outsider, viewer, developer)] == [404, 403, 201]
    assert [create(developer.api, "shared"), create(api, "shared")] == [403, 201]
    api.post(f"{templates}/import", content=COUNT_WORDS).raise_for_status()
    source = f"{templates}/project/count-words/versions/1/component"
    assert [user.api.get(source).status_code for user in (outsider, viewer)] == [404, 200]
    assert name in listed(viewer.api, templates, "shared")
    assert name in listed(api, "/projects/default/job-templates", "shared")
    assert api.get(f"/projects/default/job-templates/project/{name}").status_code == 404
    assert developer.api.put(f"{templates}/shared/{name}", json={"archived": True}).status_code == 403
    assert api.put(f"{templates}/builtin/shell", json={"archived": True}).status_code == 403
    api.put(f"{templates}/shared/{name}", json={"archived": True}).raise_for_status()


def test_importing_again_makes_a_version_only_of_a_change(api, templates):
    def send(text, **query):
        answer = api.post(f"{templates}/import", content=text, params=query).raise_for_status().json()
        return answer["outcome"], answer["name"], answer["version"]

    assert send(COUNT_WORDS, dry_run=True) == ("created", "count-words", 1)
    assert listed(api, templates, "project") == {}
    assert send(COUNT_WORDS) == ("created", "count-words", 1)
    assert send("# again\r\n" + COUNT_WORDS.replace("\n", "\r\n")) == ("unchanged", "count-words", 1)
    assert send(COUNT_WORDS.replace("3.11", "3.12")) == ("new_version", "count-words", 2)
    assert send(COUNT_WORDS, name="计数") == ("created", "计数", 1)
    assert listed(api, templates, "project") == {"count-words": 2, "计数": 1}
    assert api.get(f"{templates}/project/count-words/versions/1/component").text == COUNT_WORDS
    assert api.get(f"{templates}/builtin/shell/versions/1/component").status_code == 404
    assert api.post(f"{templates}/import", content=COUNT_WORDS + "#" * 2**20).status_code == 413


def test_an_imported_component_runs_with_its_values_as_typed(api, project, templates):
    api.put(f"/clusters/local{project}").raise_for_status()
    api.post(f"{templates}/import", content=COUNT_WORDS).raise_for_status()
    writer = component("""[sh, -c, 'echo short considerable > "$0"', {outputPath: text}]""", "[]", "[{name: text}]")
    api.post(f"{templates}/import", content=writer).raise_for_status()
    write, count = (
        {"id": name, "name": name, "template": {"scope": "project", "name": name, "version": 1}}
        for name in ("sample", "count-words")
    )
    count["inputs"] = {"source_text": {"kind": "output", "task": "sample", "output": "text"}}
    pipeline = api.post(f"{project}/pipelines", json={"name": "count", "graph": {"tasks": [write, count]}}).json()
    started = api.post(f"{project}/pipelines/{pipeline['id']}/versions/1/runs", json={}).json()
    assert "run" in started, started
    run = f"/runs/{started['run']['id']}"
    assert finished(api, run)["phase"] == "Succeeded"
    pods = [each["id"] for each in items(api, f"{run}/nodes") if each["type"] == "Pod"]
    assert "010 no []" in "".join(api.get(f"{run}/nodes/{pod}/log").text for pod in pods)


def test_the_console_imports_shares_and_archives(api, project, templates, browser):
    name = uuid.uuid4().hex
    sign_in(browser)

    def submit(path, **fields):
        return browser.post(path, data={"csrf_token": page_token(browser, path), **fields})

    form = {"project": project.removeprefix("/projects/"), "name": name}
    refused = submit("/admin/job-templates/add", component=COUNT_WORDS.replace("image:", "imag:"), **form)
    assert "Line 12" in refused.text
    submit("/admin/job-templates/add", component=COUNT_WORDS, **form)
    page = browser.get("/admin/job-templates/list/", params={"search": name}).text
    row = page.split("/admin/job-templates/show/")[1].split('"')[0]
    assert "--stop=" in browser.get(f"/admin/job-templates/show/{row}").text
    submit(f"/admin/job-templates/share/{row}")
    submit(f"/admin/job-templates/archive/{row}")
    assert (listed(api, templates, "project"), listed(api, templates, "shared")[name]) == ({}, 1)
    api.put(f"{templates}/shared/{name}", json={"archived": True}).raise_for_status()


def test_a_pinned_built_in_is_found_after_a_newer_one_ships(installation, tmp_path, monkeypatch):
    (tmp_path / "a.yaml").write_text("{name: a, version: 2, title: new}")
    (tmp_path / "a.v1.yaml").write_text("{name: a, version: 1, title: 1.10}")
    monkeypatch.setattr(catalog, "builtin_templates", lambda: read_templates(tmp_path))
    pinned = TemplateRef(scope="builtin", name="a", version=1)
    with installation.database.read() as session:
        assert catalog.find_entries(session, 1, [pinned])[pinned].spec.title == "1.10"
        assert [entry.spec.title for entry in catalog.newest_entries(session, 1)] == ["new"]
        with pytest.raises(NotFoundError, match="Its newest is 2"):
            catalog.require_entry(session, 1, "builtin", "a", 3)


def test_archived_templates_leave_room_under_the_limit(installation, monkeypatch):
    monkeypatch.setattr(saving, "MAX_TEMPLATES", 1)
    with installation.database.write() as session:
        admin = home_admin(session)
        saving.create_template(session, admin, None, TemplateSpec(**spec("a")))
        saving.set_archived(session, admin, None, "a", True)
        saving.create_template(session, admin, None, TemplateSpec(**spec("A")))
        with pytest.raises(ConflictError, match="which is the limit"):
            saving.set_archived(session, admin, None, "a", False)
