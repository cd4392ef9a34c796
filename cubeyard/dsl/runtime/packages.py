"""Gives a task its packages, in a virtual environment that lies over the interpreter's own.

There pip needs no rights, takes what the interpreter has as installed, and shadows a version instead of removing it.
"""

from __future__ import annotations

import os
import site
import sys

BAKED_VARIABLE = "CUBEYARD_IMAGE_PACKAGES"
"""In an image that was built from a list of packages: that list, in JSON."""
_KEYED_VARIABLES = (
    *("CUBEYARD_PACKAGES_REVISION", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS", "PIP_NO_INDEX"),
    *("PIP_PRE", "PIP_NO_DEPS", "PIP_CONSTRAINT", "PIP_NO_BINARY", "PIP_ONLY_BINARY", "PIP_CONFIG_FILE"),
)
_PIP_OPTIONS = "--no-input --no-cache-dir --disable-pip-version-check --no-warn-conflicts --no-warn-script-location"
_SITE = f"lib/{os.path.basename(os.path.dirname(os.__file__))}/site-packages"


def install(requirements: list[str]) -> None:
    """Make them importable here and in child processes, or exit. They are the arguments of `pip install`."""
    present = {folder: names for folder in sys.path if (names := _distributions(folder))}
    baked = _baked()
    if all(requirement in baked or _is_met(requirement, present) for requirement in requirements):
        return
    try:
        own, cache = _temporary_folder(), os.environ.get("CUBEYARD_PACKAGE_CACHE", "")
        if os.path.isdir(cache) and not any(map(_names_local_files, requirements)):
            filled = _cached(os.path.realpath(cache), requirements, present)
            # The task gets one of its own on top, so that a `pip install` of its own does not reach the cache.
            _make_environment(own, [f"{filled}/{_SITE}", *filter(_is_site, sys.path)])
        else:
            _make_environment(filled := own, list(filter(_is_site, sys.path)))
            _fill(filled, requirements, ())
    except OSError as error:
        sys.exit(f"The packages {' '.join(requirements)} could not be installed: {error}.")
    _activate(own, filled)


def _baked() -> list[str]:
    if BAKED_VARIABLE not in os.environ:
        return []
    import json

    return list(json.loads(os.environ[BAKED_VARIABLE]))


def _distributions(folder: str) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if name.endswith((".dist-info", ".egg-info", ".egg-link")))
    except OSError:
        return []


def _is_met(requirement: str, present: dict[str, list[str]]) -> bool:
    """Judges only `name` and `name==version`. Anything else is left to pip, which takes a second to start."""
    wanted, _, version = (part.strip() for part in requirement.partition("=="))
    for names in present.values():
        for name in names:
            found, _, found_version = name.rpartition(".")[0].partition("-")
            if found.lower().replace(".", "_") == wanted.lower().replace(".", "_").replace("-", "_"):
                return version in ("", found_version)
    return False


def _names_local_files(requirement: str) -> bool:
    """Their content can change while their name stays."""
    path = (requirement.rpartition("=")[2] if requirement.startswith("-") else requirement.partition("[")[0]).strip()
    return "file:" in requirement or (("/" in path or "." in path) and os.path.exists(path))


def _is_site(folder: str) -> bool:
    return os.path.basename(folder) in ("site-packages", "dist-packages")


def _temporary_folder() -> str:
    folder = f"{os.path.realpath(os.environ.get('TMPDIR') or '/tmp')}/packages-{os.urandom(8).hex()}"
    try:
        os.mkdir(folder, 0o700)
    except OSError:
        import tempfile  # it knows more places, but takes longer to import than a whole hit in the cache

        return os.path.realpath(tempfile.mkdtemp(prefix="packages-"))
    return folder


