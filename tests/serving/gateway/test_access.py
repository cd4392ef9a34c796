import http.client
from contextlib import closing
from datetime import timedelta
from urllib.parse import urlsplit

import openai
import pytest
import tritonclient.http as triton
from tritonclient.utils import InferenceServerException

from myapp.database import utc_now
from myapp.serving.gateway.paths import is_open
from tests.harness import PATIENCE, eventually
from tests.serving.gateway.stage import TOKEN


def exactly(served, rest):
    """httpx would tidy the address."""
    with closing(http.client.HTTPConnection(urlsplit(served.url).netloc, timeout=PATIENCE)) as connection:
        connection.request("GET", served.path + rest, headers=served.headers())
        return connection.getresponse().status


@pytest.mark.parametrize("through", [0, 1], ids=["gateway", "web"])
def test_a_new_key_works_at_once_for_a_service_named_in_any_script(stage, serve, through):
    served = serve(name=f"流失 %2F?{through}")
    replica = served.replica()
    served.url = stage.urls[through] + served.path
    key, row = served.new_key()
    answer = served.ask("v2/models/m/infer?a=%26", key=key, content=b"x" * 300_000)
    assert (answer.json()["bytes"], answer.headers["x-cubeyard-revision"]) == (300_000, "1")
    assert replica.requests[0].path == "/v2/models/m/infer?a=%26"
    eventually(lambda: stage.reread(row).used_at, "the key's use to be noted")


def test_a_caller_without_a_right_learns_nothing_of_what_exists(stage, serve):
    served, other = serve(), serve()
    replica = served.replica()
    expired, _ = served.new_key(expires_at=utc_now() - timedelta(seconds=1))
    wrong = ["guess", other.key, expired, other.ticket(), served.ticket(-1), served.ticket() + "0", "ticket.x.y"]
    answers = [served.ask(key=key) for key in wrong]
    answers.append(stage.client.post(f"{stage.urls[0]}/serve/default/none/", headers=served.headers()))
    assert {(each.status_code, each.text) for each in answers} == {(401, answers[0].text)}
    assert stage.client.get(served.url).text == stage.client.get(f"{stage.urls[0]}/serve/").text
    assert not replica.requests


def test_a_revoked_key_stops_working_on_the_wake_up_alone(stage, serve):
    served = serve()
    served.replica()
    assert served.ask().status_code == 200
    with stage.database.write() as session:
        session.delete(session.merge(served.key_row))
    stage.installation.wake.notify("services-routes")
    eventually(lambda: served.ask().status_code == 401, "the key to be refused")


def test_a_service_may_need_no_key(stage, serve):
    served = serve(needs_key=False)
    served.replica()
    assert stage.client.get(served.url).status_code == served.ask(key="what openai insists on").status_code == 200


def test_only_a_ticket_picks_a_revision(serve):
    served = serve()
    served.replica()
    served.replica(served.revision("shadow", percent=0))

    def pick(number, key):
        return served.ask(key=key, headers={"x-cubeyard-revision": number})

    assert pick("2", served.ticket()).headers["x-cubeyard-revision"] == "2"
    assert pick("2", served.key).headers["x-cubeyard-revision"] == "1"
    assert "no live revision '3'" in pick("3", served.ticket()).json()["error"]


@pytest.mark.parametrize(("server", "token"), [("cubeyard", TOKEN), ("plain", None), ("triton", None)])
def test_credentials_stay_with_the_gateway_and_the_token_goes_only_to_our_own_server(serve, server, token):
    served = serve(server=server)
    replica = served.replica()
    given = {"Cookie": "cubeyard_session=1", "X-CSRFToken": "1", "X-Cubeyard-Token": "1", "X-Forwarded-For": "1"}
    assert served.ask("v2", headers=given | {"X-Kept": "1"}).status_code == 200
    seen = replica.requests[0].headers
    assert [seen[name] for name in ("Authorization", "Cookie", "X-CSRFToken", "X-Forwarded-For")] == [None] * 4
    assert (seen["X-Cubeyard-Token"], seen["X-Kept"], seen["X-Forwarded-Prefix"] + "/") == (token, "1", served.path)


def test_a_plain_service_cannot_run_script_or_set_cookies_on_the_origin_of_the_studio(stage, serve):
    served = serve(server="plain")
    served.replica()
    served.url = stage.urls[1] + served.path
    said = [
        "HTTP/1.1 302 Found",
        "Location: /elsewhere",
        "Set-Cookie: cubeyard_session=1",
        "Clear-Site-Data: *",
        "Content-Security-Policy: sandbox allow-scripts allow-same-origin",
        "X-Cubeyard-Revision: 9",
    ]
    headers = served.ask("raw", "GET", params={"say": "\r\n".join([*said, "", "<script>"])}).headers
    assert not {"set-cookie", "clear-site-data"} & set(headers)
    assert "sandbox; frame-ancestors 'none'" in headers.get_list("content-security-policy")
    assert (headers["location"], headers["x-cubeyard-revision"]) == (f"{served.path}elsewhere", "1")
    assert served.ask("app.js", "GET", headers={"Sec-Fetch-Dest": "script"}).status_code == 403


def test_a_path_arrives_as_it_was_sent_but_cannot_climb(serve):
    served = serve(server="plain")
    replica = served.replica()
    assert {exactly(served, rest) for rest in ("../x", "a/%2e%2E/b", "a%2F..%2Fb", "a/..;/b", "a\\..\\b", ".")} == {400}
    assert exactly(served, "a%2Fb/%e8%ae%ad//..c?q=../&") == 200
    assert [request.path for request in replica.requests] == ["/a%2Fb/%e8%ae%ad//..c?q=../&"]


def test_the_management_of_another_server_is_not_passed_on(serve):
    served = serve(server="triton")
    replica = served.replica()
    assert {served.ask(path).status_code for path in ("v2/repository/models/m/unload", "v2/%6cogging")} == {403}
    assert not replica.requests


@pytest.mark.parametrize(
    ("server", "passed", "withheld"),
    [
        ("triton", "v2/models/m/versions/1/infer", "v2/models/m/trace/setting v2/systemsharedmemory/status"),
        ("tensorflow-serving", "v1/models/m:predict v1/models/m/metadata", "monitoring/prometheus/metrics"),
        ("torchserve", "predictions/m ping", "models models/m/1.0/set-default token"),
        ("vllm", "v1/chat/completions v1/models", "v1/load_lora_adapter sleep collective_rpc"),
    ],
)
def test_which_paths_of_other_servers_are_open(server, passed, withheld):
    assert all(is_open(server, f"/{path}") for path in passed.split())
    assert not any(is_open(server, f"/{path}") for path in withheld.split())


def test_the_real_clients_show_a_refusal_as_its_sentence(stage, serve):
    served = serve(name="halted")
    stage.change(served.row, is_stopped=True)
    sentence = "The service 'halted' is stopped. A developer of its project can start it."
    address = served.url.removeprefix("http://")
    with triton.InferenceServerClient(address) as client, pytest.raises(InferenceServerException) as refused:
        client.get_model_metadata("halted", headers=served.headers())
    assert refused.value.message() == sentence
    client = openai.OpenAI(base_url=f"{served.url}v1", api_key=served.key, max_retries=0)
    with client, pytest.raises(openai.InternalServerError) as refused:
        client.chat.completions.create(model="halted", messages=[])
    assert (refused.value.body["message"], refused.value.code) == (sentence, "unavailable")
