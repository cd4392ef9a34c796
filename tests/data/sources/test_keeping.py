import json
import sys

import pytest
from sqlalchemy import select

from myapp.audit.models import AuditEntry
from myapp.data.sources.connections.opening import login_of
from myapp.data.sources.finding import require_source
from tests.data.sources.conftest import SHOP, SOURCES, Counter
from tests.routes import PROJECT

ADDRESS = {"kind": "postgresql", "host": "db.example.org", "database": "shop", "username": "reader"}
SECRET = "秘密-for-no-eyes"


def stored_password(counter):
    with counter.database.read() as session:
        return login_of(counter.installation, require_source(session, 1, "shop")).password


def test_a_password_is_stored_encrypted_and_shown_nowhere(counter):
    answers = [counter.add(ADDRESS, SECRET), counter.do("PATCH", SHOP, json={"password": SECRET})]
    answers += [counter.do("GET", SOURCES), counter.refusal("PATCH", SHOP, json={"password": f"{SECRET}\0"})]
    with counter.database.read() as session:
        answers += [session.scalars(select(AuditEntry.details)).all(), vars(require_source(session, 1, "shop"))]
    assert "for-no-eyes" not in json.dumps(answers, default=repr)
    assert answers[0]["has_password"]
    assert stored_password(counter) == SECRET


@pytest.mark.parametrize("change", [{"host": "other.example.org"}, {"database": "hr"}, {"tls": "off"}])
def test_a_stored_password_does_not_follow_a_changed_address(counter, change):
    counter.add(ADDRESS, SECRET)
    moved = {"address": ADDRESS | change}
    assert "Type it again" in counter.refusal("PATCH", SHOP, json=moved)["message"]
    trial = counter.refusal("POST", f"{PROJECT}/source-checks", json=moved | {"source": "shop"})
    assert "Type it again" in trial["message"]

    counter.do("PATCH", SHOP, json={"address": ADDRESS, "description": "Orders"})
    assert stored_password(counter) == SECRET
    assert counter.do("PATCH", SHOP, json=moved | {"password": "new"})["address"].items() >= change.items()
    assert stored_password(counter) == "new"


def test_a_host_needs_an_admins_leave_when_saved_and_whenever_it_is_used(counter, installation):
    for address, place in ({"host": "db.example.net"}, "db.example.net:5432"), ({"port": 22}, "db.example.org:22"):
        refusal = counter.refusal("POST", SOURCES, json={"name": "shop", "address": ADDRESS | address})
        assert f"add {place} to CUBEYARD_SOURCE_HOSTS" in refusal["message"]
    counter.add(ADDRESS)
    assert "CUBEYARD_SOURCE_HOSTS" in Counter(installation).refusal("GET", f"{SHOP}/tables")["message"]


def test_an_address_has_no_room_for_sockets_lists_or_driver_options(counter):
    hosts = ("/run/db", "@db", "db.example.org,other", "db.example.org service=x", "", "fe80::1%eth0")
    for change in (*({"host": host} for host in hosts), {"passfile": "x"}, {"ca_certificate": "/a/path"}):
        refusal = counter.refusal("POST", SOURCES, json={"name": "shop", "address": ADDRESS | change})
        assert next(iter(change)) in str(refusal["problems"])
        assert "CUBEYARD_SOURCE_HOSTS" not in refusal["message"]


def test_a_missing_driver_is_named_with_its_extra(counter, monkeypatch):
    monkeypatch.delitem(sys.modules, "myapp.data.sources.connections.postgresql", raising=False)
    monkeypatch.setitem(sys.modules, "psycopg", None)
    assert "cubeyard[postgres]" in counter.check(ADDRESS)["message"]


def test_names_are_unique_in_any_script_and_free_again_after_deletion(counter):
    counter.add(ADDRESS, name="订单 库")
    counter.refusal("POST", SOURCES, 409, json={"name": "订单 库", "address": ADDRESS})
    counter.do("DELETE", f"{SOURCES}/订单 库")
    assert counter.add(ADDRESS, "", name="订单 库")["has_password"] is False
