"""Without namespaces, a workspace is only where its variable says."""

import os
from pathlib import Path

SHARED = "/workspaces/shared"
_VARIABLES = {"/workspaces/private": "CUBEYARD_PRIVATE_WORKSPACE", SHARED: "CUBEYARD_SHARED_WORKSPACE"}


def in_workspace(path: str) -> Path:
    for folder, variable in _VARIABLES.items():
        if Path(path).is_relative_to(folder):
            return Path(os.environ.get(variable, folder), Path(path).relative_to(folder))
    return Path(path)


def workspace_name(path: Path) -> str | None:
    """The path as users know it, if it lies in a workspace."""
    for folder, variable in _VARIABLES.items():
        if path.is_relative_to(real := os.environ.get(variable, folder)):
            return str(folder / path.relative_to(real))
    return None
