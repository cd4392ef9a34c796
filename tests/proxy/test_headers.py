import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from myapp.proxy.masking import Mask
from tests.harness import PATIENCE
from tests.proxy.conftest import NAVIGATION, cookie_of
from tests.proxy.upstream import TOKEN


def answered(owner, base, *headers):
    return owner.script.get(base, headers={"X-Answer-With": json.dumps(headers)}).headers


def test_the_upstream_gets_its_own_credentials_and_none_of_the_callers(site, owner, upstream):
    base = site.workload(owner, kind="rooted")
    ours = cookie_of(owner.browser())["Cookie"]
    headers = {
        "Cookie": f"a=1; {ours}; proof=stale; __Host-cubeyard_workload=x; cubeyard_theme=dark; b=2",
        "X-Forwarded-Host": "elsewhere.invalid",
        "Forwarded": "host=elsewhere.invalid",
        **owner.bearer,
    }
    site.client().get(base, headers=headers)
    with site.socket(f"{base}socket", headers) as connection:
        connection.send("")
        connection.recv(PATIENCE)
    assert len(upstream.requests) == 2
    for request in upstream.requests:
        assert request.headers.get_list("Cookie") == [f"proof={TOKEN}; a=1; b=2"]
        assert request.headers.get_list("Authorization") == [f"Bearer {TOKEN}"]
        assert request.headers["Host"] == request.headers["X-Forwarded-Host"] == f"127.0.0.1:{site.port}"
        assert request.headers["X-Forwarded-Prefix"] == base.rstrip("/")
        assert "Forwarded" not in request.headers


def test_the_upstreams_token_reaches_no_browser(owner, base):
    page = owner.script.get(f"{base}page", headers=NAVIGATION)
    assert page.text == f"<title>Page</title><p>{'-' * len(TOKEN)}</p><p>{TOKEN[:5]}"
    headers = answered(owner, base, ["Location", f"lab?token={TOKEN}"], ["Set-Cookie", f"proof={TOKEN}"])
    assert headers["location"] == "lab?token="
    assert "set-cookie" not in headers


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.text("abc", max_size=6).map(str.encode), min_size=1))
def test_a_secret_is_masked_wherever_the_body_is_cut(parts):
    mask = Mask(b"abac")
    masked = b"".join(mask.apply(part, is_last=index == len(parts)) for index, part in enumerate(parts, 1))
    assert masked == b"".join(parts).replace(b"abac", b"----")


@pytest.mark.parametrize(
    ("given", "passed"),
    [
        ("cubeyard_session=x; Path=/", None),
        ("__Host-Cubeyard_workload=x", None),
        ("=cubeyard_session=x", None),
        ("cubeyard_session", None),
        ("a=1; Path=/; HttpOnly; Domain=example.org", "a=1; Path={base}; HttpOnly"),
        ("a=1; Path={base}lab; path = /api", "a=1; Path={base}lab; Path={base}"),
        ("a=1", "a=1"),
    ],
)
def test_its_cookies_stay_below_its_path_and_cannot_pass_for_ours(owner, base, given, passed):
    headers = answered(owner, base, ["Set-Cookie", given.format(base=base)])
    assert headers.get("set-cookie") == (passed and passed.format(base=base))


def test_it_cannot_speak_for_the_host_or_open_itself_to_others(owner, base):
    dropped = {"Clear-Site-Data": '"*"', "Access-Control-Allow-Origin": "*", "Strict-Transport-Security": "max-age=0"}
    changed = {"Service-Worker-Allowed": "/", "Cache-Control": "public, max-age=60, s-maxage=60"}
    headers = answered(owner, base, *(dropped | changed).items())
    assert not any(name in headers for name in dropped)
    assert headers["service-worker-allowed"] == base
    assert headers["cache-control"] == "private, max-age=60"
    assert headers["cross-origin-resource-policy"] == "same-origin"


def test_its_own_content_policy_stays_and_ours_only_limits_framing(owner, base):
    headers = answered(owner, base, ["Content-Security-Policy", "sandbox"])
    assert headers.get_list("content-security-policy") == ["sandbox", "frame-ancestors 'self'"]
    assert "x-frame-options" not in headers


@pytest.mark.parametrize(
    ("given", "passed"), [("/login?a", "{base}login?a"), ("./x", "./x"), ("//a.invalid/", "//a.invalid/")]
)
def test_a_server_that_knows_no_base_path_redirects_below_it(site, owner, given, passed):
    base = site.workload(owner, kind="rooted")
    assert answered(owner, base, ["Location", given])["location"] == passed.format(base=base)
