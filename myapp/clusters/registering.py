"""Registers Kubernetes clusters, and changes their credentials and options."""

import json
import secrets
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import ValidationError
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from cubeyard.workflow.problems import Problem
from myapp.accounts.actors import Actor, require_admin
from myapp.audit.recording import record_change
from myapp.cipher import Cipher
from myapp.clusters.finding import find_cluster, find_kubernetes_cluster
from myapp.clusters.models import KUBERNETES, Cluster, ClusterCheck, ResourceGroup
from myapp.clusters.options import LOCAL_ALLOWANCE, LOCAL_OPTIONS, ClusterOptions, options_of
from myapp.database import notify_after_commit
from myapp.errors import ConflictError, InvalidInputError, blaming
from myapp.names import NAME_LENGTH, check_name
from myapp.projects.models import Project
from myapp.wake import DRIVERS

_CHECKS_OF_OPTIONS = {
    "admission_policy": ("version", "rights"),
    "argo_instance_id": ("argo",),
    "workspace_volume": ("workspaces",),
    "platform_url": ("notebooks",),
    "pull_secrets": ("pull secrets",),
    "prometheus_url": ("rights", "usage"),
    "prometheus_secret": ("usage",),
}


def register_cluster(
    session: Session,
    cipher: Cipher,
    actor: Actor,
    name: str,
    kubeconfig: dict[str, Any] | None,
    options: ClusterOptions | None = None,
) -> Cluster:
    """Also makes a group of all its nodes, under the same name.

    `kubeconfig` comes from `read_kubeconfig`, which decides on exec plug-ins. None is the cluster that we run in.
    """
    require_admin(actor, "register a cluster")
    with blaming("name"):
        check_free_name(session, "cluster", name)
    _rename_removed(session, name)
    uid = secrets.token_hex(16)
    cluster = Cluster(name=name, kind=KUBERNETES, uid=uid, namespace_prefix=f"cubeyard-{uid[:8]}", revision=1)
    cluster.options = _stored(session, options or ClusterOptions())
    _store_credentials(cluster, cipher, kubeconfig)
    session.add_all([cluster, ResourceGroup(cluster=cluster, name=name, node_selector={}, tolerations=[], quota={})])
    session.flush()
    record_change(session, actor, "cluster.register", name, server=cluster.server, options=cluster.options)
    notify_after_commit(session, DRIVERS)
    return cluster


def replace_credentials(
    session: Session, cipher: Cipher, actor: Actor, name: str, kubeconfig: dict[str, Any] | None
) -> Cluster:
    require_admin(actor, "change a cluster")
    cluster = _for_change(session, find_kubernetes_cluster(session, name))
    before = cluster.server
    _store_credentials(cluster, cipher, kubeconfig)
    details = {} if before == cluster.server else {"server": {"from": before, "to": cluster.server}}
    record_change(session, actor, "cluster.credentials", name, None, **details)
    session.execute(delete(ClusterCheck).filter_by(cluster_id=cluster.id))  # it judged the old ones
    _reconnect(session, cluster)
    return cluster


def change_options(session: Session, actor: Actor, name: str, changes: Mapping[str, object]) -> Cluster:
    """What is not named stays, and None brings back the default."""
    require_admin(actor, "change a cluster")
    find = find_cluster if set(changes) <= set(LOCAL_OPTIONS) else find_kubernetes_cluster
    cluster = _for_change(session, find(session, name))
    before = options_of(cluster).model_dump(mode="json")
    options = parse_options({**(cluster.options or {}), **changes})
    if cluster.kind != KUBERNETES:
        _check_local_allowances(options)
    after = options.model_dump(mode="json")
    if changed := {key: {"from": before[key], "to": after[key]} for key in after if before[key] != after[key]}:
        cluster.options = _stored(session, options)
        record_change(session, actor, "cluster.update", name, None, **changed)
        _outdate_findings(session, cluster, changed)
        _reconnect(session, cluster)
    return cluster


def _check_local_allowances(options: ClusterOptions) -> None:
    if others := set(options.allowances).union(*options.project_allowances.values()) - {LOCAL_ALLOWANCE}:
        raise InvalidInputError(f"The local cluster has only the allowance {LOCAL_ALLOWANCE}, and not {min(others)}.")


