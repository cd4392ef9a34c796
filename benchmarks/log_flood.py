"""The peak memory of each of the platform's processes before and after a task that prints 1 GB. Linux only.

The output is also kept as the task's result, followed by `cubeyard run`, and downloaded through the API.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import psutil

from benchmarks.server import COMMAND, Server, running_server

MOST_GROWTH_MIB = 32


def printing(size: int) -> dict[str, Any]:
    """One endless line, which is the hardest for whatever splits lines."""
    flood = {
        "name": "flood",
        "script": {"image": "busybox", "command": ["sh"], "source": f"head -c {size} /dev/zero | tr '\\0' x"},
    }
    read = {"name": "read", "template": "flood", "when": "{{= len(steps.flood.outputs.result) == 0}}"}
    main = {"name": "main", "steps": [[{"name": "flood", "template": "flood"}], [read]]}
    return {"entrypoint": "main", "templates": [main, flood]}


def peak_mib(process: psutil.Process) -> float:
    found = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{process.pid}/status").read_text())
    return int(found[1]) / 1024 if found else 0


def flood(server: Server, size: int) -> dict[str, float]:
    workflow = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Workflow", "metadata": {"name": "printing"}}
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump({**workflow, "spec": printing(size)}, file)
        file.flush()
        command = psutil.Popen([*COMMAND, "run", file.name], env=server.environment, stderr=subprocess.PIPE)
        followed, peaks = 0, {"cubeyard run": 0.0}
        while piece := command.stderr.read(2**20):
            followed += piece.count(b"x")
            peaks["cubeyard run"] = max(peaks["cubeyard run"], peak_mib(command))
        command.wait()
    with server.api.stream("GET", "/runs/printing/nodes/flood/log") as response:
        downloaded = sum(map(len, response.raise_for_status().iter_bytes()))
    if min(followed, downloaded) < size:
        raise RuntimeError(f"of {size} bytes, {followed} were followed and {downloaded} downloaded")
    for child in server.process.children():
        name = next(word for word in child.cmdline() if word in ("web", "watch", "worker", "beat"))
        peaks[name] = max(map(peak_mib, [child, *child.children()]))
    return peaks


def main() -> int:
    with running_server() as server:
        before, after = flood(server, 10**7), flood(server, 10**9)
    print("| Peak MiB | After 10 MB | After 1 GB |\n|---|---|---|")
    for name in ("watch", "web", "cubeyard run"):
        print(f"| `{name}` | {before[name]:.0f} | {after[name]:.0f} |")
    return 0 if all(after[name] - before[name] <= MOST_GROWTH_MIB for name in before) else 1


if __name__ == "__main__":
    sys.exit(main())
