"""Spark's standalone cluster: the driver keeps the master beside the command, and each executor has a worker."""

from __future__ import annotations

import contextlib
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

from .amounts import amounts_of
from .daemons import end_without, is_listening, numeric, prepend, stop_on_sigterm
from .place import Place, wait_for
from .programs import new_folder
from .starting import become

_MEBIBYTE = 2**20
_DAEMON_MEBIBYTES = 256
_HEAP_SHARE = 0.6  # of what the daemon leaves. The rest is for the JVM itself and for Python.
_LEAST_HEAP_MEBIBYTES = 450  # Spark refuses less
_QUIET_LOG = """
rootLogger.level = warn
rootLogger.appenderRef.console.ref = console
appender.console.type = Console
appender.console.name = console
appender.console.target = SYSTEM_ERR
appender.console.layout.type = PatternLayout
appender.console.layout.pattern = %p %c{1}: %m%n%ex
logger.native.name = org.apache.hadoop.util.NativeCodeLoader
logger.native.level = error
"""


def launch(place: Place, command: list[str]) -> None:
    home, folder = _find_spark(), new_folder()
    own, master = numeric(place.own), numeric(place.everyone[0])
    url = f"spark://{master}"
    _write_settings(home, folder, _settings(place, folder, url))
    _set_variables(home, folder, own.host)
    where = ["--host", own.host, "--port", str(own.port), "--webui-port", "0"]
    daemon = ["bash", str(home / "bin" / "spark-class")]
    if place.role == "executor":
        room = ["--cores", str(amounts_of("executor").cores), "--memory", f"{_heap('executor')}m"]
        wait_for(master)
        threading.Thread(target=_copy_logs, args=(folder / "work",), daemon=True).start()
        worker = [
            *daemon,
            "org.apache.spark.deploy.worker.Worker",
            *where,
            *room,
            "--work-dir",
            str(folder / "work"),
            url,
        ]
        stop_on_sigterm()
        subprocess.call(worker, stdin=subprocess.DEVNULL)
        end_without("Spark's worker", master)
    kept = subprocess.Popen(
        [*daemon, "org.apache.spark.deploy.master.Master", *where], stdin=subprocess.DEVNULL, stdout=2
    )
    while not is_listening(master):
        if kept.poll() is not None:
            sys.exit("Spark's master did not start, and says why above.")
        time.sleep(0.2)
    for executor in place.members["executor"]:
        wait_for(executor)
    become(command)


def _find_spark() -> Path:
    if named := os.environ.get("SPARK_HOME"):
        home = Path(named)
    elif (spec := importlib.util.find_spec("pyspark")) and spec.origin:
        home = Path(spec.origin).parent
    elif program := shutil.which("spark-submit"):
        home = Path(program).resolve().parents[1]
    else:
        sys.exit("There is no Spark. Add pyspark to the task's packages, or use an image that has it.")
    if not (home / "bin" / "spark-class").exists():
        sys.exit(f"{home} holds no Spark. Set SPARK_HOME to the folder that has bin/spark-class.")
    java = f"{os.environ['JAVA_HOME']}/bin/java" if os.environ.get("JAVA_HOME") else "java"
    for program, name in ((java, "Java"), ("bash", "bash")):
        if not shutil.which(program):
            sys.exit(f"Spark needs {name}, and {program} was not found. Install it, or use an image that has it.")
    return home


def _heap(role: str) -> int:
    """In mebibytes."""
    if (memory := amounts_of(role).memory) is None:
        return 1024  # Spark's default
    if (heap := int((memory // _MEBIBYTE - _DAEMON_MEBIBYTES) * _HEAP_SHARE)) < _LEAST_HEAP_MEBIBYTES:
        sys.exit(f"Spark's {role} has {memory // _MEBIBYTE} MiB of memory. Give it at least 1Gi.")
    return heap


def _settings(place: Place, folder: Path, url: str) -> dict[str, object]:
    executor = amounts_of("executor")
    settings: dict[str, object] = {
        "spark.master": url,
        "spark.authenticate": "true",
        "spark.authenticate.secret": place.token,
        "spark.master.rest.enabled": "false",  # it would run anybody's programs
        "spark.ui.enabled": "false",
        "spark.ui.killEnabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.port.maxRetries": 0,  # the next port may be another member's
        "spark.shuffle.readHostLocalDisk": "false",  # executors with one address still do not see each other's files
        "spark.cores.max": executor.cores * len(place.members["executor"]),
        "spark.scheduler.minRegisteredResourcesRatio": 1,
        "spark.driver.memory": f"{_heap('driver')}m",
        "spark.executor.memory": f"{_heap('executor')}m",
        "spark.jars.ivy": folder / "ivy",
    }
    if executor.gpus:
        devices = [
            {
                "id": {"componentName": "spark.worker", "resourceName": "gpu"},
                "addresses": list(map(str, range(executor.gpus))),
            }
        ]
        (folder / "gpus.json").write_text(json.dumps(devices))
        settings.update(
            {"spark.worker.resource.gpu.amount": executor.gpus, "spark.worker.resourcesFile": folder / "gpus.json"}
        )
    return settings


def _write_settings(home: Path, folder: Path, settings: dict[str, object]) -> None:
    """The image's own are kept, and win, except that the master is the gang's."""
    given, own = Path(os.environ.get("SPARK_CONF_DIR") or home / "conf"), folder / "conf"
    own.mkdir()
    for entry in given.iterdir() if given.is_dir() else ():
        if entry.name != "spark-defaults.conf":
            (own / entry.name).symlink_to(entry.absolute())
    if not os.path.lexists(own / "log4j2.properties"):
        (own / "log4j2.properties").write_text(_QUIET_LOG)
    lines = [f"{name} {value}".encode() for name, value in settings.items()]
    with contextlib.suppress(FileNotFoundError):
        lines += [(given / "spark-defaults.conf").read_bytes(), lines[0]]
    (own / "spark-defaults.conf").write_bytes(b"\n".join(lines) + b"\n")


def _set_variables(home: Path, folder: Path, host: str) -> None:
    os.environ.update(SPARK_HOME=str(home), SPARK_CONF_DIR=str(folder / "conf"))
    os.environ.update(SPARK_LOCAL_IP=host, SPARK_LOCAL_HOSTNAME=host)
    for name, value in {
        "SPARK_LOCAL_DIRS": str(folder / "local"),
        "SPARK_DAEMON_MEMORY": f"{_DAEMON_MEBIBYTES}m",
        "SPARK_DAEMON_JAVA_OPTS": "-XX:+UseSerialGC -XX:TieredStopAtLevel=1",  # they do next to nothing
        "PYSPARK_PYTHON": "python3",  # by name, since each member has the packages in a folder of its own
    }.items():
        os.environ.setdefault(name, value)
    prepend("PATH", str(home / "bin"))
    if not importlib.util.find_spec("pyspark"):
        prepend("PYTHONPATH", *map(str, sorted((home / "python" / "lib").glob("*.zip"))))


def _copy_logs(work: Path) -> None:
    """A worker keeps what its executors print in files, which would go with the member."""
    copied: dict[Path, int] = {}
    with open(2, "wb", closefd=False) as log:
        while True:
            for path in sorted(work.glob("*/*/std[oe][ur][tr]")):
                with contextlib.suppress(OSError), open(path, "rb") as file:
                    file.seek(copied.get(path, 0))
                    for line in file:
                        if line.endswith(b"\n"):
                            copied[path] = copied.get(path, 0) + len(line)
                            log.write(line)
            log.flush()
            time.sleep(0.2)
