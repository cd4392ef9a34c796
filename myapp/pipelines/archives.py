"""Finds the pipeline in an uploaded zip or tar.gz, without unpacking anything to disk."""

import posixpath
from collections.abc import Iterable

from cubeyard.workflow.limits import MAX_FILE_BYTES
from myapp.archives import pick_file
from myapp.errors import InvalidInputError

MAX_UNPACKED_BYTES = 64 * 2**20
_ENDINGS = (".yaml", ".yml", ".json")


def pipeline_file(data: bytes, name: str) -> tuple[bytes, str]:
    """The document's bytes, and what to call it. An archive is told by its content, not its name."""
    content, inner_name = pick_file(data, _choose, file_limit=MAX_FILE_BYTES, gzip_limit=MAX_UNPACKED_BYTES)
    return content, inner_name or name


def _choose(names: Iterable[str]) -> str:
    """KFP calls it pipeline.yaml. macOS adds `._` twins, which are not documents."""
    found = [
        name
        for name in names
        if name.lower().endswith(_ENDINGS) and not posixpath.basename(name).startswith(".") and "__MACOSX/" not in name
    ]
    chosen = [name for name in found if posixpath.basename(name) == "pipeline.yaml"] or found
    if not chosen:
        raise InvalidInputError("The archive holds no .yaml, .yml or .json file.")
    if len(chosen) > 1:
        listed = ", ".join(repr(name[-80:]) for name in chosen[:5])
        raise InvalidInputError(f"The archive holds several documents ({listed}). Name only one pipeline.yaml.")
    return chosen[0]
