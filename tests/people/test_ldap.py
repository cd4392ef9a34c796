"""Against OpenLDAP's own server, laid out as Debian installs it."""

import ipaddress
import json
import shutil
import socket
import subprocess
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.harness import eventually

BASE = "dc=example,dc=org"
ADMINS = f"cn=ML Admins,{BASE}"
CONFIG = """
include /etc/ldap/schema/core.schema
include /etc/ldap/schema/cosine.schema
include /etc/ldap/schema/inetorgperson.schema
modulepath /usr/lib/ldap
moduleload back_mdb
moduleload memberof
allow bind_anon_dn
TLSCertificateFile {folder}/certificate.pem
TLSCertificateKeyFile {folder}/key.pem
database mdb
suffix "dc=example,dc=org"
directory {folder}
"""


def person(uid, *more):
    lines = [f"dn: uid={uid},{BASE}", "objectClass: inetOrgPerson", f"uid: {uid}", f"cn: {uid}", "sn: Person"]
    return "\n".join([*lines, f"userPassword: {uid} in the directory", *more])


def write_certificate(folder):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=directory")
    years = [datetime(year, 1, 1, tzinfo=UTC) for year in (2020, 2100)]
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, *[at.replace(tzinfo=None) for at in years])
    builder = builder.add_extension(x509.BasicConstraints(True, None), True)
    address = x509.IPAddress(ipaddress.ip_address("127.0.0.1"))
    certificate = builder.add_extension(x509.SubjectAlternativeName([address]), False).sign(key, hashes.SHA256())
    (folder / "certificate.pem").write_bytes(certificate.public_bytes(serialization.Encoding.PEM))
    encoding = (serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (folder / "key.pem").write_bytes(key.private_bytes(*encoding))


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    pytest.importorskip("ldap")
    slapd = shutil.which("slapd", path="/usr/sbin") or pytest.skip("needs Debian's slapd")
    folder = tmp_path_factory.mktemp("directory")
    write_certificate(folder)
    (config := folder / "slapd.conf").write_text(CONFIG.format(folder=folder))
    entries = [
        f"dn: {BASE}\nobjectClass: dcObject\nobjectClass: organization\no: Example\ndc: example",
        person("reader"),
        person("member", "mail: member@example.org", "givenName: First"),
        person("leader", f"memberOf: {ADMINS}"),
        person("admin"),
        person("former", "employeeType: former"),
    ]
    subprocess.run([slapd, "-T", "add", "-f", config], input="\n\n".join(entries) + "\n", text=True, check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"ldap://127.0.0.1:{port}"

    def answers():
        assert server.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([slapd, "-f", config, "-h", url, "-d", "0"]) as server:
        try:
            eventually(answers, "slapd")
            yield SimpleNamespace(settings={"ldap_url": url, "ldap_search_base": BASE}, folder=folder)
        finally:
            server.terminate()


def arrive(site, name, password=None):
    visitor = site.visitor()
    visitor.sign_in(name, f"{name.strip().lower()} in the directory" if password is None else password)
    return visitor


def test_a_directory_that_cannot_be_asked_is_not_taken_for_a_wrong_password(new_site, directory, caplog, tmp_path):
    write_certificate(tmp_path)  # not the server's
    site = new_site(
        **directory.settings, self_registration=True, ldap_start_tls=True, ldap_ca_file=tmp_path / "certificate.pem"
    )
    assert all("could not be asked" in arrive(site, "member").notice for _ in range(6))
    site = new_site(ldap_start_tls=False, ldap_bind_dn=f"uid=reader,{BASE}", ldap_bind_password="outdated")
    assert "could not be asked" in arrive(site, "member").notice
    assert "INVALID_CREDENTIALS" in caplog.text
    assert site.signed_in("admin").get("/users/list/").status_code == 200


def test_the_directory_registers_users_and_decides_their_roles_over_tls(new_site, directory):
    site = new_site(
        **directory.settings,
        ldap_bind_dn=f"uid=reader,{BASE}",
        ldap_bind_password="reader in the directory",
        ldap_filter="(!(employeeType=former))",
        ldap_start_tls=True,
        ldap_ca_file=directory.folder / "certificate.pem",
        self_registration=True,
        role_mapping=json.dumps({ADMINS.lower(): "Admin"}),
    )
    profile = arrive(site, " MEMBER ").api("GET", "/me/profile").json()
    assert (profile["username"], profile["full_name"], profile["has_password"]) == ("member", "First Person", False)
    assert [arrive(site, name).api("GET", "/me").json()["is_admin"] for name in ("member", "leader")] == [False, True]
    for name, password in [
        ("member", "wrong"),
        ("member", ""),  # which this server accepts, as an anonymous visit
        ("mem*", "member in the directory"),
        ("ｍember", "member in the directory"),
        ("former", None),
        ("admin", None),
    ]:
        assert "password is wrong" in arrive(site, name, password).notice, name
    assert site.actions("user") == [("user.register", "member"), ("user.register", "leader")]

    site.signed_in("admin").submit("/users/edit/2", username="member", email="member@example.org", roles=2)
    assert arrive(site, "member").name is None


def test_without_self_registration_an_admin_adds_the_user_first(new_site, directory):
    site = new_site(**directory.settings)
    assert arrive(site, "member").name is None
    site.add_user("member", password=False)
    assert arrive(site, "member").name == "member"
