"""A Podman whose images, containers and settings are apart from the machine's own."""

import json
import os
import shutil
import subprocess
import tempfile
from functools import cached_property
from pathlib import Path

from tools.testcluster import roots
from tools.testcluster.images import load_image


class Podman:
    """Whatever has `environment` among its variables uses this store."""

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="podman-", dir="/var/tmp"))  # its sockets need short paths
        settings = {
            "CONTAINERS_STORAGE_CONF": (
                f'[storage]\ndriver = "overlay"\ngraphroot = "{self.folder}/store"\nrunroot = "{self.folder}/run"\n'
                f'rootless_storage_path = "{self.folder}/store"\n'
            ),
            "CONTAINERS_CONF": (
                f'[engine]\ncgroup_manager = "cgroupfs"\nevents_logger = "none"\ntmp_dir = "{self.folder}/tmp"\n'
                + ('runtime = "runc"\n' if shutil.which("runc") else "")  # crun refuses hybrid cgroups
            ),
            # Pulls go to registries that tests start, and nowhere else.
            "CONTAINERS_REGISTRIES_CONF": (
                '[[registry]]\nlocation = "127.0.0.1"\ninsecure = true\n'
                '[[registry]]\nlocation = "docker.io"\nblocked = true\n'
            ),
        }
        self.environment = {name: str(self.folder / f"{name.lower()}.toml") for name in settings}
        for name, text in settings.items():
            Path(self.environment[name]).write_text(text)

    @property
    def settings(self):
        """The variables of a server or a command whose local cluster runs containers."""
        return self.environment | {"CUBEYARD_LOCAL_CONTAINERS": "podman"}

    def run(self, *arguments, check=True):
        command, variables = ["podman", *map(str, arguments)], os.environ | self.environment
        done = subprocess.run(command, env=variables, cwd=self.folder, capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stderr
        return done.stdout.strip()

    def output(self, image, *command):
        """What a command prints in a new container."""
        limits = ("--ulimit=nofile=1024:1024", "--ulimit=nproc=4096:4096")  # Podman's own may pass the machine's
        return self.run("run", "--rm", "--network=host", *limits, image, *command)

    def load(self, name, root):
        variables = (f"{variable}={value}" for variable, value in self.environment.items())
        load_image(["env", *variables, "podman", "load", "--quiet", "--input"], name, root)
        return name

    @cached_property
    def busybox(self):
        """The name of an image with a shell."""
        return self._made("localhost/busybox:test", roots.add_busybox)

    @cached_property
    def python(self):
        """The name of an image with a shell and Python, but no packages."""
        return self._made("localhost/python:test", roots.add_busybox, roots.add_python)

    def derive(self, name, *changes):
        """Busybox, with lines of a Dockerfile such as `USER 1000`."""
        container = self.run("create", self.busybox)
        self.run("commit", "--quiet", "--format=docker", *(f"--change={line}" for line in changes), container, name)
        self.run("rm", container)
        return name

    def containers(self):
        return json.loads(self.run("ps", "--all", "--format=json"))

    def close(self):
        self.run("rm", "--all", "--force", "--time=0", check=False)
        self.run("rmi", "--all", "--force", check=False)
        if os.geteuid():
            self.run("system", "migrate", check=False)  # ends the process that holds its user namespace
        subprocess.run(["umount", self.folder / "store/overlay"], capture_output=True)
        shutil.rmtree(self.folder, ignore_errors=True)

    def _made(self, name, *steps):
        root = Path(tempfile.mkdtemp(dir=self.folder))
        root.chmod(0o755)
        for step in steps:
            step(root)
        self.load(name, root)
        shutil.rmtree(root)
        return name
