"""A real registry for one test: Debian's docker-registry, over plain HTTP."""

import json
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tools.testcluster.processes import Daemon, run, wait_for
from tools.testcluster.site import Site

_LISTENING = re.compile(r"listening on ([\d.]+:\d+)")


@dataclass(frozen=True)
class Registry:
    host: str
    """With its port, as the names of its images begin."""
    username: str | None
    password: str | None
    log: Path
    """Has a line for each request."""

    @property
    def url(self) -> str:
        return f"http://{self.host}"


@contextmanager
def serving(address: str = "127.0.0.1", login: Sequence[str] | None = None) -> Iterator[Registry]:
    """`login` is a user name and a password. Without it, anybody may pull and push."""
    with tempfile.TemporaryDirectory(prefix="registry-") as temporary:
        folder = Path(temporary)
        settings = {
            "version": "0.1",
            "storage": {"filesystem": {"rootdirectory": str(folder / "data")}, "delete": {"enabled": True}},
            "http": {"addr": f"{address}:0", "secret": folder.name},
        }
        if login:
            run("htpasswd", "-cbB", "-C", 4, folder / "users", *login)  # the cheapest hash, as each request pays it
            settings["auth"] = {"htpasswd": {"realm": "test", "path": str(folder / "users")}}
        (folder / "settings.yml").write_text(json.dumps(settings))
        server = Daemon(folder, "registry")
        server.start(["docker-registry", "serve", folder / "settings.yml"])
        try:
            wait_for("the registry", lambda: _LISTENING.search(server.log.read_text()), server)
            username, password = login or (None, None)
            yield Registry(_LISTENING.findall(server.log.read_text())[0], username, password, server.log)
        finally:
            server.stop()


@contextmanager
def trusted(site: Site, registry: Registry) -> Iterator[None]:
    """Meanwhile the cluster's node pulls from it."""
    folder = site.registries / registry.host
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "hosts.toml").write_text(f'server = "{registry.url}"\n[host."{registry.url}"]\n')
    try:
        yield
    finally:
        shutil.rmtree(folder)
