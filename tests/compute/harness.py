"""A real backend on a loop of its own, driven from ordinary blocking tests."""

import asyncio
import io
import itertools
import tarfile
import threading
import time

import psutil

from myapp.compute.local import LocalBackend, LocalOptions, live_log_path
from myapp.compute.tasks import Task
from myapp.engine.events import Ended
from myapp.storage import FolderStorage
from myapp.storage.keys import artifact_key, log_key

_ids = itertools.count()


def until(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.003)
    return value


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def sh(script, **fields):
    """A container. `$$` is doubled, so that the shell gets the script as written."""
    return {"command": ["sh", "-ec", script.replace("$$", "$$$$")], **fields}


def make_task(template, **fields):
    name = fields.pop("id", f"t{next(_ids)}")
    defaults = {"run_id": "run", "project_id": 1, "pod_name": f"pod-{name}", "volumes": [], "artifact_folder": "wf"}
    return Task(id=name, template=template, **{"keep_result": True, **defaults, **fields})


def options_for(home, **fields):
    folders = {name: home / name for name in ("scratch", "volumes", "packages")}
    return LocalOptions(**{**folders, "hidden": [home], **fields})


def tgz(*members):
    """Each member is a name with its bytes, or a ready TarInfo."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for member in members:
            if isinstance(member, tarfile.TarInfo):
                archive.addfile(member)
            else:
                info = tarfile.TarInfo(member[0])
                info.size = len(member[1])
                archive.addfile(info, io.BytesIO(member[1]))
    return buffer.getvalue()


class Machine:
    def __init__(self, home, **options):
        self.home = home
        self.options = options_for(home, **options)
        self.storage = FolderStorage(home / "storage")
        self.reports = []
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.backend = self.call(LocalBackend, self.options, self.storage, self.reports.append)

    @property
    def isolation(self):
        return self.call(lambda: self.backend.isolation)

    def call(self, function, *arguments):
        async def on_loop():
            return function(*arguments)

        return asyncio.run_coroutine_threadsafe(on_loop(), self._loop).result()

    def start(self, template, **fields):
        task = make_task(template, **fields)
        self.call(self.backend.start, task)
        return task

    def stop(self, task):
        self.call(self.backend.stop, task.run_id, task.id)

    def reports_of(self, task, kind=object):
        return [report for report in self.reports if report.task_id == task.id and isinstance(report, kind)]

    def wait(self, task, kind=Ended):
        return until(lambda: self.reports_of(task, kind))[-1]

    def run(self, template, **fields):
        return self.wait(self.start(template, **fields))

    def result(self, template, **fields):
        ended = self.run(template, **fields)
        assert ended.phase == "Succeeded", (ended, ended.log_sizes.get("main") and self.log(ended))
        return ended.outputs["result"]

    def log(self, ended, container="main"):
        with self.storage.open(log_key(1, ended.run_id, ended.task_id, container)) as file:
            return file.read().decode()

    def first_line(self, task, container="main"):
        path = live_log_path(self.options.scratch, task.run_id, task.id, container)
        return until(lambda: path.exists() and "\n" in path.read_text() and path.read_text().splitlines())[0]

    def put(self, key, content):
        self.storage.put_stream(artifact_key(1, key), io.BytesIO(content))

    def close(self):
        if not self._loop.is_closed():
            self.call(self.backend.close)
            self.call(lambda: None)
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()
