"""The checks behind `cubeyard doctor`. They make no home and migrate nothing."""

import asyncio
import os
import platform
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import httpx
import psutil

from myapp.cipher import Cipher
from myapp.cli import engine_checkups, service_checkups
from myapp.cli.findings import Finding, refused
from myapp.compute.capacity import CPU, GPU, MEMORY, Machine, describe
from myapp.compute.local import Isolation, LocalBackend, LocalOptions, TaskError, find_interpreter
from myapp.errors import RefusedError
from myapp.home import KEY_NAMES, Home, Installation, check_format, installation_key, open_database
from myapp.schema import known_revisions, stored_revision
from myapp.settings import Settings
from myapp.storage import FolderStorage
from myapp.supervisor.ports import DEFAULT_HOST, DEFAULT_PORT, listen_on
from myapp.supervisor.record import running_server
from myapp.wake import PipeWake

_GIB = 2**30


def examine(settings: Settings) -> Iterator[Finding]:
    python = f"Cubeyard {version('cubeyard')} on Python {platform.python_version()} ({sys.executable})."
    yield Finding("python", "ok", python)
    if settings.url:
        yield from _remote(settings.url, settings)
        return
    home = Home(settings.home)
    folder = _home(settings, home)
    yield folder
    if folder.status == "error":
        return
    yield _disk(home)
    if settings.database_url or home.database_file.exists():
        yield from _database(settings, home)
    if settings.broker_url:
        yield service_checkups.broker(settings.broker_url)
    if settings.storage_url:
        yield service_checkups.bucket(settings.storage_url)
    if not settings.local_cluster:  # the rest concerns a server and tasks on this machine
        return
    yield from _server(home)
    if settings.local_python:
        yield _task_python(settings.local_python)
    yield _isolation(settings)
    yield from engine_checkups.examine(settings)
    yield _capacity(settings)


def _nearest(path: Path) -> Path:
    return next(folder for folder in (path, *path.parents) if os.path.exists(folder))


def _home(settings: Settings, home: Home) -> Finding:
    nearest = _nearest(home.root)
    if not nearest.is_dir() or not os.access(nearest, os.R_OK | os.W_OK | os.X_OK):
        return Finding("home", "error", f"{nearest} is not a folder that you can write to.", "Change CUBEYARD_HOME.")
    if not home.format_file.exists():
        return Finding("home", "ok", f"{home.root} is not set up yet.", "`cubeyard up` or `cubeyard run` will do that.")
    try:
        check_format(home)
        for key in KEY_NAMES:
            installation_key(settings, key)
    except RefusedError as error:
        return refused("home", error)
    except OSError as error:
        return Finding("home", "error", f"{error.filename}: {error.strerror}.", "Restore it from a backup.")
    if (facts := home.root.stat()).st_mode & 0o077 and facts.st_uid == os.getuid():
        return Finding("home", "warning", f"Other users can open {home.root}.", "Give it the mode 700 with chmod.")
    return Finding("home", "ok", f"{home.root}")


def _disk(home: Home) -> Finding:
    free = shutil.disk_usage(_nearest(home.root)).free / _GIB
    if free >= 1:
        return Finding("disk", "ok", f"{free:.1f} GiB are free.")
    advice = "Free some space, or move the home folder to a larger disk."
    return Finding("disk", "warning" if free > 0.05 else "error", f"Only {free * 1024:.0f} MiB are free.", advice)


def _database(settings: Settings, home: Home) -> Iterator[Finding]:
    try:
        database = open_database(settings, home, PipeWake(home.wake), upgrade=False)
    except RefusedError as error:
        yield refused("database", error)
        return
    with closing(database), database.engine.connect() as connection:
        stored = stored_revision(connection)
    yield Finding("database", "ok", f"{database.place if settings.database_url else home.database_file} answers.")
    known = known_revisions()
    if stored == known[-1]:
        yield Finding("schema", "ok", f"Revision {stored} is the current one.")
        if settings.encryption_key or home.format_file.exists():
            cipher = Cipher(installation_key(settings, "encryption"))
            with closing(Installation(settings, home, database, cipher, PipeWake(home.wake))) as installation:
                yield from service_checkups.examine_contents(installation)
    elif stored is None or stored in known:
        message = f"The database is at revision {stored or 'none'}, and this release needs {known[-1]}."
        yield Finding("schema", "warning", message, "`cubeyard migrate` or `cubeyard up` migrates it.")
    else:
        yield Finding("schema", "error", f"Revision {stored} comes from a newer release.", "Upgrade Cubeyard.")


