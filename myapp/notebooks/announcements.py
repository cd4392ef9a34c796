"""The TensorBoard folders that a task has named: in its log while it runs, and among its visualisations after that."""

import re

from myapp.home import Installation
from myapp.results.visualizations.reading import UI_METADATA, visualizations_of
from myapp.results.visualizations.sources import Sources
from myapp.results.visualizations.views import TensorboardFolder
from myapp.runs.artifacts import has_output
from myapp.runs.logs import RunLogs
from myapp.runs.models import Run, RunNode

LOG_BYTES_READ = 1024 * 1024
MOST_FOLDERS = 20
# After a space or a quote it is likely in a traceback, or in the trace of a shell.
_LINE = re.compile(rb"""(?<![ '"])::tensorboard:: +([^\x00-\x1f]{1,2000}?) *\r?\n""")


def folders_named_by(installation: Installation, run: Run, node: RunNode) -> dict[str, str | None]:
    """Each with its title."""
    found: dict[str, str | None] = {}
    if node.task_id and node.details.get("logs"):
        log = RunLogs(installation, run).of(node)
        for line in _LINE.finditer(b"".join(log.blocks(0, min(log.size(), LOG_BYTES_READ)))):
            found[line[1].decode(errors="replace")] = None
    if has_output(node.details.get("outputs"), UI_METADATA):
        sources = Sources(installation.storage, run.project_id, ())
        for each in visualizations_of(node, sources, "tensorboard").visualizations:
            if isinstance(each.content, TensorboardFolder):
                found[each.content.folder] = each.title
    return dict(list(found.items())[:MOST_FOLDERS])
