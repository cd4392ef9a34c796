"""Notebooks and TensorBoards."""

from typing import Literal, Unpack

from cubeyard.client.run import Run
from cubeyard.client.workloads import Setup, Workload, Workloads


class Notebooks(Workloads):
    _KINDS = ("jupyterlab", "vscode")
    _NOUN = "notebook"

    def create(
        self,
        name: str | None = None,
        *,
        kind: Literal["jupyterlab", "vscode"] = "jupyterlab",
        start: bool = True,
        **setup: Unpack[Setup],
    ) -> Workload:
        """It returns at once. `wait()` waits until it runs."""
        body = {"name": name, "kind": kind, "start": start, **setup}
        return Workload(
            self._project, self._project.connection.send("POST", self._project.path("notebooks"), json=body)
        )


class Tensorboards(Workloads):
    _KINDS = ("tensorboard",)
    _NOUN = "TensorBoard"

    def open(
        self,
        folder: str | None = None,
        *,
        run: Run | str | None = None,
        task: str | None = None,
        **setup: Unpack[Setup],
    ) -> Workload:
        """On a folder such as /workspaces/shared/logs, or on the first that a run or its task has named.

        Yours for the same source is used again.
        """
        body = {"folder": folder, "run": run.id if isinstance(run, Run) else run, "node": task, **setup}
        route = self._project.path("tensorboards")
        return Workload(self._project, self._project.connection.send("POST", route, repeatable=True, json=body))
