"""Finds a container's image on this machine, or pulls it."""

import base64
import json
import os
import re
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from .. import journal
from ..faults import TaskError, stopped_before_start
from ..files import remove_tree, write_file
from ..plan import Image, Login
from .causes import engine_fault, image_of, pull_fault
from .client import Client

_UNKNOWN = re.compile(r"image not known|no such image|unsupported transport|failed to find image", re.IGNORECASE)
_STOP_CHECK_SECONDS = 0.1
_HUB_IN_LOGINS = "https://index.docker.io/v1/"


class Found(NamedTuple):
    id: str
    entrypoint: list[str]
    command: list[str]
    variables: set[str]
    user: str
    working_dir: str


def look_up(client: Client, name: str) -> Found | None:
    answer = client.ask("image", "inspect", name)
    if answer.code:
        if _UNKNOWN.search(answer.complaint):
            return None
        raise engine_fault(client.engine["kind"], "look for its image", answer.complaint)
    image = json.loads(answer.output)[0]
    config = image.get("Config") or {}
    variables = {variable.partition("=")[0] for variable in config.get("Env") or ()}
    entrypoint, command = config.get("Entrypoint") or [], config.get("Cmd") or []
    user, folder = config.get("User") or "", config.get("WorkingDir") or "/"
    return Found(f"sha256:{image['Id'].removeprefix('sha256:')}", entrypoint, command, variables, user, folder)


def obtain(client: Client, container: str, image: Image, folder: str, note: Callable[[journal.Record], None]) -> Found:
    subject, policy = image_of(container, image["name"]), image["pull_policy"]
    if policy != "Always" and (found := look_up(client, image["name"])):
        return found
    if policy == "Never":
        cause = f"{subject} is not on this machine" + ("" if image["advice"] else ", and `imagePullPolicy` is `Never`")
        advice = image["advice"] or "Correct the name, load the image, or change `imagePullPolicy`."
        raise TaskError("ImageNotFound", cause, advice)
    cause, advice = f"{subject} is being pulled", "It starts when that is done."
    note(journal.Waiting(kind="waiting", at=time.time(), reason="PullingImage", cause=cause, next_step=advice))
    os.mkdir(f"{folder}/login", 0o700)
    try:
        complaint = _pull(client, image, folder)
    finally:
        remove_tree(f"{folder}/login")
    if complaint is None and (found := look_up(client, image["full_name"])):
        return found
    raise pull_fault(subject, image["full_name"], complaint or "it was removed again")


def _pull(client: Client, image: Image, folder: str) -> str | None:
    """Returns the engine's complaint, if it fails."""
    variables, options = dict(client.engine["environment"]), ["--quiet"]
    if (login := image["login"]) and login["username"]:
        variables |= _lend_login(client, login, f"{folder}/login")
    if login and client.is_podman:  # Docker has these only as settings of its daemon
        options += ["--tls-verify=false"] if login["is_insecure"] else []
        if login["ca_certificate"]:
            write_file(f"{folder}/login/ca.crt", login["ca_certificate"].encode(), 0o600)
            options.append(f"--cert-dir={folder}/login")
    command, quiet = [client.engine["program"], "pull", *options, image["full_name"]], subprocess.DEVNULL
    with subprocess.Popen(
        command, env=variables, cwd=folder, stdin=quiet, stdout=quiet, stderr=subprocess.PIPE
    ) as pull:
        while not journal.stop_requested(folder):
            with suppress(subprocess.TimeoutExpired):
                complaint = pull.communicate(timeout=_STOP_CHECK_SECONDS)[1]
                return os.fsdecode(complaint) if pull.returncode else None
        pull.terminate()
    raise stopped_before_start()


def _lend_login(client: Client, login: Login, folder: str) -> dict[str, str]:
    """In a file that goes after the pull. Returns the variables that lead the engine there."""
    host = _HUB_IN_LOGINS if login["host"] == "docker.io" and not client.is_podman else login["host"]
    secret = base64.b64encode(f"{login['username']}:{login['password']}".encode()).decode()
    config: dict[str, Any] = {"auths": {host: {"auth": secret}}}
    if not client.is_podman:  # the same folder says which daemon is meant
        variables = client.engine["environment"]
        own = variables.get("DOCKER_CONFIG") or f"{variables.get('HOME', '')}/.docker"
        os.symlink(f"{own}/contexts", f"{folder}/contexts")
        with suppress(OSError, ValueError, KeyError), open(f"{own}/config.json", "rb") as file:
            config["currentContext"] = json.load(file)["currentContext"]
    write_file(f"{folder}/config.json", json.dumps(config).encode(), 0o600)
    return {"REGISTRY_AUTH_FILE": f"{folder}/config.json"} if client.is_podman else {"DOCKER_CONFIG": folder}
