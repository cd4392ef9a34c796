"""Each workload on a host name of its own."""

from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright
from sqlalchemy import update

from myapp.database import utc_now
from myapp.errors import InvalidInputError
from myapp.proxy.addresses import Addresses
from myapp.proxy.models import HostTicket
from myapp.proxy.tickets import LIFETIME
from myapp.settings import Settings, load_settings
from tests.chromium import find_chromium, launch
from tests.proxy.conftest import NAVIGATION, PASSWORD, Site, cookie_of, uid_of
from tests.proxy.test_access import handshake
from tests.proxy.test_sockets import closing_of

DOMAIN = "work.localhost"


@pytest.fixture(scope="module")
def site(tmp_path_factory, migrated_database, running_upstream):
    settings = {"workload_domain": DOMAIN, "public_url": "http://127.0.0.1:{port}"}
    with ExitStack() as stack:
        yield Site(stack, tmp_path_factory.mktemp("hosts"), migrated_database, running_upstream, **settings)


def host_of(base):
    return f"{uid_of(base)}.{DOMAIN}"


def on_host(site, base, path, headers):
    return site.client().get(path, headers={"Host": f"{host_of(base)}:{site.port}", **headers})


def entrance(site, browser, base, rest=""):
    address = urlsplit(browser.get(base + rest, headers=NAVIGATION).headers["refresh"].partition("url=")[2])
    assert address.netloc == f"{host_of(base)}:{site.port}"
    return f"{address.path}?{address.query}"


def entered(site, browser, base):
    answer = on_host(site, base, entrance(site, browser, base), NAVIGATION)
    return {"Cookie": answer.headers["set-cookie"].partition(";")[0]}


def test_a_ticket_gives_a_cookie_once_and_leads_to_the_page_that_was_asked_for(site, owner, base):
    link = entrance(site, owner.browser(), base, "lab/a%20b?x=%26")
    answer = on_host(site, base, link, NAVIGATION)
    assert answer.headers["location"] == f"{base}lab/a%20b?x=%26"
    assert "HttpOnly" in answer.headers["set-cookie"]
    assert "domain" not in answer.headers["set-cookie"].lower()
    again = on_host(site, base, link, NAVIGATION)
    assert (again.status_code, again.headers.get("set-cookie")) == (403, None)


def test_a_ticket_expires_fits_one_workload_and_leads_nowhere_else(site, owner, base):
    browser = owner.browser()
    link = entrance(site, browser, base)
    assert on_host(site, site.workload(owner), link, NAVIGATION).status_code == 403
    assert on_host(site, base, f"{link}&next=//elsewhere.invalid", NAVIGATION).headers["location"] == base
    link = entrance(site, browser, base)
    with site.database.write() as session:
        session.execute(update(HostTicket).values(created_at=utc_now() - LIFETIME))
    assert on_host(site, base, link, NAVIGATION).status_code == 403


def test_the_hosts_cookie_opens_that_workload_alone_until_the_session_ends(site, owner, base, upstream):
    browser, sibling = owner.browser(), site.workload(owner)
    cookie, own = entered(site, browser, base), f"http://{host_of(base)}:{site.port}"
    assert on_host(site, base, base, cookie).status_code == 200
    assert "Cookie" not in upstream.requests[-1].headers
    assert on_host(site, base, base, cookie_of(browser)).status_code == 401
    assert on_host(site, sibling, sibling, cookie).status_code == 401
    assert site.client().get("/api/v1/me", headers=cookie).status_code == 401
    for origin in (site.url, f"http://{host_of(sibling)}:{site.port}"):
        assert handshake(site, base, cookie, host=host_of(base), origin=origin) == 403
    with site.socket(f"{base}socket", cookie, host=host_of(base), origin=own) as connection:
        browser.get("/logout/")
        assert closing_of(connection)[0] == 4401
    assert on_host(site, base, f"{base}lab", cookie | NAVIGATION).headers["location"] == f"{site.url}{base}lab"


def test_nothing_else_answers_on_a_workloads_host(site, owner, base):
    for path in ("/api/v1/me", "/login/", "/healthz", "/assets/a.js", "/argo/api/v1/version", site.workload(owner)):
        assert on_host(site, base, path, owner.bearer).status_code == 404
    assert on_host(site, base, "/", NAVIGATION).headers["location"] == base


def test_the_platforms_host_serves_a_workload_to_scripts_alone(site, owner, base, upstream):
    browser = owner.browser()
    assert browser.get(base).status_code == 403
    assert handshake(site, base, cookie_of(browser), origin=site.url) == 403
    assert "refresh" not in site.admin.browser().get(base, headers=NAVIGATION).headers
    assert not upstream.requests
    assert owner.script.get(base).status_code == on_host(site, base, base, owner.bearer).status_code == 200


def test_the_platform_may_itself_lie_below_the_domain():
    addresses = Addresses(Settings(public_url="https://ml.example.org", workload_domain="Example.org"))
    hosts = {"ml.example.org": None, "example.org": None, "notexample.org": None, "W1.example.org.:443": "w1"}
    assert {host: addresses.host_label({"headers": [(b"host", host.encode())]}) for host in hosts} == hosts
    assert addresses.origin_of("w1") == "https://w1.example.org"
    assert addresses.host_cookie_name.startswith("__Host-")


@pytest.mark.parametrize(
    ("domain", "told"), [("*.example.org", "without a scheme"), ("10.0.0.1", "domain name"), ("a.org", "PUBLIC_URL")]
)
def test_a_bad_setting_is_explained(monkeypatch, domain, told):
    monkeypatch.setenv("CUBEYARD_WORKLOAD_DOMAIN", domain)
    with pytest.raises(InvalidInputError, match=f"CUBEYARD_WORKLOAD_DOMAIN is not valid: .*{told}"):
        load_settings()


_TRY_OUT = """async (platform) => {
  const socket = new WebSocket(location.href.replace("http", "ws").replace("page", "socket"));
  socket.onopen = () => socket.send("there and back");
  return [
    await new Promise((resolve) => (socket.onmessage = socket.onclose = (event) => resolve(event.data))),
    (await fetch("echo", { method: "POST" })).status,
    (await fetch("/api/v1/me")).status,
    await fetch(`${platform}/api/v1/me`, { credentials: "include" }).then(() => "read", () => "blocked"),
    document.cookie,
  ];
}"""


@pytest.mark.browser
@pytest.mark.skipif(not find_chromium(), reason="needs Chromium")
def test_chromium_signs_in_arrives_on_the_host_and_cannot_reach_the_platform_from_it(site, owner, base):
    address = f"http://{host_of(base)}:{site.port}{base}page"
    with sync_playwright() as playwright, launch(playwright) as chromium:
        page = chromium.new_page()
        page.goto(address)
        page.fill("[name=username]", owner.actor.username)
        page.fill("[name=password]", PASSWORD)
        page.press("[name=password]", "Enter")
        page.wait_for_url(address)
        assert page.evaluate(_TRY_OUT, site.url) == ["there and back", 200, 404, "blocked", ""]
