"""Finds what is wrong with a registry's registration."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

from myapp.accounts.actors import Actor
from myapp.audit.recording import record_change
from myapp.clusters.views import CheckView, Finding
from myapp.database import utc_now
from myapp.errors import RefusedError
from myapp.home import Installation
from myapp.registries import logins
from myapp.registries.client.connection import Connection
from myapp.registries.client.failures import DeniedError
from myapp.registries.client.repositories import Repository
from myapp.registries.keeping import require_registry
from myapp.registries.logins import Access
from myapp.registries.models import Registry

_NO_PROJECT = 0


def run_check(installation: Installation, actor: Actor, name: str) -> CheckView:
    """It leaves nothing in the registry. The findings are kept until the next check or change."""
    with installation.database.read() as session:
        registry = require_registry(session, actor, name)
        is_used = registry.all_projects or bool(registry.projects)
    findings = list(_findings(installation, registry))
    if not is_used:
        message, advice = "No project may use it.", "Choose its projects, or allow all."
        findings.append(Finding(check="projects", status="warning", message=message, next_step=advice))
    view = CheckView(findings=findings, checked_at=utc_now())
    with installation.database.write() as session:
        stored = require_registry(session, actor, name)
        if stored.updated_at == registry.updated_at:
            stored.findings, stored.checked_at = [each.model_dump() for each in findings], view.checked_at
        record_change(session, actor, "registry.check", name, errors=sum(each.status == "error" for each in findings))
    return view


def _findings(installation: Installation, registry: Registry) -> Iterator[Finding]:
    reading, writing = (way(installation.cipher, registry) for way in (logins.reading, logins.writing))
    probe = f"{registry.folder_of(_NO_PROJECT)}/check"
    failure = _greet(replace(reading, username=None, password=None))
    if failure and not isinstance(failure, DeniedError):
        yield Finding(check="connection", status="error", message=str(failure))
        return
    if registry.plain_http:
        message, advice = "It answers, but logins reach it unencrypted.", "Use TLS unless the network is private."
        yield Finding(check="connection", status="warning", message=message, next_step=advice)
    else:
        yield Finding(check="connection", status="ok", message="It answers, and its certificate is trusted.")
    if not registry.writable:
        yield Finding(check="push", status="ok", message="It has no push login, so it only gives base images.")
    elif refused := _begin_push(writing, probe):
        yield Finding(check="push", status="error", message=str(refused))
    else:
        yield Finding(check="push", status="ok", message=f"{writing.username!r} may push below {registry.prefix}.")
    yield _pull_finding(reading, probe if registry.writable else None)


def _pull_finding(access: Access, probe: str | None) -> Finding:
    who = repr(access.username) if access.username else "Anybody"
    if refused := _greet(access) or (_look_into(access, probe) if probe and not access.username else None):
        advice = "" if access.username else "Give it a pull login that may only read, or pods cannot pull its images."
        return Finding(check="pull", status="error", message=str(refused), next_step=advice)
    if probe and not _begin_push(access, probe):
        message = f"{who} may pull, but also push. So developers can overwrite the images of every project."
        advice = "Use a registry or a proxy that gives pulls a login which may only read."
        return Finding(check="pull", status="warning", message=message, next_step=advice)
    return Finding(check="pull", status="ok", message=f"{who} is let in to pull.")


def _greet(access: Access) -> RefusedError | None:
    try:
        with closing(Connection(access)) as connection, connection.request("GET", "/v2/", (), "answer at /v2/"):
            return None
    except RefusedError as error:
        return error


def _look_into(access: Access, name: str) -> RefusedError | None:
    try:
        with closing(Connection(access)) as connection:
            Repository(connection, name).manifest("latest")
    except RefusedError as error:
        return error
    return None


def _begin_push(access: Access, name: str) -> RefusedError | None:
    try:
        with closing(Connection(access)) as connection:
            repository = Repository(connection, name, to_push=True)
            repository.abandon(repository.begin_upload())
    except RefusedError as error:
        return error
    return None
