import asyncio
import json
from urllib.parse import parse_qs, urlsplit

import httpx
import pytest
from sqlalchemy import event
from websockets.exceptions import InvalidStatus

from myapp.errors import UnauthenticatedError
from myapp.proxy.activity import LONGEST_SPELL_SECONDS, PAUSE_SECONDS, Spells
from myapp.proxy.admission import Claim, Gate
from tests.harness import PATIENCE, eventually
from tests.platform.conftest import sign_in
from tests.proxy.conftest import NAVIGATION, PASSWORD, cookie_of, uid_of
from tests.proxy.test_sockets import closing_of


def handshake(site, base, headers, **options):
    try:
        with site.socket(f"{base}socket", headers, **options):
            return 101
    except InvalidStatus as refused:
        return refused.response.status_code


def test_only_the_owner_gets_through(site, owner, base, upstream):
    other = site.developer()
    assert owner.script.get(base).status_code == 200  # which must not open it for the next to ask
    upstream.requests.clear()
    for headers, status in [
        ({}, 401),
        ({"Authorization": "Bearer wrong"}, 401),
        ({"Cookie": "cubeyard_session=forged"}, 401),
        (other.bearer, 404),
        (cookie_of(other.browser()), 404),
        (site.admin.bearer, 403),
        (cookie_of(site.admin.browser()), 403),
    ]:
        assert site.client().get(base, headers=headers).status_code == status
        assert handshake(site, base, headers, origin=site.url) == status
    assert not upstream.requests
    for headers in (owner.bearer, {"Authorization": f"token {owner.token}"}, cookie_of(owner.browser())):
        assert site.client().get(base, headers=headers).status_code == 200
        assert handshake(site, base, headers, origin=site.url) == 101


@pytest.mark.parametrize("path", ["/open/", "/open/wunknown/", "/open/%00/", "/open/训练/", "/open/{uid}%2F"])
def test_other_addresses_are_not_found(owner, base, path):
    assert owner.script.get(path.format(uid=uid_of(base))).json()["error"]["code"] == "not_found"


def test_a_browser_signs_in_and_comes_back(site, owner, base):
    browser, wanted = site.client(), f"{base}lab/a%20b?x=1&y=%26"
    sign_in_page = browser.get(wanted, headers=NAVIGATION).headers["location"]
    back = sign_in(browser, owner.actor.username, PASSWORD, sign_in_page).headers["location"]
    assert browser.get(back, headers=NAVIGATION).json()["uri"] == wanted


def test_a_refused_browser_gets_a_page(site, base):
    page = site.admin.browser().get(base, headers=NAVIGATION)
    assert (page.status_code, page.headers["content-type"]) == (403, "text/html; charset=utf-8")
    assert "Only its owner may use this test server" in page.text
    assert "script-src" in page.headers["content-security-policy"]


@pytest.mark.parametrize("origin", ["https://elsewhere.invalid", "http://127.0.0.1:1", "null", "http://[", None])
def test_another_sites_page_can_neither_change_anything_nor_open_a_socket(site, owner, base, upstream, origin):
    browser, foreign = owner.browser(), {"Origin": origin} if origin else {}
    for method in ("POST", "PUT", "PATCH", "DELETE"):
        assert browser.request(method, base, headers=foreign).status_code == 403
    assert handshake(site, base, cookie_of(browser) | foreign) == 403
    assert not upstream.requests
    assert handshake(site, base, owner.bearer | foreign) == (403 if origin else 101)


def test_the_workloads_own_page_needs_no_csrf_token(site, owner, base):
    browser = owner.browser()
    assert browser.post(base, headers={"Origin": site.url, "Authorization": "token -----"}).status_code == 200
    assert browser.post(base, headers={"Origin": "null", "Sec-Fetch-Site": "same-origin"}).status_code == 200


