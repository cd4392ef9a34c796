"""Creates a container by Kubernetes' rules for its image."""

import io
import os
import tarfile
import time
from collections.abc import Callable

from .. import journal
from ..faults import TaskError
from ..files import write_file
from ..plan import PACKAGES_PATH, PACKAGES_VARIABLE, Container
from ..spawning import too_long
from . import ownership
from .causes import engine_fault
from .client import Client
from .images import Found
from .mounts import Mounts
from .options import check_arguments, resource_options, split_variables

_ALWAYS = (
    *("--pull=never", "--entrypoint=", "--no-healthcheck", "--network=host", "--log-driver=none", "--stop-timeout=0"),
    "--security-opt=label=disable",  # or SELinux would keep it from its volumes, unless those were labelled anew
)


class Creator:
    def __init__(self, client: Client, folder: str, note: Callable[[journal.Record], None]) -> None:
        self._client = client
        self._folder = folder
        self._note = note
        self.names: list[str] = []
        """Of every container that may exist."""

    def place_of(self, workspace: str, image: Found, container: Container) -> str:
        """The package cache keys its entries by its own path too, so each image and user gets entries of its own."""
        if workspace != PACKAGES_PATH:
            return workspace
        user = container["image"]["user"]
        return f"{PACKAGES_PATH}/{image.id.removeprefix('sha256:')[:12]}{user and '-'}{user.replace(':', '-')}"

    def create(self, name: str, container: Container, image: Found, mounts: Mounts, *, has_console: bool) -> str:
        """Returns the program that it runs."""
        engine, argv = self._client.engine, _command_of(container, image)
        check_arguments(argv)
        variables = split_variables(self._variables_of(container, image), engine)
        self.names.append(name)
        self._note(
            journal.Created(
                kind="created",
                at=time.time(),
                container=container["name"],
                name=name,
                engine=engine["kind"],
                program=engine["program"],
                image_id=image.id,
            )
        )
        options = [f"--name={name}", f"--label=cubeyard.task={self._folder}", *_ALWAYS]
        # As process 1 a program would ignore SIGTERM. A shell at a console does so anyway.
        options += ["--interactive", "--tty"] if has_console else ["--init"]
        options += [*self._user_options(name, container, image, mounts), *resource_options(container, engine)]
        options += [*mounts.options(), *(f"--env={variable}" for variable in variables.inherited)]
        options += [f"--workdir={folder}"] if (folder := container["image"]["working_dir"]) else []
        write_file(listed := f"{self._folder}/variables", variables.file, 0o600)
        try:
            arguments = ("create", *options, f"--env-file={listed}", image.id, *argv)
            answer = self._client.ask(*arguments, variables=variables.inherited)
        finally:
            os.unlink(listed)
        if answer.complaint.endswith("Argument list too long"):
            raise too_long(argv, variables.inherited)
        if answer.code:
            raise engine_fault(engine["kind"], "create its container", answer.complaint)
        if container["image"]["cpu_limit"] and "not supported and ignored" in answer.complaint:
            text = "its CPU limit is not enforced, as rootless Podman cannot do that with version 1 of cgroups"
            self._note(journal.Warned(kind="warned", at=time.time(), text=text))
        if folder:
            self._make_folder(name, folder, mounts)
        return argv[0]

    def _variables_of(self, container: Container, image: Found) -> dict[str, str]:
        wanted, is_podman = container["image"], self._client.is_podman
        variables = {name: value for name, value in wanted["default_env"].items() if name not in image.variables}
        if PACKAGES_VARIABLE in variables:
            variables[PACKAGES_VARIABLE] = self.place_of(PACKAGES_PATH, image, container)
        variables |= {} if is_podman else {"TINI_KILL_PROCESS_GROUP": "1"}
        # CUDA's images ask for all GPUs, which NVIDIA's runtime would grant. Podman gets its own as devices.
        gpus = "void" if is_podman else ",".join(map(str, wanted["gpus"])) or "void"
        return variables | container["fixed_env"] | {"NVIDIA_VISIBLE_DEVICES": gpus}

    def _user_options(self, name: str, container: Container, image: Found, mounts: Mounts) -> list[str]:
        user = container["image"]["user"]
        if not user or user.startswith(":"):
            user = (image.user.partition(":")[0] or "0") + user if user else image.user
        options = [f"--user={user}"] if user else []
        if ownership.is_rootless_podman(self._client):  # whoever it is inside, it is the platform's user outside
            number = ownership.user_number(self._client, image.id, user, name)
            return [*options, f"--userns=keep-id:uid={number}"] if number else options
        if user.partition(":")[0] not in ("", "0", "root"):
            mounts.open_to_all()
        return options

    def _make_folder(self, name: str, folder: str, mounts: Mounts) -> None:
        """Docker makes a missing working directory, as Kubernetes does. Podman does not."""
        if mounts.covers(folder):
            os.makedirs(mounts.view.locate(mounts.view.resolve(folder)), exist_ok=True)
        elif self._client.is_podman and self._client.ask("cp", "-", f"{name}:{folder}", given=_folders()).code:
            self._client.ask("cp", "-", f"{name}:/", given=_folders(folder))


def _command_of(container: Container, image: Found) -> list[str]:
    argv = (
        container["argv"]
        if container["image"]["has_command"]
        else image.entrypoint + (container["argv"] or image.command)
    )
    if not argv:
        who = "it" if container["name"] == "main" else f"its container `{container['name']}`"
        raise TaskError("NoCommand", f"{who} has no `command`, nor has its image", "Add `command`.")
    return argv


def _folders(*paths: str) -> bytes:
    """A tar archive of empty ones."""
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for path in paths:
            entry = tarfile.TarInfo(path.lstrip("/"))
            entry.type, entry.mode, entry.mtime = tarfile.DIRTYPE, 0o755, int(time.time())
            archive.addfile(entry)
    return packed.getvalue()
