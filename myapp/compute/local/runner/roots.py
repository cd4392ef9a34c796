"""A container's private root folder, and the two ways of making its paths lead there."""

import os
import re
import shutil
import tempfile
from abc import abstractmethod
from collections.abc import Iterable
from contextlib import suppress

from . import linux
from .faults import TaskError
from .files import is_within, move_over, touch, write_file
from .layout import DEVICES, Layout, hidden_inside
from .plan import PYTHON_PATH, SCRIPT_PATH, Container, Mount
from .rewriting import Rewriter
from .root import Root
from .view import View, ViewRecord

_SAFE_IN_SCRIPTS = re.compile(r"[\w./+-]+")


class FolderRoot(Root):
    def __init__(self, path: str, layout: Layout, mounts: list[Mount]) -> None:
        self.path = path
        self.layout = layout
        self.volumes = {layout.canonical(mount["path"]): source_of(mount) for mount in mounts}
        self._read_only = {layout.canonical(mount["path"]) for mount in mounts if mount["read_only"]}
        self.view = View(ViewRecord(root=path, volumes=self.volumes, borrowed=[], originals={}))
        self._workspaces: dict[str, str] = {}

    def attach(self, workspaces: dict[str, str]) -> None:
        """Call once the root is furnished. Unlike other volumes they leave no trace in it, so it can be used again."""
        self._workspaces = {path: source for path, source in workspaces.items() if path in self.layout.workspaces}
        self.volumes.update(self._workspaces)

    def locate(self, path: str) -> str:
        """Where a declared path is on the host. Its parent is made, and a link at its end is not followed."""
        folder, name = os.path.split(self.layout.canonical(path))
        place = self.view.locate(f"{self.view.resolve(folder).rstrip('/')}/{name}")
        os.makedirs(os.path.dirname(place), exist_ok=True)
        return place

    def place(self, staged: str, path: str) -> None:
        move_over(staged, self.locate(path))

    def make_python(self) -> None:
        """Call while the root is empty, so that no link can be in the way."""
        python, place = self.layout.host["python"], self.path + PYTHON_PATH
        for folder in (os.path.dirname(place), place, *(f"{place}/{name}" for name in python["folders"])):
            os.mkdir(folder)
        for name, text in python["files"].items():
            write_file(f"{place}/{name}", os.fsencode(text), 0o755 if name.startswith("bin/") else 0o644)
        for name, target in python["links"].items():
            os.symlink(target, f"{place}/{name}")

    def furnish(self) -> None:
        """Make the layout's entries. Inputs are in place by now, so each path is checked for links."""
        layout = self.layout
        entries = dict.fromkeys(layout.folders, True) | layout.binds | layout.masks
        places: dict[str, str] = {}

        def place_of(path: str) -> str:
            folder, name = os.path.split(path)
            if folder not in places:
                places[folder] = self.view.locate(self.view.resolve(folder))
                os.makedirs(places[folder], exist_ok=True)
            return f"{places[folder]}/{name}"

        for path, is_folder in sorted(entries.items()):
            if path not in self.volumes:
                _make_entry(place_of(path), is_folder)
        for path, target in layout.links.items():
            with suppress(FileExistsError):
                os.symlink(target, place_of(path))
        for path in layout.copies:
            if not os.path.lexists(place_of(path)):
                shutil.copy(path, place_of(path))

    def make_folder(self, path: str) -> None:
        os.makedirs(self.view.locate(self.view.resolve(self.layout.canonical(f"{path}/."))), exist_ok=True)

    def _under_mount(self, path: str) -> str:
        """The host path of what the volume at `path` covers."""
        folder, name = os.path.split(path)
        parent = self.view.locate(self.view.resolve(folder))
        os.makedirs(parent, exist_ok=True)
        return f"{parent}/{name}"

    @abstractmethod
    def open(self) -> None:
        """Get ready to be entered."""


class MountedRoot(FolderRoot):
    """The root is `/` in a mount namespace, which the supervisor steps into only to spawn."""

    def __init__(self, path: str, layout: Layout, mounts: list[Mount], outside: int) -> None:
        super().__init__(path, layout, mounts)
        self._outside = outside
        self._inside: int | None = None

    def open(self) -> None:
        layout = self.layout
        mounts = [(path, path, not any(is_within(path, device) for device in DEVICES)) for path in layout.binds]
        mounts += [(path, self.view.locate(path), False) for path in layout.masks]
        for path, source in self.volumes.items():
            if path in self._workspaces:
                mounts.append((path, source, False))
                continue
            _make_entry(self._under_mount(path), os.path.isdir(source))
            mounts.append((self.view.resolve(path), source, path in self._read_only))
            for mask, is_folder in hidden_inside(layout.host, path, os.path.realpath(source)).items():
                _make_entry(f"{self.path}.empty", True)
                mounts.append((mask, f"{self.path}.empty" if is_folder else os.devnull, True))
        # The tree is put together elsewhere, so that the root's own folders stay reachable as sources.
        stage = layout.host["spares"] + "/stage"
        if not os.path.isdir(stage):
            os.makedirs(stage, exist_ok=True)
        linux.new_namespace()
        try:
            self._inside = linux.current_namespace()
            linux.bind(self.path, stage, read_only=False)
            for path, source, read_only in sorted(mounts, key=lambda mount: mount[0]):
                try:
                    linux.bind(source, stage + path, read_only=read_only)
                except FileNotFoundError:  # the host may have removed a shared or hidden folder since
                    if path in self.volumes:
                        raise
            linux.switch_root(stage)
        finally:
            self.leave()
        self.view.record["borrowed"] = list(layout.binds)

    def environment(self, container: Container) -> dict[str, str]:
        return {"HOME": self.layout.host["home"]} | _with_python(container, PYTHON_PATH) | container["env"]

    def enter(self, working_dir: str) -> None:
        assert self._inside is not None
        linux.enter_namespace(self._inside)
        os.chdir(working_dir)

    def leave(self) -> None:
        linux.enter_namespace(self._outside)

    def close(self) -> None:
        if self._inside is not None:
            os.close(self._inside)
            self._inside = None


