"""The templates that ship with the platform.

Every version that was ever released stays in its folder, so a pinned one is always found and nothing is copied to the
database. The files are read when a template is first asked for.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from cubeyard.dsl.builtin import BUILTIN_FOLDER, read_specs
from myapp.templates.spec import TemplateSpec


@cache
def builtin_templates() -> Mapping[str, Mapping[int, TemplateSpec]]:
    """By name, then by version."""
    return read_templates(BUILTIN_FOLDER)


def read_templates(folder: Path) -> dict[str, dict[int, TemplateSpec]]:
    found: dict[str, dict[int, TemplateSpec]] = {}
    for file, version, fields in read_specs(folder):
        spec = TemplateSpec.model_validate(fields)
        versions = found.setdefault(spec.name, {})
        if version in versions:
            raise ValueError(f"{file} repeats version {version} of {spec.name}")
        versions[version] = spec
    return found
