"""The ConfigMaps, Secrets and claims that a run's tasks name: those that came with it, else its project's."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from cubeyard.dsl.names import SECRET_OBJECT
from cubeyard.workflow.library import Library
from myapp.cipher import Cipher
from myapp.compute.tasks import WorkspaceMount
from myapp.engine.actions import Pod
from myapp.engine.diagnosis import Diagnosis, excerpt
from myapp.errors import ConflictError
from myapp.projects.made import project_claim_folder
from myapp.projects.models import ProjectObject
from myapp.projects.objects import find_object
from myapp.runs.documents import supplied_secrets
from myapp.runs.models import RunDocument
from myapp.secrets.keeping import secret_values
from myapp.workspaces.places import mounts_for_run

CLAIM = "PersistentVolumeClaim"
_REFERRING_FIELDS = {
    **dict.fromkeys(("configMapKeyRef", "configMapRef", "configMap"), "ConfigMap"),
    **dict.fromkeys(("secretKeyRef", "secretRef", "secret"), "Secret"),
    "persistentVolumeClaim": CLAIM,
}
_READ_BY_THE_ENGINE = ("parameters", "memoize", "synchronization", "s3", "gcs", "oss", "azure")
"""And the places of stored artifacts, whose credentials play no part here."""
_USERS_OWN_KEYS = ("metadata", "annotations", "nodeSelector")
_UNREADABLE_SECRETS = Diagnosis(
    "UnreadableSecret",
    "a secret of its project was encrypted with another key than this home's",
    "Restore the home's keys folder from a backup, or set the project's secrets again.",
)


class Reference(NamedTuple):
    kind: str
    name: str
    keys: tuple[str, ...]
    optional: bool


@dataclass
class Mounted:
    config_maps: dict[str, Mapping[str, bytes]] = field(default_factory=dict)
    secrets: dict[str, Mapping[str, bytes]] = field(default_factory=dict, repr=False)
    claims: dict[str, str] = field(default_factory=dict)
    workspaces: Sequence[WorkspaceMount] = ()
    secret_environment: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    masked: list[bytes] = field(default_factory=list, repr=False)
    missing: Diagnosis | None = None


class RunObjects:
    def __init__(self, document: RunDocument, project_id: int, creator_id: int | None, cipher: Cipher) -> None:
        self._document = document
        self._project_id = project_id
        self._creator_id = creator_id
        self._cipher = cipher
        self._workspaces: Sequence[WorkspaceMount] = ()
        self._project_secrets: dict[str, bytes] | None = None
        self._supplied = Library(document.library)
        self.own_claims: dict[str, str] = {}
        """The folders of the run's `volumeClaimTemplates`, by claim name."""

    def config_maps(self, session: Session) -> dict[str, dict[str, str]]:
        stored = select(ProjectObject.document).filter_by(project_id=self._project_id, kind="ConfigMap")
        supplied = (body for body in self._document.library if body["kind"] == "ConfigMap")
        return {body["metadata"]["name"]: body.get("data") or {} for body in (*session.scalars(stored), *supplied)}

    def find(self, session: Session, kind: str, name: str) -> dict[str, Any] | None:
        supplied = self._secrets if kind == "Secret" else self._supplied
        return supplied.find(kind, name) or find_object(session, self._cipher, self._project_id, kind, name)

    def forget_secrets(self) -> None:
        """The project's secrets are read once for all tasks between two calls of this."""
        self._project_secrets = None

    def for_pod(self, session: Session, pod: Pod) -> Mounted:
        mounted = self._for_every_pod(session)
        for kind, name, keys, optional in dict.fromkeys(_references([pod.template, pod.volumes])):
            if kind == CLAIM and name in self.own_claims:
                mounted.claims[name] = self.own_claims[name]
                continue
            fault = "does not exist"
            body = self.find(session, kind, name)
            data = _data(body) if body else None
            is_stored_secret = kind == "Secret" and not self._secrets.find(kind, name)
            if is_project_secrets := is_stored_secret and name == SECRET_OBJECT:
                data = {**(data or {}), **mounted.secret_environment}
            if data is not None:
                if is_stored_secret:
                    mounted.masked += [data[key] for key in keys or data if key in data]
                fault = next((f"has no key `{excerpt(key)}`" for key in keys if key not in data), "")
                if kind == CLAIM:
                    mounted.claims[name] = project_claim_folder(self._project_id, name)
                else:
                    (mounted.secrets if kind == "Secret" else mounted.config_maps)[name] = data
            if fault and not optional and not mounted.missing:
                mounted.missing = Diagnosis(
                    f"Missing{kind}",
                    f"it needs the {kind} `{excerpt(name)}`, which {fault}",
                    "Add it on the project's Secrets page."
                    if is_project_secrets
                    else "Store it with `cubeyard apply FILE`, or pass it to a new run with --with.",
                )
        return mounted

    def _for_every_pod(self, session: Session) -> Mounted:
        self._workspaces = self._workspaces or mounts_for_run(session, self._project_id, self._creator_id)
        if self._project_secrets is None:
            try:
                self._project_secrets = secret_values(session, self._cipher, self._project_id)
            except ConflictError:
                return Mounted(missing=_UNREADABLE_SECRETS)
        secrets = self._project_secrets
        return Mounted(workspaces=self._workspaces, secret_environment=secrets, masked=list(secrets.values()))

    @cached_property
    def _secrets(self) -> Library:
        return Library(supplied_secrets(self._document, self._cipher))


def masked_values(session: Session, cipher: Cipher, project_id: int, pod_spec: Mapping[str, Any]) -> list[bytes]:
    """What `for_pod` masks, for a pod on a cluster. Raises ConflictError if a secret cannot be decrypted."""
    values = list(secret_values(session, cipher, project_id).values())
    for kind, name, keys, _ in dict.fromkeys(_references(pod_spec)):
        if kind == "Secret" and (body := find_object(session, cipher, project_id, kind, name)):
            values += [value for key, value in _data(body).items() if key in keys or not keys]
    return values


def _references(value: object) -> Iterator[Reference]:
    for member in value if isinstance(value, list) else ():
        yield from _references(member)
    for key, member in value.items() if isinstance(value, dict) else ():
        if not isinstance(member, dict | list) or key in _READ_BY_THE_ENGINE or key in _USERS_OWN_KEYS:
            continue
        kind = _REFERRING_FIELDS.get(key, "Secret" if key.endswith("Secret") else None)
        if kind and isinstance(member, dict):
            name = member.get("name") or member.get("secretName") or member.get("claimName", "")
            keys = (each["key"] for each in (member, *member.get("items", [])) if "key" in each)
            yield Reference(kind, name, tuple(keys), member.get("optional", False))
        else:
            yield from _references(member)


def _data(body: Mapping[str, Any]) -> dict[str, bytes]:
    encoded, plain = ("data", "stringData") if body["kind"] == "Secret" else ("binaryData", "data")
    return {
        **{key: base64.b64decode(value or "") for key, value in (body.get(encoded) or {}).items()},
        **{key: (value or "").encode() for key, value in (body.get(plain) or {}).items()},
    }
