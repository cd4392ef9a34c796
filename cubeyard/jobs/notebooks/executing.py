"""Runs a notebook's cells in a kernel, and prints what they give as it comes."""

import os
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from jupyter_client.kernelspec import NATIVE_KERNEL_NAME, KernelSpec, KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode

from cubeyard.jobs.errors import JobError, first_line, listed, quoted
from cubeyard.jobs.notebooks.parameters import language_of
from cubeyard.jobs.scripts import task_python

_START_SECONDS = 300
_LAST_OUTPUT_SECONDS = 120  # after a cell's end; nbclient's own 4 lose output on a busy machine
_LONGEST_SOCKET_FOLDER = 80
_LONGEST_ERROR = 500  # a cause quotes the last line only if all of it is in the log's tail


class Failure(NamedTuple):
    message: str
    cell_id: str | None


class _Kernels(KernelSpecManager):  # type: ignore[misc]
    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        if kernel_name != NATIVE_KERNEL_NAME:
            return super().get_kernel_spec(kernel_name)
        # What bypasses Python's streams goes to the log alone. Captured too, it would be there twice.
        options = ["--IPKernelApp.capture_fd_output=False", "--HistoryManager.enabled=False"]
        command = [task_python(), "-m", "ipykernel_launcher", "-f", "{connection_file}", *options]
        return KernelSpec(argv=command, display_name="Python 3", language="python")


class _PrintingClient(NotebookClient):
    is_mid_line = False

    def output(self, *arguments: Any, **options: Any) -> NotebookNode | None:
        output = super().output(*arguments, **options)
        if output and output.output_type == "stream":
            print(output.text, end="", flush=True, file=sys.stderr if output.name == "stderr" else sys.stdout)
            self.is_mid_line = not output.text.endswith("\n")
        elif output and output.output_type == "error":
            self.say("\n".join(output.traceback))
        elif output and "text/plain" in output.data:
            self.say(output.data["text/plain"])
        return output

    def say(self, text: str) -> None:
        print("\n" * self.is_mid_line + text, flush=True)
        self.is_mid_line = False


class Execution:
    """Made before the parameters are injected, so that cells keep the numbers that they have in the user's file."""

    def __init__(self, notebook: NotebookNode, folder: Path) -> None:
        self._notebook, self._folder = notebook, folder
        self._numbers = {cell.id: number for number, cell in enumerate(notebook.cells, 1)}
        self._kernel_name = _kernel_for(notebook)
        self._current: str | None = None
        self._is_stopped = False

    def run(self) -> Failure | None:
        """The outputs are added to the notebook, however far it comes."""
        with tempfile.TemporaryDirectory() as private:
            manager = AsyncKernelManager(
                kernel_name=self._kernel_name, kernel_spec_manager=_Kernels(), connection_file=f"{private}/kernel.json"
            )
            if len(os.fsencode(private)) <= _LONGEST_SOCKET_FOLDER:  # a port could be taken or read by others
                manager.transport, manager.ip = "ipc", f"{private}/k"
            client = _PrintingClient(
                self._notebook, manager, startup_timeout=_START_SECONDS, iopub_timeout=_LAST_OUTPUT_SECONDS
            )
            try:
                with self._passing_on_stops(manager), client.setup_kernel(cwd=str(self._folder), cleanup_kc=True):
                    self._run_cells(client)
            except (CellExecutionError, RuntimeError) as error:
                return Failure(self._explain(error), self._current)
            finally:
                if client.is_mid_line:
                    print(flush=True)
        return None

    def _run_cells(self, client: _PrintingClient) -> None:
        assert client.kc
        if about := client.wait_for_reply(client.kc.kernel_info()):
            self._notebook.metadata["language_info"] = about["content"]["language_info"]
        for index, cell in enumerate(self._notebook.cells):
            if cell.cell_type != "code":
                continue
            self._current = cell.id
            if self._is_stopped:
                raise DeadKernelError
            if cell.id in self._numbers:
                client.say(f"--- Cell {self._numbers[cell.id]} of {len(self._numbers)}")
            client.execute_cell(cell, index)
        client.set_widgets_metadata()

    @contextmanager
    def _passing_on_stops(self, manager: AsyncKernelManager) -> Iterator[None]:
        """This process outlives a stop, to save what has run."""

        def stop(*_: object) -> None:
            self._is_stopped = True
            if kernel := getattr(manager.provisioner, "process", None):
                kernel.terminate()

        previous = signal.signal(signal.SIGTERM, stop)
        try:
            yield
        finally:
            signal.signal(signal.SIGTERM, previous)

    def _explain(self, error: Exception) -> str:
        if self._current is None:
            advice = "If the lines above say that it lacks ipykernel, add that to the packages."
            return f"The kernel did not start ({first_line(error)}). {advice}"
        cell = f"Cell {self._numbers[self._current]}" if self._current in self._numbers else "The parameters' cell"
        if self._is_stopped:
            return f"{cell} was stopped."
        if isinstance(error, CellExecutionError):
            told = " ".join(f"{error.ename}: {error.evalue}".split()).removesuffix(":")
            return f"{cell} failed with {told[:_LONGEST_ERROR]}{'…' * (len(told) > _LONGEST_ERROR)}"
        return f"{cell} did not end, as its kernel died: it crashed, exited or ran out of memory."


def _kernel_for(notebook: NotebookNode) -> str:
    wanted = notebook.metadata.get("kernelspec", {}).get("name", "").lower() or NATIVE_KERNEL_NAME
    if wanted == NATIVE_KERNEL_NAME or wanted in (installed := _Kernels().find_kernel_specs()):
        return str(wanted)
    if language_of(notebook) != "python":
        raise JobError(
            f"The notebook's kernel {quoted(wanted)} is not installed; there is {listed(sorted(installed))}."
        )
    print(f"The notebook's kernel {quoted(wanted)} is not installed, so the task's own Python runs it.")
    return str(NATIVE_KERNEL_NAME)
