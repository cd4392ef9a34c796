"""The real frameworks, each in a cached environment of its own. `python -m tests.training.frameworks` installs all."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

RECIPES = Path(__file__).with_name("environments")
# Outside the checkout, since together they take minutes to install and many gigabytes.
CACHE = Path(os.environ.get("TEST_FRAMEWORKS") or "/var/tmp/cubeyard-frameworks")


def environment(name):
    """Its folder. It is installed on first use, and anew when its recipe has changed."""
    recipe = RECIPES / f"{name}.yml"
    folder = CACHE / f"{name}-{hashlib.sha256(recipe.read_bytes()).hexdigest()[:12]}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "installed").exists():
            _install(recipe, folder)
    return folder


def settings_for(name):
    """The variables with which a home's tasks find that environment's Python and programs."""
    programs = environment(name) / "bin"
    return {"CUBEYARD_LOCAL_PYTHON": str(programs / "python"), "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}


def _install(recipe, folder):
    if not (micromamba := shutil.which("micromamba")):
        pytest.skip("micromamba is not on PATH")
    shutil.rmtree(folder, ignore_errors=True)
    copy = shutil.copy(recipe, CACHE)  # micromamba writes pip's requirements beside the recipe
    command = [micromamba, "create", "--yes", "--quiet", "--no-rc", "--prefix", folder, "--file", copy]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == 0, done.stdout[-4000:]
    (folder / "installed").touch()


if __name__ == "__main__":
    for each in sys.argv[1:] or sorted(file.stem for file in RECIPES.glob("*.yml")):
        print(environment(each), flush=True)
