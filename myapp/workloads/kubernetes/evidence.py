"""Asks the cluster what lies around a pod. Few pods are starting at any time, so Events are read and not watched."""

from datetime import timedelta

from myapp.compute.kubernetes import pods
from myapp.compute.kubernetes.causes.claims import claim_names
from myapp.compute.kubernetes.causes.evidence import Claim, Evidence, Note
from myapp.compute.kubernetes.resources import CLAIMS, EVENTS, KubeObject
from myapp.compute.kubernetes.tenancy.place import Place
from myapp.runs.kubernetes.observing.stored_events import note_of
from myapp.runs.kubernetes.observing.surroundings import read_hosts
from myapp.workloads.kubernetes.launching import Launcher


def gather(launcher: Launcher, project_id: int, group: str | None, pod: KubeObject, age: timedelta) -> Evidence:
    where, host = launcher.place_of(project_id), pod["spec"].get("nodeName")
    named = () if host else ((name, where.get(CLAIMS, name)) for name in claim_names(pod))
    claims = {name: Claim(claim, _notes(where, claim)) for name, claim in named if claim}
    notes = _notes(where, pod)
    if pods.has_ended(pod) or pods.became_true(pod, "Ready"):
        return Evidence(pod, age, notes)
    with launcher.installation.database.read() as session:
        hosts = read_hosts(session, launcher.cluster.id, host)
        return Evidence(pod, age, notes, claims, hosts, group)


def _notes(where: Place, item: KubeObject) -> list[Note]:
    events = where.api.list(EVENTS, where.namespace, fieldSelector=f"involvedObject.uid={item['metadata']['uid']}")
    return sorted(map(note_of, events), key=lambda note: note.at)
