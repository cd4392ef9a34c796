"""Gives a notebook its parameters in a cell of their own, under the tags that papermill uses."""

import json
import keyword
import math
from pathlib import Path

from nbformat import NotebookNode, v4

from cubeyard.jobs.errors import JobError, first_line, quoted
from cubeyard.jobs.notebooks.reading import INJECTED


def read_parameters(parameters: Path | None, argument_name: str, argument: Path | None) -> dict[str, object]:
    """Both come in files, where nothing limits or rewrites them."""
    try:
        values = json.loads((parameters and parameters.read_bytes().strip()) or "{}")
    except (ValueError, RecursionError) as error:
        raise JobError(f"The argument `parameters` is not JSON: {first_line(error)}.") from None
    if not isinstance(values, dict):
        raise JobError('The argument `parameters` must be a JSON object, such as {"epochs": 5}.')
    text = argument.read_bytes().decode(errors="surrogateescape") if argument else ""
    if argument_name:
        values[argument_name] = text
    elif text:
        raise JobError("The argument `argument_name` must name the variable that gets `argument`.")
    for name in values:
        if not name.isidentifier() or keyword.iskeyword(name):
            raise JobError(f"The parameter {quoted(name)} cannot be the name of a variable in Python.")
    return values


def inject(notebook: NotebookNode, values: dict[str, object]) -> None:
    if not values:
        return
    if (language := language_of(notebook)) != "python":
        raise JobError(f"Only a notebook in Python takes parameters, and this one is in {quoted(language)}.")
    cells = notebook.cells
    for name in values:
        if not any(name in cell.source for cell in cells if cell.cell_type == "code"):
            print(f"Warning: no cell uses the parameter {quoted(name)}.")
    tagged = [place for place, cell in enumerate(cells, 1) if "parameters" in cell.metadata.get("tags", ())]
    if not tagged:
        print("Warning: no cell has the tag `parameters`, so they are set first, and any cell may overwrite them.")
    source = "\n".join(f"{name} = {_literal(value)}" for name, value in values.items())
    cells.insert(max(tagged, default=0), v4.new_code_cell(source, metadata={"tags": [INJECTED]}))


def language_of(notebook: NotebookNode) -> str:
    return str(notebook.metadata.get("kernelspec", {}).get("language", "python")).lower()


def _literal(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    return f"float('{value}')" if isinstance(value, float) and not math.isfinite(value) else repr(value)
