"""What the platform and the script agree on. A workload outlives an upgrade, so its routes stay as they are."""

from __future__ import annotations

from typing import TypedDict

TOKEN_VARIABLE = "CUBEYARD_WORKLOAD_TOKEN"
LOGS_VARIABLE = "CUBEYARD_TENSORBOARD_TOP"
STATE_FOLDER = ".cubeyard"
"""In the private workspace. It holds `home`, and a folder for each notebook in `notebooks`."""

READY = "cubeyard/ready"
"""The one route that needs no token. It tells nothing else."""
LOOK = "cubeyard/look"
"""Takes the platform's present addresses, and gives `busy` and `idle_seconds`."""
WARNING = "cubeyard/warning"
"""Takes and gives the `seconds` until the stop."""
PRESENCE = "cubeyard/presence"


class Start(TypedDict):
    kind: str
    uid: str
    user: str
    host: str
    port: int
    base_path: str
    installed_at: str
    """On the local cluster: the program, or the folder of packages that holds it. Empty if it is to be looked for."""
    public_url: str
    below: str
    """The folder of TensorBoard's logs, from the one in LOGS_VARIABLE."""
    notice_script: str


class StartError(Exception):
    """Its text becomes the last line of the log, of which 160 characters reach the cause."""
