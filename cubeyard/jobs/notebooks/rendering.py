"""Shows an executed notebook on the run's page, as one page that needs no other file."""

import json
import os
from copy import deepcopy
from html import escape
from pathlib import Path

from nbconvert import HTMLExporter
from nbconvert.preprocessors import CoalesceStreamsPreprocessor
from nbformat import NotebookNode, v4
from traitlets.config import Config

from cubeyard.dsl import log_html
from cubeyard.jobs.notebooks.executing import Failure

_MOST_BYTES = 15 * 1024 * 1024  # of the 16 MiB that a task's visualisations may have
_TOO_LARGE = "[This output is too large to show here. The executed notebook has it.]\n"
_FORMATS = [
    *("application/javascript", "text/html", "text/markdown", "image/svg+xml", "image/png", "image/jpeg"),
    *("text/plain", "text/latex"),
]
# The emptied blocks would load scripts from a CDN.
_TEMPLATE = """
{%- extends 'index.html.j2' -%}
{%- block html_head_js %}{% endblock -%}
{%- block jupyter_widgets %}{% endblock -%}
{%- block html_head_js_mathjax %}{% endblock -%}
{%- block html_head_js_mermaidjs %}{% endblock -%}
{%- block body_header %}{{ super() }}{{ resources.banner }}{% endblock -%}
"""
_BANNER = (
    '<p role="alert" style="margin: 0 0 16px; padding: 10px 14px; border-radius: 6px; overflow-wrap: anywhere; '
    'background: var(--jp-rendermime-error-background); font: 14px var(--jp-ui-font-family)">{}</p>'
)


def show(notebook: NotebookNode, file: Path, failure: Failure | None) -> None:
    shown = deepcopy(notebook)
    shown.metadata.pop("widgets", None)
    shown, _ = CoalesceStreamsPreprocessor().preprocess(shown, {})
    _leave_out_largest(shown, _room() * 3 // 4)  # markup adds to it
    exporter = HTMLExporter(
        Config({"NbConvertBase": {"display_data_priority": _FORMATS}}), raw_template=_TEMPLATE, embed_images=True
    )
    resources = {"metadata": {"name": file.stem, "path": str(file.parent)}, "banner": _banner(failure)}
    log_html(
        exporter.from_notebook_node(shown, resources)[0], title=file.name if file.suffix == ".ipynb" else "Notebook"
    )


def _room() -> int:
    """What the visualisations that the cells logged have left."""
    logged = Path(os.environ.get("CUBEYARD_VISUALIZATIONS_PATH", ""))
    return _MOST_BYTES - (logged.stat().st_size if logged.is_file() else 0)


def _leave_out_largest(notebook: NotebookNode, room: int) -> None:
    outputs = [
        (len(json.dumps(output)), cell.outputs, place)
        for cell in notebook.cells
        for place, output in enumerate(cell.get("outputs", ()))
    ]
    for size, siblings, place in sorted(outputs, key=lambda each: each[0]):
        room -= size
        if room < 0:
            siblings[place] = v4.new_output("stream", name="stderr", text=_TOO_LARGE)


def _banner(failure: Failure | None) -> str:
    if failure is None:
        return ""
    text = escape(failure.message)
    return _BANNER.format(f'<a href="#cell-id={escape(failure.cell_id)}">{text}</a>' if failure.cell_id else text)
