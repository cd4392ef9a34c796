"""Keeps the files that containers write usable by a platform that does not run as root."""

import io
import os
import sys
import tarfile
from collections.abc import Iterable
from contextlib import suppress

from .client import Client
from .options import mount_option


def is_rootless_podman(client: Client) -> bool:
    return client.is_podman and os.geteuid() != 0 and sys.platform == "linux"


def user_number(client: Client, image: str, user: str, name: str) -> int | None:
    """`user` is written as in an image. A name is looked up through a container `name` that never starts."""
    user = user.partition(":")[0]
    if user in ("", "root") or user.isdecimal():
        return int(user) if user.isdecimal() else 0
    client.demand("create its container", "create", f"--name={name}", "--pull=never", "--network=none", image, "none")
    answer = client.ask("cp", f"{name}:/etc/passwd", "-")
    client.remove([name])
    with suppress(tarfile.TarError, ValueError, IndexError), tarfile.open(fileobj=io.BytesIO(answer.output)) as archive:
        for line in (archive.extractfile(archive.getmembers()[0]) or io.BytesIO()).read().splitlines():
            if (fields := line.split(b":"))[0] == user.encode():
                return int(fields[2])
    return None


def reclaim(client: Client, image: str, sources: Iterable[str], since: float) -> str:
    """Makes ours what containers have made as other users since then. Returns the engine's complaint, if any."""
    if os.geteuid() == 0 or not (taken := [source for source in sources if _has_foreign_entry(source, since)]):
        return ""
    if client.is_podman:
        answer = client.ask("unshare", "chown", "-hR", "0:0", *taken, patience=None)
    else:
        is_rootless = b"rootless" in client.ask("info", "--format={{.SecurityOptions}}").output
        owner = "0:0" if is_rootless else f"{os.geteuid()}:{os.getegid()}"
        mounts = [mount_option(f"/taken/{index}", source, read_only=False) for index, source in enumerate(taken)]
        options = ("--rm", "--user=0:0", "--network=none", "--security-opt=label=disable", "--entrypoint=chown")
        answer = client.ask("run", *options, *mounts, image, "-hR", owner, "/taken", patience=None)
    return answer.complaint or "it gave no reason" if answer.code else ""


def _has_foreign_entry(top: str, since: float) -> bool:
    """A workspace may be large, so files are looked at only in folders that have changed."""
    pending = [top]
    while pending:
        with suppress(FileNotFoundError, NotADirectoryError):
            try:
                facts = os.lstat(folder := pending.pop())
                if facts.st_uid != os.geteuid():
                    return True
                with os.scandir(folder) as entries:
                    for entry in entries:
                        if entry.is_dir(follow_symlinks=False):
                            pending.append(entry.path)
                        elif facts.st_ctime >= since and entry.stat(follow_symlinks=False).st_uid != os.geteuid():
                            return True
            except PermissionError:  # ours, but closed
                continue
    return False
