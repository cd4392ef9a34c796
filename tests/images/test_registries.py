"""Registering registries, checking them, and who gets which login."""

import base64
import json
import re
import socket
import subprocess

import pytest

from myapp.registries.logins import pull_config, pull_stamp
from tests.images.fronts import error, fronting
from tests.images.shells import PROJECT, refused, register, succeeded
from tests.images.stores import PULL, PUSH, login


def change(admin, **fields):
    return admin.api("PATCH", "/registries/main", json=fields)


def findings(admin):
    found = succeeded(admin.api("POST", "/registries/main/check"))["findings"]
    return {each["check"]: (each["status"], each["message"]) for each in found}


def test_passwords_are_stored_encrypted_and_pods_get_only_the_pull_login(admin, installation):
    def config():
        with installation.database.read() as session:
            return pull_config(session, installation.cipher, 1), pull_stamp(session, 1)

    logins = {"push_login": login(PUSH), "pull_login": login(PULL)}
    made = register(admin, "Index.Docker.IO", all_projects=False, **logins)
    assert config()[0] is None
    assert succeeded(admin.api("GET", f"{PROJECT}/registries"))["items"] == []
    granted = change(admin, projects=["default"])
    first, stamp = config()
    auth = base64.b64encode(":".join(PULL).encode()).decode()
    assert json.loads(first) == {"auths": {"https://index.docker.io/v1/": {"auth": auth}}}
    assert (
        succeeded(admin.api("GET", f"{PROJECT}/registries"))["items"][0]["repository_prefix"]
        == "docker.io/cubeyard/p1/"
    )
    stored = b"".join(file.read_bytes() for file in installation.home.database.iterdir())
    assert not [text for text in (made.content, granted.content, stored) if b"-password" in text]
    assert succeeded(change(admin, pull_login=None))["push_username"] == PUSH[0]
    assert config()[0] is None
    assert config()[1] != stamp


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *(("host", each) for each in ("https://r.example.org", "r.example.org/a", "u@r.example.org", "r", "r:99999")),
        ("prefix", "../up"),
        ("ca_certificate", "训练"),
        ("projects", ["unknown"]),
        ("pull_login", {"username": "other", "password": PUSH[1]}),
        ("pull_login", {"username": "a:b", "password": "c"}),
    ],
)
def test_a_bad_setting_is_refused_at_its_field(admin, field, value):
    answer = register(admin, **{"host": "r.example.org", "push_login": login(PUSH), field: value})
    assert answer.json()["error"]["problems"][0]["path"] == ["body", field]
    assert succeeded(admin.api("GET", "/registries"))["items"] == []


def test_a_host_is_registered_once(admin):
    succeeded(register(admin, "r.example.org", projects=["default"]))
    assert "registered already, as 'main'" in refused(
        register(admin, "r.example.org", name="b", projects=["default"]), 409
    )


def test_the_check_names_what_is_wrong(admin, store):
    succeeded(register(admin, store.host, plain_http=False, push_login=login((PUSH[0], "wrong"))))
    assert "does not speak TLS" in findings(admin)["connection"][1]
    succeeded(change(admin, plain_http=True))
    found = findings(admin)
    assert (found["push"][0], found["pull"][0]) == ("error", "error")
    assert "with its login (401" in found["push"][1]
    succeeded(change(admin, push_login=login(PUSH), pull_login=login(PULL)))
    found = findings(admin)
    assert found["push"][0] == "ok"
    assert "but also push" in found["pull"][1]
    assert succeeded(admin.api("GET", "/registries/main"))["findings"][1]["status"] == "ok"


def test_a_pull_login_that_only_reads_passes(admin, store):
    reader = "Basic " + base64.b64encode(":".join(PULL).encode()).decode()
    with fronting(store.host) as front:
        front.rule = lambda it: (
            it.method == "POST" and it.headers["Authorization"] == reader and error(403, "DENIED", "")
        )
        succeeded(register(admin, front.host, push_login=login(PUSH), pull_login=login(PULL)))
        assert findings(admin)["pull"][0] == "ok"


def test_a_registry_that_is_down_is_said_to_be(admin):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        succeeded(register(admin, f"127.0.0.1:{closed.getsockname()[1]}"))
        assert re.search("cannot be reached: .*refused", findings(admin)["connection"][1])


def test_a_private_authority_is_trusted_once_it_is_given(admin, open_store, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    making = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*making.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    key.write_text(key.read_text() + certificate.read_text())
    with fronting(open_store.host, key) as front:
        succeeded(register(admin, front.host, plain_http=False, push_login=login(PUSH)))
        assert "certificate is not trusted" in findings(admin)["connection"][1]
        assert "private key" in refused(change(admin, ca_certificate=key.read_text()), 400)
        succeeded(change(admin, ca_certificate=certificate.read_text()))
        assert [findings(admin)[each][0] for each in ("connection", "push")] == ["ok", "ok"]
        with fronting(open_store.host) as plain:
            front.rule = lambda _: (401, {"WWW-Authenticate": f'Bearer realm="http://{plain.host}/token"'}, b"")
            assert "nothing is sent without TLS" in findings(admin)["connection"][1]
        assert plain.seen == []


def test_the_console_keeps_a_password_that_is_left_empty(admin, store):
    form = {"prefix": "team", "plain_http": "y", "projects": "default", "push_login": PUSH[0]}
    assert "needs both" in admin.submit("/admin/registries/add", name="main", host=store.host, **form).text
    admin.submit("/admin/registries/add", name="main", host=store.host, push_password=PUSH[1], **form)
    admin.submit("/admin/registries/edit/1", **form | {"prefix": "other"})
    assert "may push below other" in admin.get("/admin/registries/show/1").text
    assert PUSH[1] not in admin.get("/admin/registries/edit/1").text
    admin.submit("/admin/registries/edit/1", **form | {"push_login": ""})
    assert succeeded(admin.api("GET", "/registries/main"))["writable"] is False
