"""Reads the job templates that ship with Cubeyard. Internal."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

BUILTIN_FOLDER = Path(__file__).parent.parent / "jobs" / "templates"


def read_specs(folder: Path = BUILTIN_FOLDER) -> Iterator[tuple[Path, int, dict[str, Any]]]:
    """Each file with its version and its spec, in which every scalar is text, so that `0.10` keeps its spelling."""
    for file in sorted(folder.glob("*.yaml")):
        fields = yaml.load(file.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        yield file, int(fields.pop("version")), fields
