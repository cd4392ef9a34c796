import re

import pytest

from myapp.accounts.passwords import set_password
from tests.platform.conftest import page_token, sign_in


def test_a_session_needs_the_csrf_token_to_change_anything(browser):
    response = sign_in(browser, path="/login/?next=/users/list/")
    assert response.headers["location"] == "/users/list/"
    assert {"HttpOnly", "SameSite=Lax"} <= set(response.headers["set-cookie"].split("; "))
    assert browser.get("/api/v1/me").json()["username"] == "admin"
    statuses = [
        browser.post("/api/v1/tokens", json={"name": "browser"}, headers=headers).status_code
        for headers in ({}, {"X-CSRFToken": "wrong"}, {"X-CSRFToken": page_token(browser, "/")})
    ]
    assert statuses == [403, 403, 201]
    browser.get("/logout/")
    assert browser.get("/api/v1/me").status_code == 401


def test_a_wrong_password_or_a_stale_form_says_so(browser, new_user):
    for username, password in [("admin", "admin"), (new_user().name, "!")]:  # the second user has no password
        sign_in(browser, username, password)
        assert "password is wrong" in browser.get("/login/").text
    stale = browser.post("/login/", data={"username": "admin", "password": "x"}, follow_redirects=True)
    assert "form had expired" in stale.text
    assert browser.get("/api/v1/me").status_code == 401


def test_the_console_is_for_admins(browser, new_user, served):
    user = new_user()
    with served.database.write() as session:
        set_password(session, user.actor, "my password")
    sign_in(browser, user.name, "my password")
    assert browser.get("/api/v1/me").json()["username"] == user.name
    paths = ["/resetmypassword/form", "/users/list/", "/users/edit/1", "/resetpassword/form?pk=1", "/roles/list/"]
    assert [browser.get(path).status_code == 200 for path in paths] == [True, False, False, False, False]
    browser.get("/logout/")
    sign_in(browser)
    assert [browser.get(path).status_code for path in paths] == [200] * 5


def test_an_oversized_form_is_refused(browser):
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    assert browser.post("/login/", content=iter([b"a=" + b"b" * 2**21]), headers=headers).status_code == 413


@pytest.mark.parametrize("path", ["/login/", "/healthz", "/api/v1/me", "/nothing"])
def test_every_answer_carries_the_security_headers(browser, path):
    response = browser.get(path)
    assert "default-src 'self'" in response.headers["content-security-policy"]
    assert response.headers["x-content-type-options"] == "nosniff"
    assert not re.search(r'(src|href)="(https?:)?//', response.text)