@pytest.mark.parametrize("loss", ["sign-out", "token", "role", "stop"])
def test_sockets_and_streams_end_with_the_right_to_them(site, owner, base, loss):
    browser = owner.browser()
    proof = owner.bearer if loss == "token" else cookie_of(browser)
    member = f"/api/v1/projects/default/members/{owner.actor.username}"
    take_away, status = {
        "sign-out": (lambda: browser.get("/logout/"), 401),
        "token": (lambda: owner.script.delete(f"/api/v1/tokens/{owner.token_id}"), 401),
        "role": (lambda: site.admin.script.put(member, json={"role": "viewer"}), 403),
        "stop": (lambda: owner.script.post(f"/api/v1/workloads/{uid_of(base)}/stop"), 409),
    }[loss]
    with (
        site.socket(f"{base}socket", proof, origin=site.url) as connection,
        site.client().stream("GET", f"{base}ticks", headers=proof) as stream,
    ):
        ticks = stream.iter_lines()
        assert next(ticks) == "tick"
        assert not take_away().is_error
        assert site.client().get(base, headers=proof).status_code == status
        assert closing_of(connection)[0] == 4000 + status
        with pytest.raises(httpx.RemoteProtocolError):
            list(ticks)


def test_someone_elses_loss_ends_nothing(site, owner, base):
    with site.socket(f"{base}socket", owner.bearer) as connection:
        site.developer().browser().get("/logout/")
        with pytest.raises(TimeoutError):
            connection.recv(1.5)
        connection.send("still here")
        assert connection.recv(PATIENCE) == "still here"


def test_requests_that_come_together_share_one_decision_and_refusals_are_not_kept(site, owner, base):
    gate, transactions = Gate(site.installation, lambda cookie: None), []

    def count(connection):
        transactions.append(connection)

    async def ask():
        await asyncio.gather(*(gate.admit(Claim(uid_of(base), "token", owner.token)) for _ in range(300)))
        for _ in range(2):
            with pytest.raises(UnauthenticatedError):
                await gate.admit(Claim(uid_of(base), "token", "wrong"))

    event.listen(site.database.engine, "begin", count)
    asyncio.run(ask())
    event.remove(site.database.engine, "begin", count)
    assert len(transactions) == 3


@pytest.mark.parametrize(
    ("columns", "told"),
    [
        ({"phase": "Starting"}, "is not ready yet"),
        ({"phase": "Stopped", "wanted_start": None}, "is not running"),
        ({"phase": "Failed", "wanted_start": None, "cause": "The disk is full."}, "The disk is full."),
    ],
)
def test_one_that_is_not_running_gives_a_client_the_cause_and_a_browser_its_page(site, owner, columns, told):
    base = site.workload(owner, **columns)
    answer = owner.script.get(base)
    assert answer.status_code == 409
    assert told in answer.json()["error"]["message"]
    with pytest.raises(InvalidStatus) as refused:
        site.socket(f"{base}socket", owner.bearer)
    assert json.loads(refused.value.response.body) == answer.json()
    page = urlsplit(owner.browser().get(f"{base}lab?a=1&b", headers=NAVIGATION).headers["location"])
    assert page.path == f"/projects/default/workloads/{uid_of(base)}"
    assert parse_qs(page.query) == {"open": ["1"], "next": [f"{base}lab?a=1&b"]}


def test_one_without_a_port_sends_a_browser_to_its_page_for_good(site, owner):
    base = site.workload(owner, spec={"template": {}, "console": True})
    assert "serves no pages" in owner.script.get(base).text
    location = owner.browser().get(base, headers=NAVIGATION).headers["location"]
    assert location == f"/projects/default/workloads/{uid_of(base)}"


def test_polling_is_no_activity_where_the_kind_knows_better_but_loading_the_page_is(site, owner):
    plain, judging = site.workload(owner), site.workload(owner, kind="rooted")
    owner.script.post(judging)
    with site.socket(f"{judging}socket", owner.bearer) as connection:
        connection.send("alive")
        connection.recv(PATIENCE)
    owner.script.get(plain)
    eventually(lambda: site.row(plain).active_at, "the activity")
    assert site.row(judging).active_at is None
    owner.script.get(judging, headers=NAVIGATION)
    eventually(lambda: site.row(judging).active_at, "the activity")


@pytest.mark.parametrize(("after", "is_page_load"), [(PAUSE_SECONDS, False), (1, True)])
def test_endless_polling_stops_counting_until_a_pause_or_a_page_load(after, is_page_load):
    spells, polls = Spells(), range(0, 2 * LONGEST_SPELL_SECONDS, 30)
    counted = [now for now in polls if spells.is_a_persons(1, now, is_page_load=False)]
    assert counted == list(range(0, LONGEST_SPELL_SECONDS, 30))
    assert spells.is_a_persons(2, polls[-1], is_page_load=False)
    assert not spells.is_a_persons(1, polls[-1], is_page_load=False)
    assert spells.is_a_persons(1, polls[-1] + after, is_page_load=is_page_load)
