"""Finds and reads the notebook, and writes it back."""

import json
import warnings
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode, v4

from cubeyard.jobs.errors import JobError, first_line, listed, quoted

INJECTED = "injected-parameters"
_NEW_CELL = {"code": v4.new_code_cell, "markdown": v4.new_markdown_cell, "raw": v4.new_raw_cell}
_OF_AN_EARLIER_RUN = ("widgets", "language_info", "papermill", "execution")


def find_notebook(path: str, given_input: str) -> Path:
    if not (path or given_input):
        raise JobError("Name a notebook in a workspace, or connect an input that holds one.")
    if path and not (given_input or Path(path).is_absolute()):
        raise JobError(f"The path {quoted(path)} must begin with a workspace, such as /workspaces/shared/.")
    found = Path(given_input, path).absolute()
    if not found.is_dir():
        return found
    inside = sorted(each for each in found.rglob("*.ipynb") if ".ipynb_checkpoints" not in each.parts)
    if len(inside) != 1:
        names = listed([str(each.relative_to(found)) for each in inside]) or "none"
        raise JobError(f"The folder {quoted(found.name)} must hold one notebook, or name one in it; it holds {names}.")
    return inside[0]


def read_notebook(file: Path) -> NotebookNode:
    """Without what earlier runs left, so that no cell after a failure shows an old result."""
    name = quoted(file.name)
    try:
        document = json.loads(file.read_bytes())
    except (ValueError, RecursionError) as error:
        raise JobError(f"{name} is not a notebook, since it is not JSON: {first_line(error)}.") from None
    if not (isinstance(document, dict) and document.get("nbformat") in (3, 4)):
        raise JobError(f"{name} is not a notebook of format 3 or 4.")
    try:
        stored = nbformat.versions[document["nbformat"]].to_notebook_json(document)
        stored = nbformat.convert(stored, 4)
        cells = [_clean(cell) for cell in stored.cells if INJECTED not in cell.metadata.get("tags", ())]
        notebook: NotebookNode = v4.new_notebook(metadata=_lasting(stored.metadata))
        notebook.cells = cells
        with warnings.catch_warnings(action="ignore"):  # that it mends ids which repeat
            return nbformat.from_dict(nbformat.validator.normalize(notebook)[1])  # type: ignore[no-any-return]
    except (nbformat.ValidationError, AttributeError, KeyError, TypeError) as error:
        raise JobError(f"The notebook {name} is damaged ({first_line(error)}). Save it again from Jupyter.") from None


def _clean(cell: NotebookNode) -> NotebookNode:
    kept = {key: cell[key] for key in ("id", "attachments") if cell.get(key)}
    new: NotebookNode = _NEW_CELL[cell.cell_type](cell.source, metadata=_lasting(cell.metadata), **kept)
    return new


def _lasting(metadata: NotebookNode) -> dict[str, Any]:
    kept = {key: value for key, value in metadata.items() if key not in _OF_AN_EARLIER_RUN}
    if "kernelspec" in kept:  # Colab and others write only a part of it
        language = metadata.get("language_info", {}).get("name", "python")
        kept["kernelspec"] = {"name": "", "display_name": "", "language": language, **kept["kernelspec"]}
    return kept


def write_notebook(notebook: NotebookNode, file: Path) -> None:
    # A cell may print half a surrogate pair, and this error handler writes it as JSON would.
    file.write_text(v4.writes(notebook) + "\n", "utf-8", "backslashreplace")
