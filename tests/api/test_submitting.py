import json
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from tests.api.conftest import finished, items, submit
from tests.api.workflows import echoing, shell, workflow

BROKEN = """\
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {generateName: broken-}
spec:
  entrypoint: mian
  templates:
  - name: main
    container: {image: i, comand: [echo]}
"""


def log_of(api, run):
    return api.get(f"{run}/nodes/{finished(api, run)['name']}/log").text


def test_a_reply_holds_the_run_and_the_warnings(api):
    reply = api.post("/runs", json={"workflow": yaml.safe_dump(echoing()), "file": "a.yaml"}).json()
    assert (reply["created"], reply["run"]["creator"], reply["run"]["parameters"]) == (True, "admin", {"word": "hello"})
    assert [(each["file"], each["severity"], "image" in each["message"]) for each in reply["warnings"]] == [
        ("a.yaml", "warning", True)
    ]
    assert log_of(api, f"/runs/{reply['run']['id']}") == "hello\n"


@pytest.mark.parametrize("value", [3544790567247868102, 10**30, "0148", 'a "b"\\\n训'])
def test_a_value_arrives_unchanged(api, value):
    assert log_of(api, submit(api, echoing(), parameters={"word": value})) == f"{value}\n"
    assert log_of(api, submit(api, echoing(word=value))) == f"{value}\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_can_be_the_body(api, encoding):
    data = yaml.safe_dump(echoing()).replace("\n", "\r\n").encode(encoding)
    reply = api.post("/runs/file", content=data, params={"parameter": "word=é=1"}).raise_for_status().json()
    assert log_of(api, f"/runs/{reply['run']['id']}") == "é=1\n"


def test_a_supplied_secret_reaches_the_task_and_no_reply(api):
    main = shell('echo "$WORD" | tr a-z A-Z')
    main["container"]["env"] = [{"name": "WORD", "valueFrom": {"secretKeyRef": {"name": "s", "key": "k"}}}]
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"k": "swordfish"}}
    run = submit(api, workflow(main), supplied=[{"content": secret}])
    assert log_of(api, run) == "SWORDFISH\n"
    assert not any("swordfish" in api.get(run + part).text for part in ("", "/workflow", "/nodes", "/events"))


def test_requests_with_one_key_make_one_run(api):
    body, headers = {"workflow": echoing()}, {"Idempotency-Key": uuid.uuid4().hex}
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: api.post("/runs", json=body, headers=headers).json(), range(4)))
    assert len({reply["run"]["id"] for reply in replies}) == 1
    assert sorted(reply["created"] for reply in replies) == [False, False, False, True]
    assert api.post("/runs", json={"workflow": echoing()}, headers=headers).status_code == 409


def test_a_refusal_and_lint_give_every_problem_with_its_place(api):
    refused = api.post("/runs", json={"workflow": BROKEN, "file": "b.yaml"})
    problems = refused.json()["error"]["problems"]
    assert refused.status_code == 400
    assert {(each["file"], each["line"]) for each in problems} >= {("b.yaml", 5), ("b.yaml", 8)}
    verdict = {"valid": False, "problems": problems}
    assert api.post("/runs/lint", json={"workflow": BROKEN, "file": "b.yaml"}).json() == verdict
    assert api.post("/runs/lint/file", content=BROKEN, params={"file": "b.yaml"}).json() == verdict


def test_lint_stores_nothing(api):
    document = echoing()
    assert api.post("/runs/lint", json={"workflow": document}).json()["valid"]
    assert items(api, "/runs", name=document["metadata"]["generateName"]) == []


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"workflow": None}, 400),
        ({"workflow": ""}, 400),
        ({"workflow": {}}, 400),
        ({"workflow": "a: ["}, 400),
        ({"workflow": "\ud800"}, 400),
        ({"workflow": {"kind": "Workflow", "spec": 1}}, 400),
        ({"workflow": {"kind": ["Workflow"], "spec": float("nan")}}, 400),
        ({"workflow": json.loads('{"a":' * 150 + "1" + "}" * 150)}, 400),
        ({"supplied": [{"content": "kind: Secret"}]}, 400),
        ({"parameters": {"word": 1.5}}, 400),
        ({"parameters": {"word": True}}, 400),
        ({"parameters": {"word": "a\0b"}}, 400),
        ({"paramters": {}}, 400),
        ({"project": "a\0"}, 400),
        ({"project": "nowhere"}, 404),
        ({"cluster": "nowhere"}, 404),
    ],
)
def test_bad_input_is_refused(api, fields, status):
    response = api.post("/runs", content=json.dumps({"workflow": echoing(), **fields}))
    assert response.status_code == status, response.text
    assert response.json()["error"]["message"]


def test_resubmitting_makes_a_new_run_with_other_parameters(api):
    first = submit(api, echoing())
    again = api.post(f"{first}/resubmit", json={"parameters": {"word": "again"}}).raise_for_status().json()["run"]
    assert f"/runs/{again['resubmitted_from']}" == first
    assert log_of(api, f"/runs/{again['id']}") == "again\n"
