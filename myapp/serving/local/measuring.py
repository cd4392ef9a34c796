"""Fills in what this machine's replicas use, from what their supervisors have measured."""

import os
from statistics import fmean

from sqlalchemy import select

from myapp.compute.local.runner.meter import Reading, last_reading
from myapp.compute.local.scratch import task_folder
from myapp.home import Installation
from myapp.monitoring.nvml import Gpus
from myapp.runs.queueing.models import Reservation
from myapp.serving.local.reaching import ONLY_START
from myapp.serving.models import Replica
from myapp.serving.usage import Figures, store_usage


class Meter:
    def __init__(self, installation: Installation, cluster_id: int) -> None:
        self._installation, self._cluster_id, self._gpus = installation, cluster_id, Gpus()
        self._last: dict[int, Reading] = {}

    def measure(self) -> None:
        ready = select(Replica.id, Replica.life, Reservation.gpus).join(Reservation, Reservation.holder == Replica.life)
        with self._installation.database.read() as session:
            rows = session.execute(
                ready.where(Replica.phase == "Ready", Reservation.cluster_id == self._cluster_id)
            ).all()
        scratch = os.path.realpath(self._installation.home.workloads)
        found = {row.id: last_reading(task_folder(scratch, row.life, str(ONLY_START))) for row in rows}
        before, self._last = self._last, {number: reading for number, reading in found.items() if reading}
        fresh = [row for row in rows if row.id in self._last and self._last[row.id] != before.get(row.id)]
        devices = self._gpus.read({index for row in rows for index in row.gpus})
        usage: dict[int, Figures] = {}
        for row in fresh:
            loads = [load for index in row.gpus if index in devices and (load := devices[index].load) is not None]
            usage[row.id] = {
                "millicores": _millicores(before.get(row.id), self._last[row.id]),
                "memory_bytes": self._last[row.id]["memory"],
                "gpu_percent": 100 * fmean(loads) if loads else None,
            }
        store_usage(self._installation.database, usage)


def _millicores(before: Reading | None, now: Reading) -> int | None:
    if before is None or now["at"] <= before["at"]:
        return None
    return round(1000 * (now["cpu_seconds"] - before["cpu_seconds"]) / (now["at"] - before["at"]))
