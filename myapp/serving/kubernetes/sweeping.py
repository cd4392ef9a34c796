"""Deletes what no revision stands for, as after a crash or with a restored database."""

from sqlalchemy import select

from myapp.compute.kubernetes import labels
from myapp.compute.kubernetes.client import KubeError
from myapp.compute.kubernetes.resources import AUTOSCALERS, DEPLOYMENTS, SECRETS, KubeObject, Resource
from myapp.runs.kubernetes.observing.owners import is_in_our_namespaces
from myapp.serving.kubernetes import room
from myapp.serving.kubernetes.standing import read_standings
from myapp.serving.models import Revision
from myapp.workloads.kubernetes.launching import Launcher


def sweep(launcher: Launcher) -> None:
    api, cluster, database = launcher.api, launcher.cluster, launcher.installation.database
    found: list[tuple[Resource, KubeObject]] = []
    for resource in (AUTOSCALERS, DEPLOYMENTS, SECRETS):
        try:
            ours = api.list(resource, labelSelector=f"{labels.CLUSTER}={cluster.uid},{labels.REVISION}")
            found += [(resource, item) for item in ours if is_in_our_namespaces(cluster, item)]
        except KubeError as error:
            if error.status != 403:  # those rights are optional
                raise
    with database.read() as session:  # after the lists, since a row comes before its objects
        tended = {each.uid for each in read_standings(session, cluster.id).values()}
        holders = room.held_by_revision(session, cluster.id).keys()
        orphans = holders - set(session.scalars(select(Revision.uid).where(Revision.uid.in_(holders))))
    for resource, item in found:
        if labels.label(item, labels.REVISION) not in tended:
            about = item["metadata"]
            api.delete(resource, about["namespace"], about["name"], about["uid"])
    for uid in orphans:
        with database.write() as session:
            room.give_back(session, uid)
