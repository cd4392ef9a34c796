import hashlib
import json

from sqlalchemy import select

from myapp.audit.models import AuditEntry
from myapp.serving.models import ServiceKey
from tests.serving.services.conftest import CHURN

KEYS = f"{CHURN}/keys"


def test_a_key_is_shown_once_and_stored_as_a_digest(desk, installation):
    assert desk.create(model="churn", needs_key=False)["key"] is None
    key = desk.do("POST", KEYS, json={"name": "结算", "requests_per_second": 5})["key"]

    (listed,) = desk.do("GET", KEYS)["items"]
    assert (listed["hint"], listed["requests_per_second"], listed["is_expired"]) == (key[-4:], 5, False)
    with installation.database.read() as session:
        assert session.scalar(select(ServiceKey.digest)) == hashlib.sha256(key.encode()).hexdigest()
        assert key not in json.dumps([listed, *session.scalars(select(AuditEntry.details))])

    desk.do("DELETE", f"{KEYS}/结算")
    desk.refusal("DELETE", f"{KEYS}/结算", 404)


def test_a_key_needs_a_free_name_and_a_future(desk):
    desk.create(model="churn")
    assert desk.blame("POST", KEYS, 409, name="default")[0] == "name"
    assert desk.blame("POST", KEYS, name="old", expires_at="2001-01-01T00:00:00Z")[0] == "expires_at"
    assert desk.blame("POST", KEYS, name="nowhere", expires_at="2999-01-01T00:00:00")[0] == "expires_at"
