"""Sends a workload's input artifacts into its pod, for `Kind.prepare`. The local backend places them itself."""

import asyncio
import io
import os
import posixpath
import tarfile
import tempfile
import threading
from typing import IO

from cubeyard.workflow.models import Artifact
from myapp.compute.local.inputs import stage_inputs, staged_path
from myapp.compute.local.runner.faults import TaskError
from myapp.compute.local.runner.files import remove_tree
from myapp.compute.tasks import Task
from myapp.compute.workloads import Channel
from myapp.engine.diagnosis import SetupError, excerpt
from myapp.home import Installation
from myapp.workloads import reaching
from myapp.workloads.targets import Target

_BLOCK_BYTES = 256 * 1024
# The length is given, since a cluster before Kubernetes 1.30 cannot tell a command that its input has ended.
_RECEIVE_FILE = 'mkdir -p "$2" && head -c "$3" >"$1" && chmod "$4" "$1"'
_RECEIVE_FOLDER = 'mkdir -p "$1" && cd "$1" && head -c "$3" | tar -xof -'


def send_inputs(installation: Installation, target: Target) -> None:
    template = target.spec["template"]
    if not (artifacts := template.get("inputs", {}).get("artifacts")):
        return
    task = Task(str(target.start), target.uid, target.project_id, target.uid, template, [], "")
    place = tempfile.mkdtemp(prefix="cubeyard-inputs-")
    try:
        stage_inputs(task, installation.storage, f"{place}/inputs", threading.Event())
        for index, artifact in sorted(enumerate(artifacts), key=lambda each: each[1]["path"]):
            if os.path.lexists(staged := staged_path(f"{place}/inputs", index)):
                _send_one(installation, target, artifact, staged)
    except TaskError as error:
        raise SetupError(error.fault["reason"], error.fault["cause"], error.fault["next_step"]) from None
    except OSError as error:
        raise SetupError(
            "InputUnreadable", f"its inputs could not be unpacked on the server: {error}", "Free some disk there."
        ) from None
    finally:
        remove_tree(place)


def _send_one(installation: Installation, target: Target, artifact: Artifact, staged: str) -> None:
    source, program, path = staged, _RECEIVE_FILE, artifact["path"].rstrip("/")
    if os.path.islink(staged):  # it would lead to a file of the server's
        raise SetupError("InputUnreadable", f"its input `{artifact['name']}` is only a link", "Pass the file itself.")
    if os.path.isdir(staged):
        source, program = f"{staged}.tar", _RECEIVE_FOLDER
        with tarfile.open(source, "w", format=tarfile.GNU_FORMAT) as archive:
            for name in sorted(os.listdir(staged)):
                archive.add(f"{staged}/{name}", name)
    mode = os.stat(source).st_mode & 0o777
    os.chmod(source, 0o600)
    with open(source, "rb") as file:
        size = file.seek(0, io.SEEK_END)
        file.seek(0)
        command = ["/bin/sh", "-c", program, "sh", path, posixpath.dirname(path) or ".", str(size), f"{mode:o}"]
        code, complaint = asyncio.run(_pipe(installation, target, command, file))
    if code:
        raise SetupError(
            "InputUnwritable",
            f"its input `{artifact['name']}` could not be written to {path}: {excerpt(complaint) or f'exit {code}'}",
            "The image needs mkdir, head, chmod and tar, and its user must be able to write there, as under /tmp.",
        )


async def _pipe(
    installation: Installation, target: Target, command: list[str], file: IO[bytes]
) -> tuple[int | None, str]:
    async with reaching.execute(installation, target, command) as channel:
        feeding, said = asyncio.create_task(_feed(channel, file)), b""
        try:
            async for _, data in channel.output():
                said = (said + data)[:1000]
        finally:
            feeding.cancel()
    return channel.exit_code, said.decode(errors="replace").strip()


async def _feed(channel: Channel, file: IO[bytes]) -> None:
    while block := file.read(_BLOCK_BYTES):
        await channel.write(block)
        await asyncio.sleep(0)
    await channel.end_input()