def _outdate_findings(session: Session, cluster: Cluster, changed: Iterable[str]) -> None:
    """Or the last check would go on asking for what has just been set."""
    if (last := session.get(ClusterCheck, cluster.id)) is None:
        return
    outdated = {
        check: {
            "check": check,
            "status": "warning",
            "message": f"The option {option} has changed since the last check.",
            "next_step": "Check the cluster again.",
        }
        for option in changed
        for check in _CHECKS_OF_OPTIONS.get(option, ())
    }
    kept = [each for each in last.report["findings"] if each["check"] not in outdated]
    last.report = {**last.report, "findings": [*kept, *outdated.values()]}


def parse_options(given: Mapping[str, object]) -> ClusterOptions:
    """From JSON values. None stands for the default."""
    known = ClusterOptions.model_fields
    try:
        return ClusterOptions.model_validate({k: v for k, v in given.items() if v is not None or k not in known})
    except ValidationError as error:
        problems = []
        for found in error.errors(include_url=False):
            option = ".".join(map(str, found["loc"]))
            message = f"Option {option}: {found['msg'].removeprefix('Value error, ').rstrip('.')}."
            if found["type"] == "literal_error":
                typed = str(found["input"])[:80]
                message = f"Option {found['loc'][0]} does not take {typed!r}. Choose {found['ctx']['expected']}."
            if found["type"] == "extra_forbidden" and len(found["loc"]) == 1:
                message = f"There is no option {option!r}. There are: {', '.join(sorted(set(known) - {'format'}))}."
            problems.append(Problem(message, path=("body", "options", *found["loc"])))
        raise InvalidInputError(" ".join(each.message for each in problems), problems) from None


def check_free_name(session: Session, what: str, name: str, cluster: Cluster | None = None) -> None:
    """A run names clusters and groups alike, so a group may share its name only with its own `cluster`."""
    check_name(what, name)
    if "," in name:
        raise InvalidInputError(f"The name of a {what} cannot hold a comma.")
    namesake = session.scalar(select(Cluster).where(Cluster.name == name, Cluster.removed_at.is_(None)))
    if namesake not in (None, cluster):
        raise ConflictError(f"There is already a cluster {name!r}. Choose another name.")
    if session.scalar(select(ResourceGroup.id).where(ResourceGroup.name == name)):
        raise ConflictError(f"There is already a resource group {name!r}. Choose another name.")


def _rename_removed(session: Session, name: str) -> None:
    if removed := session.scalar(select(Cluster).where(Cluster.name == name)):
        suffix = f" (removed, {removed.id})"  # no live name holds a comma
        removed.name = name[: NAME_LENGTH - len(suffix)] + suffix
        session.flush()


def _stored(session: Session, options: ClusterOptions) -> dict[str, Any]:
    """Without defaults, so that a later release can improve them."""
    # Or whoever made that project later would get the allowance.
    if unknown := sorted(set(options.project_allowances) - set(session.scalars(select(Project.name)))):
        message = f"Option project_allowances: there is no project {unknown[0]!r}."
        raise InvalidInputError(message, [Problem(message, path=("body", "options", "project_allowances"))])
    return {"format": options.format, **options.model_dump(mode="json", exclude_defaults=True)}


def _store_credentials(cluster: Cluster, cipher: Cipher, kubeconfig: dict[str, Any] | None) -> None:
    from myapp.compute.kubernetes.kubeconfig import read_kubeconfig  # it brings the HTTP client

    cluster.server = cluster.encrypted_kubeconfig = None
    if kubeconfig is not None:
        chosen = read_kubeconfig(json.dumps(kubeconfig).encode(), allow_exec=True)
        cluster.server = chosen["clusters"][0]["cluster"]["server"]
        cluster.encrypted_kubeconfig = cipher.encrypt(json.dumps({"format": 1, "kubeconfig": chosen}).encode())


def _for_change(session: Session, cluster: Cluster) -> Cluster:
    session.flush()
    session.refresh(cluster, with_for_update=True)
    return cluster


def _reconnect(session: Session, cluster: Cluster) -> None:
    cluster.revision = (cluster.revision or 0) + 1
    notify_after_commit(session, DRIVERS)