def _cached(cache: str, requirements: list[str], present: dict[str, list[str]]) -> str:
    """An environment cannot be moved, so it is filled in place and counts only once it is marked as ready."""
    import fcntl
    import hashlib

    has_options = any(requirement.startswith("-") for requirement in requirements)
    wanted = requirements if has_options else sorted(set(requirements))
    variables = [os.environ.get(name) for name in _KEYED_VARIABLES]
    key = ascii((wanted, variables, cache, os.path.realpath(sys.executable), sys.version, present))
    entry = f"{cache}/{hashlib.sha256(key.encode()).hexdigest()[:32]}"
    environment, ready = f"{entry}/environment", f"{entry}/environment/ready"
    _hold(entry)
    if os.path.exists(ready):
        return environment
    import shutil

    with open(f"{entry}/installing", "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print("Waiting for another task that installs the same packages.", file=sys.stderr, flush=True)
            fcntl.flock(lock, fcntl.LOCK_EX)
        if not os.path.exists(ready):
            if os.path.exists(environment):
                shutil.rmtree(environment)
            _make_environment(environment, list(filter(_is_site, sys.path)))
            _fill(environment, requirements, (lock.fileno(),))  # a pip that outlives this process keeps the lock
            _write(ready, "")
    return environment


def _hold(entry: str) -> None:
    """Tell the cleanup (myapp/cleanup/packages.py) when it was used, and that it is while this process lives."""
    import fcntl

    while True:
        os.makedirs(entry, exist_ok=True)
        try:
            lock = os.open(f"{entry}/used", os.O_RDWR | os.O_CREAT, 0o600)
        except FileNotFoundError:
            continue
        fcntl.flock(lock, fcntl.LOCK_SH)
        if os.fstat(lock).st_nlink:
            os.utime(lock)
            os.set_inheritable(lock, True)  # the caller may go on by `exec`
            return
        os.close(lock)  # the cleanup came first


def _make_environment(folder: str, inherited: list[str]) -> None:
    os.makedirs(f"{folder}/{_SITE}")
    os.mkdir(f"{folder}/bin")
    os.symlink("lib", f"{folder}/lib64")
    _write(f"{folder}/pyvenv.cfg", f"home = {sys.base_prefix}/bin\ninclude-system-site-packages = false\n")
    # Only its own interpreter inherits. Any other that reads this folder has those packages already.
    line = f"import site, sys; sys.prefix == {folder!a} and list(map(site.addsitedir, {inherited!a}))\n"
    _write(f"{folder}/{_SITE}/~inherited.pth", line)
    for suffix in ("", "3", f"3.{sys.version_info.minor}"):
        os.symlink(os.path.realpath(sys.executable), f"{folder}/bin/python{suffix}")
        _write(f"{folder}/bin/pip{suffix}", '#!/bin/sh\nexec "${0%/*}/python" -m pip "$@"\n', 0o755)


def _write(path: str, text: str, mode: int = 0o644) -> None:
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(os.fsencode(text))


def _fill(environment: str, requirements: list[str], locks: tuple[int, ...]) -> None:
    import importlib.util
    import subprocess

    named = " ".join(requirements)
    variables = {**os.environ, "PIP_USER": "0", "PIP_PROGRESS_BAR": "off"}
    for name in ("PIP_TARGET", "PIP_PREFIX", "PIP_ROOT"):
        variables.pop(name, None)

    def run(*arguments: str) -> int:
        command = [f"{environment}/bin/python", "-m", *arguments]  # standard output may be the task's result
        return subprocess.call(command, stdin=subprocess.DEVNULL, stdout=2, env=variables, pass_fds=locks)

    print(f"Installing {named}", file=sys.stderr, flush=True)
    if not importlib.util.find_spec("pip") and run("ensurepip"):
        sys.exit(f"The packages {named} could not be installed: this Python has neither pip nor ensurepip.")
    if code := run("pip", "install", *_PIP_OPTIONS.split(), *requirements):
        sys.exit(f"The packages {named} could not be installed: pip exited with code {code}, and says why above.")


def _activate(own: str, filled: str) -> None:
    """They go behind the standard library and before the interpreter's packages, as in a child."""
    before = len(sys.path)
    place = next((index for index, folder in enumerate(sys.path) if _is_site(folder)), before)
    for environment in dict.fromkeys((own, filled)):
        site.addsitedir(f"{environment}/{_SITE}")
    sys.path[place:] = [*sys.path[before:], *sys.path[place:before]]
    sys.executable = f"{own}/bin/python"
    programs = dict.fromkeys((f"{own}/bin", f"{filled}/bin", os.environ.get("PATH", os.defpath)))
    os.environ["PATH"] = os.pathsep.join(programs)
