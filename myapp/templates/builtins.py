"""The templates that ship with the platform.

Every version that was ever released stays in `builtin/`, so a pinned one is always found and nothing is copied to the
database. The files are read when a template is first asked for.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import yaml

from myapp.templates.spec import TemplateSpec

BUILTIN_FOLDER = Path(__file__).with_name("builtin")


@cache
def builtin_templates() -> Mapping[str, Mapping[int, TemplateSpec]]:
    """By name, then by version."""
    return read_templates(BUILTIN_FOLDER)


def read_templates(folder: Path) -> dict[str, dict[int, TemplateSpec]]:
    found: dict[str, dict[int, TemplateSpec]] = {}
    for file in sorted(folder.glob("*.yaml")):
        # The base loader reads each scalar as its text, so `0.10` keeps its spelling. Leave out what is null.
        fields = yaml.load(file.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        version = int(fields.pop("version"))
        spec = TemplateSpec.model_validate(fields)
        versions = found.setdefault(spec.name, {})
        if version in versions:
            raise ValueError(f"{file} repeats version {version} of {spec.name}")
        versions[version] = spec
    return found
