"""What a running `cubeyard up` tells other commands about itself."""

import json
from dataclasses import asdict, dataclass

from myapp.home import Home, write_whole
from myapp.wake import SUPERVISOR, PipeWake


@dataclass(frozen=True)
class ServerRecord:
    url: str
    pid: int
    children: dict[str, int | None]
    """Process ids by name. None while one waits to be restarted."""

    def write(self, home: Home) -> None:
        write_whole(home.server_file, json.dumps(asdict(self)).encode())


def running_server(home: Home) -> ServerRecord | None:
    """None also if the record is one that a killed server left behind."""
    if not PipeWake(home.wake).has_listeners(SUPERVISOR):
        return None
    try:
        stored = json.loads(home.server_file.read_bytes())
    except FileNotFoundError:
        return None
    return ServerRecord(stored["url"], stored["pid"], stored["children"])
