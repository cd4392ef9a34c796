"""The ConfigMaps, Secrets and claims that a run's tasks name: those that came with it, else its project's."""

import base64
import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import quote

from sqlalchemy import select
from sqlalchemy.orm import Session

from cubeyard.workflow.library import Library
from myapp.cipher import Cipher
from myapp.engine.actions import Pod
from myapp.engine.diagnosis import Diagnosis, excerpt
from myapp.projects.models import ProjectObject
from myapp.projects.objects import find_object
from myapp.runs.documents import supplied_secrets
from myapp.runs.models import RunDocument

CLAIM = "PersistentVolumeClaim"
_LONGEST_PLAIN_NAME = 63
_REFERRING_FIELDS = {
    **dict.fromkeys(("configMapKeyRef", "configMapRef", "configMap"), "ConfigMap"),
    **dict.fromkeys(("secretKeyRef", "secretRef", "secret"), "Secret"),
    "persistentVolumeClaim": CLAIM,
}
_READ_BY_THE_ENGINE = ("parameters", "memoize", "synchronization", "s3", "gcs", "oss", "azure")
"""And the places of stored artifacts, whose credentials play no part here."""
_USERS_OWN_KEYS = ("metadata", "annotations", "nodeSelector")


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
    missing: Diagnosis | None = None


class RunObjects:
    def __init__(self, document: RunDocument, project_id: int, cipher: Cipher) -> None:
        self._document = document
        self._project_id = project_id
        self._cipher = cipher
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

    def for_pod(self, session: Session, pod: Pod) -> Mounted:
        mounted = Mounted()
        for kind, name, keys, optional in dict.fromkeys(_references([pod.template, pod.volumes])):
            if kind == CLAIM and name in self.own_claims:
                mounted.claims[name] = self.own_claims[name]
                continue
            fault = "does not exist"
            if body := self.find(session, kind, name):
                data = _data(body)
                fault = next((f"has no key `{excerpt(key)}`" for key in keys if key not in data), "")
                if kind == CLAIM:
                    mounted.claims[name] = claim_folder(f"project-{self._project_id}", name)
                else:
                    (mounted.secrets if kind == "Secret" else mounted.config_maps)[name] = data
            if fault and not optional and not mounted.missing:
                mounted.missing = Diagnosis(
                    f"Missing{kind}",
                    f"it needs the {kind} `{excerpt(name)}`, which {fault}",
                    "Store it with `cubeyard apply FILE`, or pass it to a new run with --with.",
                )
        return mounted

    @cached_property
    def _secrets(self) -> Library:
        return Library(supplied_secrets(self._document, self._cipher))


def claim_folder(owner: str, claim: str) -> str:
    """Stored data lies under this name. A claim's own may be longer than a file's can be."""
    name = quote(claim, safe="")
    return f"{owner}.{name if len(name) <= _LONGEST_PLAIN_NAME else hashlib.sha256(claim.encode()).hexdigest()}"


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
