"""How Argo Server words its addresses and errors."""

from typing import Any

from myapp.rest import Dialect, Fault

ARGO_VERSION = "v4.1.2"
"""The release whose behaviour the platform follows."""
V1 = "/api/v1"
Json = dict[str, Any]


def _describe(fault: Fault) -> Json:
    return {"code": fault.grpc_code, "message": fault.message}


ARGO = Dialect(
    "/argo",
    _describe,
    "Argo's routes are below /argo/api/v1, with a project's name as the namespace.",
    takes_bare_tokens=True,
    conflict_status=400,
)
