"""Calls the `podman` or `docker` command."""

import json
import os
import subprocess
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..plan import Engine
from .causes import engine_fault

_PATIENCE_SECONDS = 300  # the first container of a large image can take minutes in some stores
_NOT_RUN = 125  # as for the engine's own failures


class Answer(NamedTuple):
    code: int
    output: bytes
    complaint: str


class Client:
    """Commands run in `folder`, since Podman's monitor leaves files where it is started.

    They hold the descriptor `lock` as their input, so that it tells when the last of them has ended.
    """

    def __init__(self, engine: Engine, folder: str = "/", lock: int = subprocess.DEVNULL) -> None:
        self.engine = engine
        self.is_podman = engine["kind"] == "podman"
        self.no_detach_keys = "" if self.is_podman else "ctrl-^,ctrl-_,ctrl-^,ctrl-_"  # Docker must have some
        self._folder = folder
        self._lock = lock

    def ask(
        self,
        *arguments: str,
        variables: Mapping[str, str] | None = None,
        given: bytes | None = None,
        patience: float | None = _PATIENCE_SECONDS,
    ) -> Answer:
        program = self.engine["program"]
        try:
            done = subprocess.run(
                [program, *arguments],
                env={**self.engine["environment"], **(variables or {})},
                cwd=self._folder,
                stdin=self._lock if given is None else None,
                input=given,
                capture_output=True,
                timeout=patience,
            )
        except subprocess.TimeoutExpired:
            return Answer(_NOT_RUN, b"", f"`{arguments[0]}` gave no answer within {patience:g} s")
        except OSError as error:
            return Answer(_NOT_RUN, b"", f"{program}: {error.strerror}")
        return Answer(done.returncode, done.stdout, os.fsdecode(done.stderr).strip())

    def demand(self, doing: str, *arguments: str) -> Answer:
        answer = self.ask(*arguments)
        if answer.code:
            raise engine_fault(self.engine["kind"], doing, answer.complaint)
        return answer

    def state(self, container: str) -> dict[str, Any]:
        found = self.demand("inspect its container", "container", "inspect", container)
        state: dict[str, Any] = json.loads(found.output)[0]["State"]
        return state

    def remove(self, containers: list[str]) -> str:
        """Returns the engine's complaint, if one of them is left."""
        answer = self.ask("rm", "--force", "--volumes", *containers)
        if not answer.code:
            return ""
        if len(containers) > 1:  # some releases give up at the first that does not exist
            return "\n".join(filter(None, (self.remove([container]) for container in containers)))
        return "" if "no such container" in answer.complaint.lower() else answer.complaint
