"""How Argo Server words its addresses and errors."""

from typing import Any

from cubeyard.workflow.problems import Problem
from myapp.rest import Dialect, Fault

ARGO_VERSION = "v4.1.2"
"""The release whose behaviour the platform follows."""
V1 = "/api/v1"
Json = dict[str, Any]


def _describe(fault: Fault) -> Json:
    is_about_document = fault.code == "invalid_document"
    message = "\n".join(map(_with_its_field, fault.problems)) if is_about_document else fault.message
    return {"code": fault.grpc_code, "message": message}


def _with_its_field(problem: Problem) -> str:
    """A client sends no file, so no line can say where the fault lies."""
    field = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in problem.path).removeprefix(".")
    return ": ".join(filter(None, (problem.file, field, f"{problem.message} {problem.fix}".rstrip())))


ARGO = Dialect(
    "/argo",
    _describe,
    "Argo's routes are below /argo/api/v1, with a project's name as the namespace.",
    takes_bare_tokens=True,
    conflict_status=400,
)
