"""One task whose containers run in their images."""

import fcntl
import os
import re
import sys
import time
from collections.abc import Callable

from .. import journal, linux, processes
from ..execution import Execution
from ..faults import TaskError, machine_fault, stopped_before_start
from ..files import is_within, measure_tree, remove_tree, write_file
from ..isolation import RootMaker
from ..layout import Declared
from ..meter import OutsideMeter
from ..plan import ENGINE_LOCK, SCRIPT_PATH, Container, Mount, Plan
from . import images, ownership
from .causes import engine_fault
from .client import Client
from .creating import Creator
from .mounts import Mounts
from .root import ContainerRoot

_ABSENT = re.compile(r"could not be found|could not find the file|no such file|not a directory", re.IGNORECASE)


class ContainedExecution(Execution):
    def __init__(self, plan: Plan, maker: RootMaker, wakeup: int, note: Callable[[journal.Record], None]) -> None:
        super().__init__(plan, maker, wakeup, note)
        if sys.platform == "linux":  # the engine's helpers may serve other containers too, so they are not ours to end
            linux.adopt_orphans(wanted=False)
        self._meter = self._outside_meter = OutsideMeter(plan["folder"])
        self._lock = os.open(f"{plan['folder']}/{ENGINE_LOCK}", os.O_RDONLY | os.O_CREAT, 0o600)
        fcntl.flock(self._lock, fcntl.LOCK_SH)
        self._client = Client(plan["engine"], plan["folder"], self._lock)
        self._creator = Creator(self._client, plan["folder"], note)
        self._began = time.time()
        self._images: dict[str, images.Found] = {}
        self._mounts: dict[str, Mounts] = {}
        self._outputs: list[str] = []

    def close(self) -> None:
        super().close()
        os.close(self._lock)

    def _make_roots(self) -> None:
        plan = self._plan
        for container in plan["containers"]:
            image = container["image"]
            if image["name"] not in self._images or (image["pull_policy"] == "Always" and "gang" not in plan):
                found = images.obtain(self._client, container["name"], image, plan["folder"], self._note)
                self._images[image["name"]] = found
        inputs = {item["path"]: item["staged"] for item in plan["inputs"] if os.path.lexists(item["staged"])}
        size = sum(map(measure_tree, inputs.values()))
        main = next(container for container in plan["containers"] if container["name"] == plan["primary"])
        folder = main["image"]["working_dir"] or self._images[main["image"]["name"]].working_dir
        self._outputs = ["/" + os.path.normpath(os.path.join(folder, path)).lstrip("/") for path in plan["outputs"]]
        shares = self._share_out(inputs)
        for container in plan["containers"]:
            if (name := container["name"]) in shares:
                mounts = self._gather(container, container["mounts"], shares[name], self._outputs)
                if plan["script"] is not None:
                    write_file(script := f"{plan['folder']}/{name}.script", os.fsencode(plan["script"]), 0o755)
                    mounts.place(script, SCRIPT_PATH)
        primary = self._mounts[plan["primary"]]
        primary.view.record["working_dir"] = folder
        for index, container in enumerate(plan["containers"]):
            if container["name"] not in shares:
                mirrored = [
                    Mount(path=path, source=place, sub_path="", read_only=False)
                    for path in (inputs if container["mirrors_inputs"] else ())
                    if not os.path.islink(place := primary.locate(path))
                ]
                self._gather(container, mirrored + container["mounts"], {}, [])
            if journal.stop_requested(plan["folder"]):
                raise stopped_before_start()
            self._create(container, f"cubeyard-{self._mark}-{index}")
        if plan["inputs"]:
            self._note(journal.Staged(kind="staged", at=time.time(), artifacts=len(inputs), size=size))

    def _gather(self, container: Container, own: list[Mount], inputs: dict[str, str], outputs: list[str]) -> Mounts:
        plan, name = self._plan, container["name"]
        mounts = self._mounts[name] = Mounts(f"{plan['folder']}/{name}.root", self._maker.host, plan["engine"])
        for mount in own:
            mounts.add(mount)
        for path, staged in sorted(inputs.items()):
            mounts.place(staged, path)
        declared = Declared([*(mount["path"] for mount in own), *inputs], outputs, "/", tuple(inputs))
        for path, source in plan["workspaces"].items():
            if not declared.claims(path):
                place = self._creator.place_of(path, self._images[container["image"]["name"]], container)
                mounts.add(Mount(path=place, source=source, sub_path="", read_only=False))
        for path in plan["engine"]["visible"]:
            if not declared.claims(path):
                mounts.add(Mount(path=path, source=path, sub_path="", read_only=True))
        return mounts

    def _create(self, container: Container, name: str) -> None:
        mounts, image = self._mounts[container["name"]], self._images[container["image"]["name"]]
        has_console = self._plan["console"] and container["name"] == self._plan["primary"]
        program = self._creator.create(name, container, image, mounts, has_console=has_console)
        self._roots[container["name"]] = ContainerRoot(
            self._client, name, container, program, mounts.view, self._outside_meter.count_cpu, has_console=has_console
        )

    def _clear_up(self, finished: journal.Finished) -> bool:
        all_gone = processes.kill_descendants(self._meter.count_ended)
        if self._outside_meter.has_figures:
            finished["usage"] = self._meter.totals()
        try:
            self._copy_outputs()
        except TaskError as error:
            finished.setdefault("fault", error.fault)
        except OSError as error:
            finished.setdefault("fault", machine_fault("copy its outputs", error).fault)
        if self._creator.names and (complaint := self._client.remove(self._creator.names)):
            self._warn(engine_fault(self._plan["engine"]["kind"], "remove its container", complaint))
        self._reclaim()
        return all_gone

    def _copy_outputs(self) -> None:
        root = self._roots.get(self._plan["primary"])
        if not isinstance(root, ContainerRoot) or not root.has_run or self._plan["console"]:
            return
        follow = () if self._client.is_podman else ("--follow-link",)  # Podman always does
        tried: list[str] = []
        for output in sorted(set(self._outputs)):  # parents first, which bring their children
            path = root.view.resolve(output)
            if self._mounts[self._plan["primary"]].covers(path) or any(is_within(path, other) for other in tried):
                continue
            tried.append(path)
            remove_tree(place := root.view.locate(path))  # a link may have led to a part of it before
            os.makedirs(os.path.dirname(place), exist_ok=True)
            answer = self._client.ask("cp", *follow, f"{root.name}:{path}", place, patience=None)
            if answer.code and not _ABSENT.search(answer.complaint):
                raise engine_fault(self._plan["engine"]["kind"], f"copy out {output}", answer.complaint)

    def _reclaim(self) -> None:
        """A `hostPath` is left as the container left it."""
        hidden, sources = self._maker.host["hidden"], set[str]()
        for mounts in self._mounts.values():
            sources.update(each for each in mounts.writable() if any(is_within(each, folder) for folder in hidden))
        if self._roots:
            image = next(iter(self._images.values())).id
            if complaint := ownership.reclaim(self._client, image, sorted(sources), self._began - 1):
                self._warn(engine_fault(self._plan["engine"]["kind"], "hand its files to Cubeyard's user", complaint))

    def _warn(self, error: TaskError) -> None:
        self._note(journal.Warned(kind="warned", at=time.time(), text=error.fault["cause"]))
