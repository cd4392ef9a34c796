"""The APIs that the server speaks: its own, and those that other systems' clients expect."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from cubeyard.workflow.problems import Problem

_GRPC_UNKNOWN = 2
_GRPC_CODES = {400: 3, 401: 16, 403: 7, 404: 5, 405: 12, 413: 8, 429: 8, 500: 13, 501: 12, 503: 14, 507: 8}
_GRPC_CODES_BY_CAUSE = {"already_exists": 6, "conflict": 9, "outdated": 10}


@dataclass(frozen=True)
class Fault:
    """What went wrong with a request, before a dialect words it."""

    status: int
    code: str
    message: str
    problems: Sequence[Problem] = ()

    @property
    def grpc_code(self) -> int:
        """What a gRPC gateway puts into the body beside this status."""
        return _GRPC_CODES_BY_CAUSE.get(self.code) or _GRPC_CODES.get(self.status, _GRPC_UNKNOWN)


@dataclass(frozen=True)
class Dialect:
    prefix: str
    """Of all its routes. Any other address below the prefix's first segment is answered with its 404."""
    describe: Callable[[Fault], dict[str, Any]]
    """The body of an error."""
    directions: str
    """A sentence for whoever asks for a route that does not exist."""
    takes_bare_tokens: bool = False
    """Whether `Authorization` may lack the word Bearer."""
    conflict_status: int = 409
    """For what the present state forbids. To a gRPC gateway's clients, 409 means that a name is taken."""

    def covers(self, path: str) -> bool:
        return path.lstrip("/").partition("/")[0] == self.prefix.split("/")[1]


def _describe(fault: Fault) -> dict[str, Any]:
    problems = [asdict(problem) for problem in fault.problems]
    return {"error": {"code": fault.code, "message": fault.message, "problems": problems}}


NATIVE = Dialect("/api/v1", _describe, "/api/v1/openapi.json lists the routes.")
