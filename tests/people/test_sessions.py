from contextlib import ExitStack, closing

import pytest
from sqlalchemy import update

from myapp.accounts import sessions, users
from myapp.accounts.actors import home_admin
from myapp.accounts.models import BrowserSession, User
from myapp.accounts.passwords import set_password
from myapp.accounts.tokens import create_token
from myapp.database import utc_now
from myapp.home import open_home
from myapp.settings import Settings
from tests.people.site import PASSWORD
from tests.platform.conftest import add_user, new_browser, sign_in

WAITING = """
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {generateName: waiting-}
spec: {entrypoint: main, templates: [{name: main, suspend: {}}]}
"""


def change_password(visitor, current, new="a new password"):
    return visitor.api("PUT", "/me/password", json={"current_password": current, "new_password": new})


def test_a_new_password_ends_the_other_sessions_and_needs_the_old_one(site):
    here, there = site.signed_in("admin"), site.signed_in("admin")
    for current, new, field in [("wrong", "a new password", "current_password"), (PASSWORD, "short", "new_password")]:
        assert change_password(here, current, new).json()["error"]["problems"][0]["path"] == ["body", field]
    assert there.name == "admin"
    assert change_password(here, PASSWORD).status_code == 204
    assert (here.name, there.name) == ("admin", None)
    assert there.get("/users/list/").headers["location"].startswith("/login/")
    there.sign_in("admin", "a new password")
    assert there.name == "admin"


def test_a_session_cannot_guess_the_password_at_leisure(site):
    visitor = site.signed_in("admin")
    assert [change_password(visitor, "wrong").status_code for _ in range(5)] == [400] * 5
    refusal = change_password(visitor, PASSWORD)
    assert (refusal.status_code, refusal.json()["error"]["code"]) == (429, "too_many_requests")
    assert int(refusal.headers["retry-after"]) > 0


def test_a_copy_of_the_cookie_dies_with_signing_out_or_with_age(site):
    visitor, aged = site.signed_in("admin"), site.signed_in("admin")
    copy = site.visitor(cookies=dict(visitor.cookies))
    assert copy.name == "admin"
    visitor.get("/logout/")
    assert (copy.name, aged.name) == (None, "admin")
    with site.database.write() as session:
        session.execute(update(BrowserSession).values(created_at=utc_now() - sessions.LIFETIME))
    assert aged.name is None


@pytest.mark.parametrize("target", ["https://example.org/", "//example.org/", "javascript:1"])
def test_signing_in_leads_to_no_other_site(site, target):
    assert site.visitor().sign_in("admin", path=f"/login/?next={target}").headers["location"] == "/"


def test_an_open_stream_ends_when_its_reader_loses_the_right_to_it(shared_server):
    api = shared_server.api
    api.post("/projects", json={"name": "streams"}).raise_for_status()
    api.put("/clusters/local/projects/streams").raise_for_status()
    run = api.post("/runs/file?project=streams", content=WAITING).raise_for_status().json()["run"]["id"]
    with closing(open_home(Settings(home=shared_server.cli.home))) as served, ExitStack() as stack:
        actors, streams, clients = {}, {}, {}
        for name in ("removed", "deactivated", "revoked", "new-password", "staying"):
            client = clients[name] = stack.enter_context(new_browser(shared_server))
            with served.database.write() as session:
                actor = actors[name] = add_user(session, f"stream-{name}")
                if name == "new-password":
                    set_password(session, actor, PASSWORD)
                else:
                    client.headers["Authorization"] = f"Bearer {create_token(session, actor, 'test')[1]}"
            if name == "new-password":
                sign_in(client, actor.username, PASSWORD)
            api.put(f"/projects/streams/members/{actor.username}", json={"role": "viewer"}).raise_for_status()
            streams[name] = stack.enter_context(client.stream("GET", f"/api/v1/runs/{run}/stream")).iter_lines()
            assert "event: update" in streams[name]

        api.delete("/projects/streams/members/stream-removed").raise_for_status()
        token = clients["revoked"].get("/api/v1/tokens").json()["items"][0]["id"]
        clients["revoked"].delete(f"/api/v1/tokens/{token}").raise_for_status()
        with served.database.write() as session:
            admin, user = home_admin(session), session.get(User, actors["deactivated"].id)
            details = users.UserDetails(user.username, "", "", user.email, False, [user.roles[0].id], [])
            users.update_user(session, admin, user, details)
            users.reset_password(session, admin, session.get(User, actors["new-password"].id), "another password")

        staying = streams.pop("staying")
        for lines in streams.values():
            keep_alives = 0
            for line in lines:
                keep_alives += line == ":"
                assert line != "event: end"
                assert keep_alives < 5, "the stream stays open"
        api.post(f"/runs/{run}/terminate").raise_for_status()
        assert "event: end" in staying
