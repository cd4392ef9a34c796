"""Deletes what starts that have ended left in a cluster."""

from collections.abc import Iterator

from sqlalchemy import select

from myapp.compute.kubernetes import labels
from myapp.compute.kubernetes.client import KubeApi, KubeError
from myapp.compute.kubernetes.resources import CONFIG_MAPS, PODS, SECRETS, SERVICES, KubeObject, Resource
from myapp.compute.kubernetes.tenancy.place import Place
from myapp.runs.kubernetes.observing.owners import is_in_our_namespaces
from myapp.workloads.kubernetes.launching import Launcher
from myapp.workloads.kubernetes.names import Start, start_of
from myapp.workloads.models import AT_REST, Workload

_KINDS = (PODS, SECRETS, SERVICES, CONFIG_MAPS)


def remove_objects(where: Place, start: Start) -> None:
    marks = {labels.CLUSTER: where.cluster_uid, **start.labels}
    for resource, item in _find(where.api, where.namespace, ",".join(map("=".join, marks.items()))):
        where.delete(resource, item)


def sweep(launcher: Launcher) -> None:
    """Those of starts that no row stands for, as after a crash or with a restored database."""
    api, cluster = launcher.api, launcher.cluster
    found = list(_find(api, None, f"{labels.CLUSTER}={cluster.uid},{labels.WORKLOAD}"))
    if not found:
        return
    with launcher.installation.database.read() as session:  # after the lists, since a row comes before its objects
        going = select(Workload.uid, Workload.start).where(Workload.phase.not_in(AT_REST))
        wanted = {Start(uid, number) for uid, number in session.execute(going.filter_by(cluster_id=cluster.id))}
    for resource, item in found:
        if start_of(item) not in wanted and is_in_our_namespaces(cluster, item):
            about = item["metadata"]
            api.delete(resource, about["namespace"], about["name"], about["uid"])


def _find(api: KubeApi, namespace: str | None, selector: str) -> Iterator[tuple[Resource, KubeObject]]:
    for resource in _KINDS:
        try:
            yield from [(resource, item) for item in api.list(resource, namespace, labelSelector=selector)]
        except KubeError as error:
            if not (error.status == 403 and resource is SERVICES):  # that right is optional
                raise
