"""Reading base images, with each kind of registry."""

import base64
import json
from contextlib import closing
from urllib.parse import parse_qs, urlsplit

import pytest

from myapp.errors import RefusedError
from myapp.images.bases import pin, read_base
from myapp.registries.client.connection import Connection
from myapp.registries.client.manifests import described
from myapp.registries.client.repositories import Repository
from myapp.registries.logins import Access
from myapp.registries.references import Reference, parse_reference
from tests.images.fronts import error, fronting
from tests.images.shells import PROJECT, refused, register, succeeded
from tests.images.stores import DOCKER, OCI, PULL, PUSH, login

DIGEST = f"sha256:{'a' * 64}"


def basic(pair):
    return "Basic " + base64.b64encode(":".join(pair).encode()).decode()


@pytest.fixture
def front(admin, open_store):
    open_store.put_image("team/base")
    with fronting(open_store.host) as front:
        succeeded(register(admin, front.host, push_login=login(PUSH), pull_login=login(PULL)))
        yield front


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("python", Reference("docker.io", "library/python")),
        ("team/app:1.0", Reference("docker.io", "team/app", "1.0")),
        ("localhost/app", Reference("localhost", "app")),
        (f"[::1]:5000/a/b__c:V_1@{DIGEST}", Reference("[::1]:5000", "a/b__c", "V_1", DIGEST)),
    ],
)
def test_names_are_read_as_runtimes_read_them(text, expected):
    assert parse_reference(text) == expected


@pytest.mark.parametrize(
    "text", ["", "Python", "a:", "a@sha256:1", "http://r.org/a", "r.org/a/../b", "a\n", "r.org/a?b"]
)
def test_what_is_no_name_is_refused(text):
    with pytest.raises(RefusedError, match="is not the name of an image"):
        parse_reference(text)


@pytest.mark.parametrize("kinds", [OCI, DOCKER])
def test_an_index_gives_the_image_of_the_platform(installation, open_store, front, kinds):
    platforms = ("unknown/unknown", "linux/arm/v6", "linux/arm/v7", "linux/amd64/v3", "linux/amd64", "linux/arm64/v8")
    images = {each: open_store.put_image("team/many", kinds=kinds, author=each) for each in platforms}
    index = open_store.put_index("team/many", images, kinds=kinds)
    pinned = pin(installation, 1, f"{front.host}/team/many:1")
    assert pinned == f"{front.host}/team/many:1@{index['digest']}"
    for asked, found in (("amd64", "linux/amd64"), ("arm64", "linux/arm64/v8"), ("arm/v7", "linux/arm/v7")):
        assert read_base(installation, 1, pinned, asked).config["author"] == found
    with pytest.raises(RefusedError, match="not made for s390x"):
        read_base(installation, 1, pinned, "s390x")


def test_what_cannot_be_a_base_is_refused_with_its_cause(installation, open_store, front):
    open_store.put_image("team/windows", os="windows")
    open_store.put_image("team/chart", kinds=OCI | {"config": "application/vnd.cncf.helm.config.v1+json"})
    open_store.put_image("team/damaged", rootfs={"diff_ids": []})
    open_store.put_image("cubeyard/p12/theirs")
    for name, cause in (
        ("team/base:2", "has no image"),
        ("team/windows:1", "only Linux"),
        ("team/chart:1", "not a container image"),
        ("team/damaged:1", "is damaged"),
        ("cubeyard/p12/theirs:1", "belongs to another project"),
    ):
        with pytest.raises(RefusedError, match=cause):
            pin(installation, 1, f"{front.host}/{name}")


def test_a_host_that_is_not_registered_is_not_asked(installation, open_store, front):
    with fronting(open_store.host) as other, pytest.raises(RefusedError, match="not a registry that this project may"):
        pin(installation, 1, f"{other.host}/team/base:1")
    assert other.seen == []


def test_a_shell_needs_containers(admin, front):
    answer = admin.api("POST", f"{PROJECT}/image-shells", json={"image": f"{front.host}/team/base:1"})
    assert "CUBEYARD_LOCAL_CONTAINERS" in refused(answer, 409)


def test_tokens_are_fetched_with_the_least_login_and_no_redirect_gets_one(installation, open_store, front):
    def demand_token(request):
        if request.headers["Authorization"] != "Bearer granted":
            return 401, {"WWW-Authenticate": f'Bearer realm="http://{realm.host}/token",service="a,b"'}, b""
        return "/blobs/" in request.path and (307, {"Location": f"http://{bucket.host}{request.path}"}, b"")

    open_store.put_image("cubeyard/p1/own")
    with fronting(open_store.host) as realm, fronting(open_store.host) as bucket:
        front.rule, realm.rule = demand_token, lambda _: (200, {}, json.dumps({"access_token": "granted"}).encode())
        for name in ("team/base", "cubeyard/p1/own"):
            pin(installation, 1, f"{front.host}/{name}:1")
        assert [each.headers["Authorization"] for each in realm.seen] == [basic(PULL), basic(PUSH)]
        assert parse_qs(urlsplit(realm.seen[0].path).query) == {
            "service": ["a,b"],
            "scope": ["repository:team/base:pull"],
        }
        assert [each.headers["Authorization"] for each in bucket.seen] == [None, None]
        bucket.rule = lambda _: (401, {"WWW-Authenticate": "Basic"}, b"the bucket's own words")
        with pytest.raises(RefusedError, match=r"\(401\)"):
            pin(installation, 1, f"{front.host}/team/base:1")
        assert bucket.seen[-1].headers["Authorization"] is None


@pytest.mark.parametrize("part", ["/manifests/", "/blobs/"])
def test_what_does_not_match_its_digest_is_refused(installation, front, part):
    def altered(request):
        status, headers, body = front.pass_on(request)
        return status, headers, body.replace(b": ", b":\t", 1) if part in request.path else body

    pinned, front.rule = pin(installation, 1, f"{front.host}/team/base:1"), altered
    with pytest.raises(RefusedError, match="does not have the digest"):
        read_base(installation, 1, pinned)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (error(429, "TOOMANYREQUESTS", "slow down"), "limits the rate of requests"),
        (error(403, "DENIED", f"no access for {PULL[1]}"), r"with its login \(403: no access for \*\*\*\)"),
        ((502, {}, b"<html>Bad gateway</html>"), r"failed to give team/base \(502\)"),
        ((200, {}, b"<html>Sign in</html>"), "cannot be read"),
        ((302, {"Location": "/v2/round"}, b""), "redirects more than"),
        ((200, {"Content-Length": "100"}, b"{"), "broke off"),
    ],
)
def test_each_refusal_has_its_cause(installation, front, answer, cause):
    front.rule = lambda _: answer
    with pytest.raises(RefusedError, match=cause):
        pin(installation, 1, f"{front.host}/team/base:1")


def test_a_mount_that_is_not_made_is_reported_and_the_upload_then_works(store):
    blob = described("application/octet-stream", b"a blob of its own")
    with closing(Connection(Access(store.host, *PUSH, plain_http=True, ca_certificate=None))) as connection:
        first, second = (Repository(connection, name, to_push=True) for name in ("mounts/first", "mounts/second"))
        assert not first.mount(blob, second.name)
        first.upload(blob, lambda: [b"a blob ", b"of its own"])
        assert not second.has(blob)
        assert second.mount(blob, first.name)
        assert b"".join(second.blocks(blob)) == b"a blob of its own"
