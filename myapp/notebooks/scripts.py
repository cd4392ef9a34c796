"""The template that starts a notebook or a TensorBoard, wherever it runs."""

import base64
import json
import zlib
from functools import cache
from pathlib import Path
from typing import cast

from cubeyard.workflow.models import EnvVar, Template
from myapp.notebooks.programs import default_image
from myapp.notebooks.runtime.contract import READY, Start
from myapp.workloads.kinds import Kind, Occasion
from myapp.workloads.targets import base_path

_SCRIPT = "unpacking.py"
_SHARE_FILES = "umask 0; "
"""As Argo does for tasks. Pods and the server run as different users, and each must be able to change the files."""
_FIND_PYTHON = (
    'for python in python3 python; do command -v $python >/dev/null && exec $python "$0"; done; '
    'echo "The image has no Python, which this needs. Choose another." >&2; exit 1'  # a cause quotes no log for 127
)


def template_for(
    kind: Kind, occasion: Occasion, variables: list[EnvVar], *, installed_at: str, public_url: str = "", below: str = ""
) -> Template:
    files = _runtime()
    base = base_path(occasion.workload.uid)
    start = Start(
        kind=kind.name,
        uid=occasion.workload.uid,
        user=occasion.owner.username,
        host=occasion.host,
        port=occasion.port,
        base_path=base,
        installed_at=installed_at,
        public_url=public_url,
        below=below,
        notice_script=files.get(f"{kind.name}_notice.js", ""),
    )
    modules = {name: text for name, text in files.items() if name.endswith(".py") and name != _SCRIPT}
    packed = base64.urlsafe_b64encode(zlib.compress(json.dumps([modules, start]).encode())).decode()
    probe = {"httpGet": {"path": kind.upstream_path(base + READY, base), "port": occasion.port}}
    script = {
        **occasion.container(default_image(occasion.installation.settings)),
        "command": ["sh", "-c", f"{_SHARE_FILES}{_FIND_PYTHON}" if occasion.way == "pod" else _FIND_PYTHON],
        "source": f"{files[_SCRIPT]}\n\nrun({packed!r})\n",
        "env": variables,
        "readinessProbe": probe | {"periodSeconds": 1, "timeoutSeconds": 10, "failureThreshold": 30},
    }
    return cast(Template, {"name": kind.name, "script": script})


@cache
def _runtime() -> dict[str, str]:
    folder = Path(__file__).with_name("runtime")
    return {file.name: file.read_text("utf-8") for file in sorted(folder.iterdir()) if file.suffix in (".py", ".js")}
