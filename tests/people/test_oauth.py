import json
from contextlib import closing

import httpx
import pytest
from joserfc.jwk import ECKey

from myapp.accounts import providers
from myapp.errors import InvalidInputError
from tests.people.oauth_provider import CLIENT_ID, CLIENT_SECRET, Provider

MEMBER = {"sub": "1001", "preferred_username": "member", "email": "member@example.org", "given_name": "训"}
OAUTH = {"oauth_client_id": "a", "oauth_client_secret": "b"}
LDAP = {"ldap_url": "ldap://127.0.0.1", "ldap_search_base": "dc=example"}


@pytest.fixture
def provider():
    with closing(Provider()) as provider:
        yield provider


def callback_for(visitor):
    leaving = visitor.get("/login/oauth?next=/account")
    return httpx.get(leaving.headers["location"], trust_env=False).headers["location"]


def arrive(site, provider, claims):
    provider.claims = claims
    visitor = site.visitor()
    visitor.landing = visitor.get(callback_for(visitor)).headers["location"]
    return visitor


def test_the_provider_registers_users_and_decides_their_roles_but_opens_no_other_account(new_site, provider):
    mapping = json.dumps({"ML-Admins": "Admin"})
    site = new_site(**provider.settings, self_registration=True, role_mapping=mapping)
    visitor = arrive(site, provider, MEMBER | {"groups": ["ml-admins"]})
    assert (visitor.landing, visitor.api("GET", "/me").json()["is_admin"]) == ("/account", True)
    profile = visitor.api("GET", "/me/profile").json()
    assert (profile["first_name"], profile["has_password"]) == ("训", False)

    renamed = arrive(site, provider, MEMBER | {"preferred_username": "renamed"})
    assert renamed.api("GET", "/me").json() == {"id": 2, "username": "member", "is_admin": False}
    assert [entry.action for entry in site.entries("user")] == ["user.register", "user.update"]

    for name in ("admin", "ADMIN", "member"):
        namesake = arrive(site, provider, {"sub": "2002", "preferred_username": name, "groups": "ml-admins"})
        assert (namesake.name, "already has your user name" in namesake.notice) == (None, True)
    assert arrive(site, provider, MEMBER | {"sub": "3003", "preferred_username": "same-email"}).name == "same-email"
    assert site.signed_in("admin").get("/users/list/").status_code == 200


def test_nobody_gets_in_without_an_account_the_group_and_a_sound_answer(new_site, provider):
    site = new_site(**provider.settings, oauth_required_group="staff")
    staff = MEMBER | {"groups": ["staff"]}
    assert "no active account" in arrive(site, provider, staff).notice
    site.add_user("member", password=False)
    assert "not in the group" in arrive(site, provider, MEMBER).notice
    assert "did not let you in" in arrive(site, provider, {}).notice
    assert "CUBEYARD_OAUTH_NAME_CLAIM" in arrive(site, provider, {"sub": "1001"}).notice
    for provider.forged in [{"aud": "other"}, {"iss": "other"}, {"nonce": "other"}, {"exp": 1}, {"sub": "other"}]:
        assert "provider failed" in arrive(site, provider, staff).notice, provider.forged
    provider.forged, provider.signing_key = {}, ECKey.generate_key()
    assert "provider failed" in arrive(site, provider, staff).notice
    provider.signing_key = provider.key

    starter, bystander = site.visitor(), site.visitor()
    callback = callback_for(starter)
    bystander.get(callback)
    starter.get(callback)
    assert (bystander.name, starter.name) == (None, "member")

    visitor = site.visitor()
    callback = callback_for(visitor)
    provider.close()
    visitor.get(callback)
    assert "provider failed" in visitor.notice


def test_a_plain_oauth_provider_is_named_by_its_three_addresses(new_site, provider):
    addresses = {f"oauth_{name}_url": f"{provider.url}/{name}" for name in ("authorize", "token", "userinfo")}
    client = {"oauth_client_id": CLIENT_ID, "oauth_client_secret": CLIENT_SECRET}
    site = new_site(**addresses, **client, oauth_scope="user", oauth_name_claim="email", self_registration=True)
    assert "Verify" in arrive(site, provider, {"id": 7, "email": "a@example.org", "email_verified": False}).notice
    assert arrive(site, provider, {"id": 7, "email": "a@example.org"}).name == "a@example.org"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (OAUTH, "CUBEYARD_OAUTH_ISSUER is not set"),
        (OAUTH | {"oauth_issuer": "id.example.org"}, "CUBEYARD_OAUTH_ISSUER is not valid"),
        (OAUTH | {"oauth_token_url": "http://127.0.0.1/t"}, "CUBEYARD_OAUTH_AUTHORIZE_URL is not set"),
        (OAUTH | LDAP, "Choose one"),
        ({"ldap_url": "ldap://127.0.0.1"}, "CUBEYARD_LDAP_SEARCH_BASE is not set"),
        (LDAP | {"ldap_bind_dn": "cn=reader"}, "CUBEYARD_LDAP_BIND_PASSWORD is not set"),
        (LDAP | {"ldap_filter": "uid=*"}, "CUBEYARD_LDAP_FILTER is not valid"),
        (LDAP | {"role_mapping": "{"}, "CUBEYARD_ROLE_MAPPING is not valid: Invalid JSON"),
        (LDAP | {"role_mapping": '{"a": "Root"}'}, "'Admin' or 'User'"),
        ({"self_registration": "true"}, "needs LDAP or OAuth"),
        (LDAP, r"pip install 'cubeyard\[ldap\]'"),
    ],
)
def test_a_bad_setting_or_a_missing_library_is_named(monkeypatch, settings, cause):
    monkeypatch.setattr(providers, "find_spec", lambda name: None)
    for name, value in settings.items():
        monkeypatch.setenv(f"CUBEYARD_{name.upper()}", value)
    with pytest.raises(InvalidInputError, match=cause):
        providers.load_sign_in_settings()


def test_up_refuses_a_bad_setting_before_it_starts_anything(cli):
    result = cli("up", "--port", 0, env={"CUBEYARD_OAUTH_CLIENT_SECRET": "swordfish"})
    assert result.returncode == 2
    assert "CUBEYARD_OAUTH_CLIENT_ID is not set" in result.stderr
    assert "swordfish" not in result.stderr
