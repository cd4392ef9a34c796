"""Ends a run one of whose tasks, with amounts that were not known beforehand, turns out larger than the quota."""

from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.compute.kubernetes.accelerators import is_device
from myapp.compute.kubernetes.gangs.marks import is_stand_in
from myapp.compute.kubernetes.pods import is_added_by_argo, requests_of
from myapp.compute.kubernetes.resources import KubeObject
from myapp.engine.diagnosis import Diagnosis
from myapp.runs.kubernetes.observing.models import RunPod
from myapp.runs.models import Run
from myapp.runs.queueing.amounts import Load, from_amounts, in_words
from myapp.runs.queueing.models import RunPlacement
from myapp.runs.timeline import Entry, record


def overruns(session: Session) -> dict[int, Diagnosis]:
    pods = select(Run.id, RunPlacement.terms, RunPod.name, RunPod.manifest)
    pods = pods.join_from(Run, RunPlacement).join(RunPod, RunPod.run_id == Run.id)
    rows = session.execute(
        pods.where(Run.finished_at.is_(None), Run.shutdown.is_(None), RunPlacement.unsure, RunPod.finished_at.is_(None))
    ).all()
    found = {}
    for run_id, terms, pod, manifest in rows:
        load = {} if is_stand_in(manifest) else quota_load_of(manifest)  # the gate judges gangs
        for name, limit in terms["task_limits"].items() if terms else ():
            if (asked := load.get(name, 0)) > limit:
                cause = f"its pod {pod} asks for {in_words({name: asked})}, and the quota is {in_words({name: limit})}"
                found[run_id] = Diagnosis("NeverFits", cause, "Lower the request, or ask an admin to raise the quota.")
    return found


def quota_load_of(pod: KubeObject) -> Load:
    """Argo's own containers count only for devices, which nothing but a patch gives them."""
    own = {
        field: [each for each in pod["spec"].get(field, ()) if not is_added_by_argo(pod, each["name"])]
        for field in ("initContainers", "containers")
    }
    devices = {name: amount for name, amount in requests_of(pod).items() if is_device(name)}
    return from_amounts(requests_of({"spec": pod["spec"] | own}) | devices)


def terminate(session: Session, run_id: int, why: Diagnosis, now: datetime) -> None:
    run = session.get(Run, run_id, with_for_update={"of": Run})
    if run and not run.finished_at and not run.shutdown:
        run.shutdown, run.shutdown_at = "Terminate", now
        run.wanted_revision += 1
        entry = Entry(
            "terminating", now, f"The run is terminated: {why.cause}.", "error", None, why.reason, why.next_step
        )
        record(session, run.id, run.attempt, [entry])