class RewrittenRoot(FolderRoot):
    """The root is an ordinary folder, and declared paths in the container's text are changed to lead into it."""

    def __init__(self, path: str, layout: Layout, mounts: list[Mount]) -> None:
        super().__init__(path, layout, mounts)
        self._aliases: str | None = None
        self._spelled_root = path
        self._replacements: dict[str, str] = {}
        self._rewriter = Rewriter({})

    def open(self) -> None:
        self._spelled_root = self._spell(self.path)
        replacements = {path: path for path in self.layout.host["shared"]}
        replacements |= {path: self._spelled_root + path for path in self.layout.private}
        originals = {self.path: "/", self._spelled_root: "/"}
        for path, source in sorted(self.volumes.items()):
            replacements[path] = self._spell(source)
            if is_within(source, os.path.dirname(self.path)) or source.count("/") > 2:  # not a likely word like /data
                originals |= dict.fromkeys((source, replacements[path]), path)
            if path in self._workspaces:
                continue
            place = self._under_mount(path)
            if is_within(place, os.path.dirname(self.path)) and not os.path.lexists(place):
                os.symlink(source, place)  # for relative paths
        self._replacements, self._rewriter = replacements, Rewriter(replacements)
        self.view.record["originals"] = originals

    def _spell(self, path: str) -> str:
        """A name for a host path that can stand unquoted in any script."""
        if _SAFE_IN_SCRIPTS.fullmatch(path):
            return path
        self._aliases = self._aliases or tempfile.mkdtemp(prefix="cubeyard-", dir="/tmp")
        alias = f"{self._aliases}/{len(os.listdir(self._aliases))}"
        folder, name = os.path.split(path)
        if _SAFE_IN_SCRIPTS.fullmatch(name):  # `find` and `cp` treat a link at the end of a path differently
            os.symlink(folder, alias)
            return f"{alias}/{name}"
        os.symlink(path, alias)
        return alias

    def translate(self, text: str) -> str:
        return self._rewriter.apply(text)

    def rewritten_in(self, texts: Iterable[str]) -> set[str]:
        changed = {path for text in texts for path in self._rewriter.changes(text)}
        return {path for path in changed - {SCRIPT_PATH, PYTHON_PATH, *self._workspaces} if not is_within(path, "/tmp")}

    def environment(self, container: Container) -> dict[str, str]:
        root = self._spelled_root
        variables = {"HOME": root, "TMPDIR": f"{root}/tmp", "PWD": self._folder(container["working_dir"])}
        variables |= _with_python(container, root + PYTHON_PATH)
        for path, name in self.layout.host["workspaces"].items():
            if variables.get(name) == path:
                variables[name] = self._replacements.get(path) or self.translate(path)
        variables |= {name: self.translate(text) for name, text in container["env"].items()}
        holders = {os.path.dirname(path) for path in (*self.layout.private, *self.volumes)}
        supplied_programs = [root + folder for folder in variables["PATH"].split(":") if folder in holders]
        return variables | {"PATH": ":".join([*supplied_programs, variables["PATH"]])}

    def _folder(self, working_dir: str) -> str:
        return self._spelled_root if working_dir == "/" else self.translate(working_dir)

    def enter(self, working_dir: str) -> None:
        os.chdir(self._folder(working_dir))

    def leave(self) -> None:
        os.chdir("/")

    def close(self) -> None:
        if self._aliases:
            shutil.rmtree(self._aliases, ignore_errors=True)


def _with_python(container: Container, place: str) -> dict[str, str]:
    """With PYTHONUSERBASE, `pip install --user` leads to the same place as without."""
    variables = {"PYTHONUSERBASE": place} | container["fixed_env"]
    return variables if "PATH" in container["env"] else variables | {"PATH": f"{place}/bin:{variables['PATH']}"}


def _make_entry(place: str, is_folder: bool) -> None:
    with suppress(FileExistsError):
        if is_folder:
            os.mkdir(place)
        elif not os.path.lexists(place):
            touch(place)


def source_of(mount: Mount) -> str:
    volume = os.path.realpath(mount["source"])
    if not mount["sub_path"]:
        return volume
    source = os.path.realpath(os.path.join(volume, mount["sub_path"]))
    if not is_within(source, volume):
        raise TaskError(
            "InvalidVolume",
            f"the subPath {mount['sub_path']!r} of the mount at {mount['path']} leads out of its volume",
            "Use a relative path inside the volume.",
        )
    if not os.path.exists(source):
        os.makedirs(source, exist_ok=True)
    return source
