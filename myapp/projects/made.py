"""How the objects that local runs made are told from those that members stored, and where claims keep their files."""

import hashlib
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from myapp.home import Home, put_aside
from myapp.projects.models import ProjectObject

MAKER = "cubeyard/made-by-run"
"""The label with the id of the run that made an object. Such an object is not copied to clusters."""
OWNER = "cubeyard/owned-by-run"
"""The label with the id of the run whose scratch it expires with."""

_LONGEST_PLAIN_NAME = 63


def label_of(document: Mapping[str, Any], name: str) -> str | None:
    value: str | None = document["metadata"].get("labels", {}).get(name)
    return value


def claim_folder(owner: str, claim: str) -> str:
    """Stored data lies under this name. A claim's own may be longer than a file's can be."""
    name = quote(claim, safe="")
    return f"{owner}.{name if len(name) <= _LONGEST_PLAIN_NAME else hashlib.sha256(claim.encode()).hexdigest()}"


def project_claim_folder(project_id: int, claim: str) -> str:
    return claim_folder(f"project-{project_id}", claim)


def discard_files(home: Home, deleted: ProjectObject) -> None:
    """Of a claim that a run made, so that the next of its name starts empty. A member's own claim keeps its folder."""
    if deleted.kind == "PersistentVolumeClaim" and label_of(deleted.document, MAKER):
        put_aside(home.volumes / project_claim_folder(deleted.scope, deleted.name))