def _server(home: Home) -> Iterator[Finding]:
    server = running_server(home)
    if server is None:
        yield Finding("server", "ok", "Not running; `cubeyard run` needs none.", "`cubeyard up` starts it.")
        try:
            listen_on(DEFAULT_HOST, DEFAULT_PORT).close()
        except RefusedError:
            yield Finding("port", "warning", f"Port {DEFAULT_PORT} is in use.", "Start with `cubeyard up --port N`.")
        else:
            yield Finding("port", "ok", f"Port {DEFAULT_PORT} is free.")
        return
    yield _health(server.url, f"Read the logs in {home.logs}.", trust_env=False)
    for name, pid in server.children.items():
        if pid and psutil.pid_exists(pid):
            yield Finding(name, "ok", f"Running as process {pid}.")
        else:
            yield Finding(name, "error", "It has ended and is being restarted.", f"Read {home.logs / name}.log.")


def _health(url: str, next_step: str, *, trust_env: bool) -> Finding:
    try:
        response = httpx.get(f"{url}/healthz", timeout=5, trust_env=trust_env)
    except httpx.HTTPError as error:
        return Finding("server", "error", f"{url} does not answer: {error}.", next_step)
    if response.status_code != 200:
        return Finding("server", "error", f"{url} answers {response.status_code}: {response.text[:200]!r}", next_step)
    return Finding("server", "ok", f"Running at {url}")


def _remote(url: str, settings: Settings) -> Iterator[Finding]:
    health = _health(url, "Start the server, or unset CUBEYARD_URL to work on this machine.", trust_env=True)
    yield health
    if health.status == "error":
        return
    token = settings.token.get_secret_value().strip() if settings.token else ""
    advice = "Set CUBEYARD_TOKEN to what `cubeyard token` prints on the server."
    if not token or not (token.isascii() and token.isprintable()):
        yield Finding("token", "error", "CUBEYARD_TOKEN does not hold a token.", advice)
        return
    response = httpx.get(f"{url}/api/v1/me", headers={"Authorization": f"Bearer {token}"}, timeout=5)
    if response.status_code == 200:
        yield Finding("token", "ok", f"It acts as {response.json()['username']}.")
    else:
        yield Finding("token", "error", f"The server answers {response.status_code} to CUBEYARD_TOKEN.", advice)


def _task_python(program: Path) -> Finding:
    try:
        return Finding("tasks", "ok", f"Their `python` is Python {find_interpreter(program).version} ({program}).")
    except TaskError as error:
        return Finding("tasks", "error", f"{error}.", error.fault["next_step"])


def _isolation(settings: Settings) -> Finding:
    async def attempt(folder: Path) -> Isolation:
        options = LocalOptions(
            folder / "scratch",
            folder / "volumes",
            visible=settings.local_visible_paths,
            isolation=settings.local_isolation,
        )
        with closing(LocalBackend(options, FolderStorage(folder / "storage"), lambda report: None)) as backend:
            return backend.isolation

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        found = asyncio.run(attempt(Path(folder)))
    if found.way == "namespaces":
        return Finding("isolation", "ok", f"Each task gets a private root: {found.reason}.")
    if found.way == "rewrite":
        advice = "Only the paths that a task declares are private to it, so declare those that it writes."
        return Finding("isolation", "ok", f"Tasks' paths are rewritten: {found.reason}.", advice)
    advice = "Allow user namespaces, or unset CUBEYARD_LOCAL_ISOLATION."
    return Finding("isolation", "error", f"No task can start: {found.reason}.", advice)


def _capacity(settings: Settings) -> Finding:
    offered, real = Machine(settings.local_cpus, settings.local_memory, settings.local_gpus), Machine()
    amounts = {resource: offered.capacity(resource) for resource in (CPU, MEMORY, GPU)}
    message = f"Tasks may request {describe({name: amount for name, amount in amounts.items() if amount})} in all."
    if amounts[MEMORY] > real.capacity(MEMORY):
        message += f" The machine has only {describe({MEMORY: real.capacity(MEMORY)})}."
        return Finding("capacity", "warning", message, "Lower CUBEYARD_LOCAL_MEMORY.")
    return Finding("capacity", "ok", message)
