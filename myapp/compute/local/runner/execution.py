"""One task, from its claim to the last line of its journal."""

import os
import select
import time
from collections.abc import Callable

from . import journal, processes
from .capture import Capture
from .faults import TaskError, internal_fault, machine_fault, stopped_before_start
from .files import log_path, measure_tree, touch, write_file
from .group import Group
from .isolation import RootMaker
from .layout import Declared
from .member import Member
from .meter import Meter
from .plan import SCRIPT_PATH, TRANSFER_REQUEST, Container, Mount, Plan, Probe, Volume
from .ports import Ports
from .root import Root
from .roots import FolderRoot

_PORT_CHECK_MILLISECONDS = 200


class Execution:
    def __init__(self, plan: Plan, maker: RootMaker, wakeup: int, note: Callable[[journal.Record], None]) -> None:
        self._plan = plan
        self._maker = maker
        self._wakeup = wakeup
        self._note = note
        self._mark = os.urandom(12).hex()
        self._capture = Capture(plan["masked"])
        self._meter = Meter(plan["folder"])
        self._roots: dict[str, Root] = {}
        self._has_failure = False
        self._ports = Ports(maker.spares, [probe for each in plan["containers"] for probe in _probes(each)])

    def run(self) -> bool:
        """Returns whether no process of the task is left."""
        plan = self._plan
        self._note(journal.Claimed(kind="claimed", at=time.time(), pid=os.getpid(), mark=self._mark))
        self._capture.relay_events(log_path(plan["folder"], "main"), self._note_event)
        finished = journal.Finished(kind="finished", at=0)
        try:
            self._execute()
        except TaskError as error:
            finished["fault"] = error.fault
        except OSError as error:
            finished["fault"] = machine_fault("prepare its files", error).fault
        except Exception as error:  # the process's outer boundary: the journal is the only way to tell
            finished["fault"] = internal_fault(error).fault
        all_gone = self._clear_up(finished)
        self._ports.release()
        self._capture.close()
        if primary := self._roots.get(plan["primary"]):
            if plan["keep_result"]:
                finished["result"] = self._capture.result()
            if plan["outputs"] or plan["keep_result"]:
                finished["view"] = primary.view.record
            # A failure's diagnosis looks into the root.
            if all_gone and not self._has_failure and isinstance(primary, FolderRoot):
                self._maker.recycle(primary)
        finished["at"] = time.time()
        self._note(finished)
        return all_gone

    def close(self) -> None:
        """The slow part of the end, which nobody needs to wait for."""
        for root in self._roots.values():
            root.close()

    def _note_event(self, text: str) -> None:
        self._note(journal.Reported(kind="reported", at=time.time(), text=text))

    def _clear_up(self, finished: journal.Finished) -> bool:
        all_gone = processes.kill_descendants(self._meter.count_ended)
        finished["usage"] = self._meter.totals()
        return all_gone

    def _execute(self) -> None:
        plan = self._plan
        if journal.stop_requested(plan["folder"]):
            raise stopped_before_start()
        if transfer := plan["transfer"]:
            write_file(f"{plan['folder']}/{TRANSFER_REQUEST}", transfer["request"].encode(), 0o600)
            if not self._run_group([transfer["container"]]) or not plan["containers"]:
                return
        for volume in plan["volumes"]:
            _prepare_volume(volume)
        for source in plan["workspaces"].values():
            if not os.path.isdir(source):
                os.makedirs(source, exist_ok=True)
        self._await_ports()
        self._make_roots()
        self._note_rewriting()
        self._meter.restart()  # downloads and waits are not the task's own work
        for container in plan["containers"]:
            if container["role"] == "init" and not self._run_group([container]):
                return
        self._run_group([container for container in plan["containers"] if container["role"] != "init"])

    def _await_ports(self) -> None:
        noted = None
        while busy := self._ports.take():
            if busy != noted:
                port, holder = noted = busy
                cause = f"port {port}, which its probe names, is in use by {holder}"
                advice = "It starts once the port is free. Tasks share this machine's ports, so give each its own."
                self._note(
                    journal.Waiting(kind="waiting", at=time.time(), reason="PortInUse", cause=cause, next_step=advice)
                )
            poll = select.poll()
            poll.register(self._wakeup, select.POLLIN)
            if poll.poll(_PORT_CHECK_MILLISECONDS):
                os.read(self._wakeup, 4096)
            if journal.stop_requested(self._plan["folder"]):
                raise stopped_before_start()

    def _note_rewriting(self) -> None:
        plan, prefixes = self._plan, set[str]()
        for container in plan["containers"]:
            texts = [*container["argv"], *container["env"].values()]
            texts += [word for action in (*_probes(container), *_hooks(container)) for word in action["command"]]
            texts += [plan["script"]] if plan["script"] and container["name"] == plan["primary"] else []
            prefixes |= self._roots[container["name"]].rewritten_in(texts)
        if prefixes:
            self._note(journal.Rewritten(kind="rewritten", at=time.time(), prefixes=sorted(prefixes)))

    def _run_group(self, containers: list[Container]) -> bool:
        members = [Member(container, self._roots.get(container["name"]), self._mark) for container in containers]
        succeeded = self._group_of(members).run()
        self._has_failure |= not succeeded
        return succeeded

    def _group_of(self, members: list[Member]) -> Group:
        return Group(self._plan, members, self._capture, self._meter, self._wakeup, self._note)

    def _share_out(self, inputs: dict[str, str]) -> dict[str, dict[str, str]]:
        """The containers that get the script and the inputs, each with its own files for the inputs' paths."""
        return {self._plan["primary"]: inputs}

    def _make_roots(self) -> None:
        plan = self._plan
        inputs = {item["path"]: item["staged"] for item in plan["inputs"] if os.path.lexists(item["staged"])}
        size = sum(map(measure_tree, inputs.values()))
        shares, roots = self._share_out(inputs), {}
        for container in plan["containers"]:
            if (name := container["name"]) in shares:
                root = roots[name] = self._make_root(container, container["mounts"], shares[name], plan["outputs"])
                if plan["script"] is not None:
                    write_file(root.locate(SCRIPT_PATH), os.fsencode(root.translate(plan["script"])), 0o755)
        primary = roots[plan["primary"]]
        for container in plan["containers"]:
            if container["name"] not in shares:
                mirrored = [
                    Mount(path=path, source=place, sub_path="", read_only=False)
                    for path in (inputs if container["mirrors_inputs"] else ())
                    if not os.path.islink(place := primary.locate(path))
                ]
                self._make_root(container, mirrored + container["mounts"], {}, [])
        if plan["inputs"]:
            self._note(journal.Staged(kind="staged", at=time.time(), artifacts=len(inputs), size=size))

    def _make_root(
        self, container: Container, mounts: list[Mount], inputs: dict[str, str], outputs: list[str]
    ) -> FolderRoot:
        supplied = [*(mount["path"] for mount in mounts), *inputs]
        declared = Declared(supplied, outputs, container["working_dir"], tuple(inputs))
        path = f"{self._plan['folder']}/{container['name']}.root"
        root = self._maker.make(path, declared, mounts, inputs, self._plan["workspaces"])
        self._roots[container["name"]] = root
        root.open()
        return root


def _probes(container: Container) -> list[Probe]:
    life = container["lifecycle"]
    return list(filter(None, (container["probe"], *((life["startup"], life["liveness"]) if life else ()))))


def _hooks(container: Container) -> list[Probe]:
    life = container["lifecycle"]
    return list(filter(None, (life["post_start"], life["pre_stop"]))) if life else []


def _prepare_volume(volume: Volume) -> None:
    source = volume["source"]
    if volume["create"] == "folder":
        os.makedirs(source, exist_ok=True)
    elif volume["create"] == "file" and not os.path.exists(source):
        touch(source)
    for file in volume["files"]:
        path = f"{source}/{file['path']}"
        os.makedirs(os.path.dirname(path), exist_ok=True)
        write_file(path, file["content"], file["mode"])
