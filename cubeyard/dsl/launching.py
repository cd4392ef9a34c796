"""The command that runs a task's function through `runtime/launcher.py`."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from cubeyard.dsl.functions import FunctionWork
from cubeyard.dsl.literals import escape
from cubeyard.dsl.runtime.launcher import encode_line

DEFAULT_IMAGE = f"python:{sys.version_info.major}.{sys.version_info.minor}-slim"
"""The function's syntax is that of the Python that compiles it."""
SOURCE_LINES = "CUBEYARD_SOURCE_LINES"
REPORTS = {"metrics": "mlpipeline-metrics", "outputs": "mlpipeline-ui-metadata"}


def launch_command(
    work: FunctionWork, packages: Sequence[str], arguments: Mapping[str, Any], *, alone: bool
) -> list[str]:
    """Up to the flags. `arguments` are the fields of the spec that say how those arrive.

    A command that is `alone` is whole and needs no escaping. Any other is escaped, and has tags for the shared code.
    """
    shipment, signature = work.shipment, work.signature
    needed = {"packages": bool(packages), "reporting": shipment.reports}
    sources = {name: _runtime_source(name) for name, wanted in needed.items() if wanted} | shipment.sources
    encoded = {name: alone and escape(text) != text for name, text in sources.items()}
    spec = {
        "function": shipment.function,
        "async": shipment.is_async,
        "flags": shipment.flags,
        "packages": list(packages),
        "sources": encoded,
        "values": {},
        "defaults": {},
        "paths": [],
        **arguments,
        "named": hasattr(signature.result_class, "_fields"),
        "results": signature.results,
    }
    if alone:
        texts = (encode_line(text) if encoded[name] else text for name, text in sources.items())
        return ["python3", "-c", _runtime_source("launcher"), encode_line(spec), *texts]
    texts = (_tag(name) if name in needed else escape(text) for name, text in sources.items())
    return ["python3", "-c", _tag("launcher"), encode_line(spec), *texts]


def shared_code(commands: Iterable[Sequence[str]]) -> dict[str, str]:
    """The annotations that these commands name. A copy in each template would soon fill a Workflow's megabyte."""
    words = {word for command in commands for word in command}
    names = (name for name in ("launcher", "packages", "reporting") if _tag(name) in words)
    return {f"cubeyard/sdk-{name}": escape(_runtime_source(name)) for name in names}


def _tag(name: str) -> str:
    return f"{{{{workflow.annotations.cubeyard/sdk-{name}}}}}"


@cache
def _runtime_source(name: str) -> str:
    return Path(__file__).with_name("runtime").joinpath(f"{name}.py").read_text("utf-8")
