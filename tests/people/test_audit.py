import csv
import io

import pytest

from myapp.audit import api as audit_api
from myapp.rest.spreadsheets import cell_text

CONFIG = "{apiVersion: v1, kind: Secret, metadata: {name: keys}, stringData: {password: swordfish}}"


def actions(visitor, path="/audit", **query):
    return [item["action"] for item in visitor.api("GET", path, params=query).json()["items"]]


def test_owners_read_their_projects_and_everyone_their_own_doings(site, monkeypatch):
    for name in ("owner", "member"):
        site.add_user(name)
    admin, owner, member = map(site.signed_in, ["admin", "owner", "member"])
    owner.api("POST", "/projects", json={"name": "=1+1"})
    for role in ("viewer", "viewer", "developer"):
        owner.api("PUT", "/projects/=1+1/members/member", json={"role": role})
    member.api("POST", "/projects/=1+1/objects", content=CONFIG)
    member.api("POST", "/tokens", json={"name": "laptop"})
    assert owner.api("DELETE", "/projects/=1+1/members/owner").status_code == 409  # and so leaves no entry
    assert member.api("GET", "/projects/=1+1/audit").status_code == 403
    assert member.api("DELETE", "/projects/=1+1/members/member").status_code == 204

    in_project = ["member.leave", "object.save", "member.update", "member.add", "project.create"]
    assert actions(owner, "/projects/=1+1/audit") == in_project
    assert actions(owner) == [*in_project, "sign_in.succeed"]
    assert actions(member) == ["member.leave", "token.create", "object.save", "sign_in.succeed"]
    assert len(actions(admin)) == 9
    assert actions(admin, action="member", user="owner") == ["member.update", "member.add"]
    assert actions(admin, action="member.add") == ["member.add"]
    assert actions(admin, search="SECRET/") == ["object.save"]
    assert actions(admin, search="%") == actions(admin, action="mem") == []
    newest = admin.api("GET", "/audit").json()["items"][0]["at"]
    assert (actions(admin, since=newest), len(actions(admin, until=newest))) == (["member.leave"], 8)

    monkeypatch.setattr(audit_api, "_EXPORT_BATCH", 2)
    export = owner.api("GET", "/projects/=1+1/audit.csv")
    rows = list(csv.DictReader(io.StringIO(export.content.decode("utf-8-sig"))))
    assert [row["action"] for row in rows] == in_project
    assert (rows[-1]["project"], rows[-1]["target"]) == ("'=1+1", "'=1+1")
    assert "swordfish" not in admin.api("GET", "/audit.csv").text


def test_an_owner_finds_few_users_and_learns_only_their_names(site):
    for number in range(12):
        site.add_user(f"user{number}", password=False)
    admin = site.signed_in("admin")
    admin.api("PUT", "/projects/default/members/user0", json={"role": "viewer"})

    def find(search):
        return admin.api("GET", "/projects/default/member-candidates", params={"search": search})

    found = find("US").json()["items"]
    assert (len(found), found[0]) == (10, {"username": "user1", "full_name": "A B"})
    assert find("%%").json()["items"] == find("example.org").json()["items"] == []
    assert find("u").status_code == 400


@pytest.mark.parametrize("text", ["=A1", "+A1", "-1+A1", "@SUM(A1)", " =A1", "\t=A1", "\r1", "＝A1"])
def test_a_formula_becomes_text(text):
    assert cell_text(text) == f"'{text}"


@pytest.mark.parametrize("text", ["-7.5e-05", "+3", "3544790567247868102", "a=b", "训练", ""])
def test_numbers_and_plain_text_stay_as_they_are(text):
    assert cell_text(text) == text
