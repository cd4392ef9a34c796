"""The room on a cluster's nodes, from what the watcher has stored."""

from collections import Counter, defaultdict
from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.clusters.models import Cluster, ClusterNode
from myapp.clusters.options import options_of
from myapp.compute.kubernetes.causes.evidence import Host
from myapp.compute.kubernetes.causes.hosts import could_ever_take
from myapp.runs.kubernetes.observing.models import RunPod
from myapp.runs.queueing.amounts import ONE, PODS, from_amounts
from myapp.runs.queueing.gangs.shapes import Shape
from myapp.runs.queueing.gangs.turns import Nodes
from myapp.runs.queueing.groups import unlisted_resources
from myapp.runs.queueing.models import Reservation
from myapp.runs.queueing.packing import Kind, Room, less

_Taken = defaultdict[str, Counter[str]]


class Rooms:
    def __init__(self, session: Session, cluster: Cluster, held_up: Collection[int]) -> None:
        """`held_up` are the runs with a gang that waits. Their tasks, such as daemons, may not end before it does."""
        options = options_of(cluster)
        rows = session.scalars(select(ClusterNode).filter_by(cluster_id=cluster.id).order_by(ClusterNode.name)).all()
        self._hosts = [Host(row.name, row.labels, row.taints, row.allocatable) for row in rows]
        self._allowed: dict[str, list[str]] = {}
        self._unlisted = unlisted_resources(options.known_accelerators())
        self._of_gangs: defaultdict[str, _Taken] = defaultdict(lambda: defaultdict(Counter))
        lasting: _Taken = defaultdict(Counter, {row.name: Counter(from_amounts(row.used_by_others)) for row in rows})
        passing: _Taken = defaultdict(Counter)
        for host, terms in session.execute(
            select(Reservation.host, Reservation.terms).filter_by(cluster_id=cluster.id)
        ):
            if host and terms:
                lasting[host].update(terms["load"])
        pods = select(RunPod.host, RunPod.run_id, RunPod.gang_of, RunPod.requests)
        for host, run_id, gang, requests in session.execute(
            pods.filter_by(cluster_id=cluster.id, deleted_at=None, finished_at=None)
        ):
            if host:
                load = {**from_amounts(requests), PODS: ONE}
                (lasting if run_id in held_up and not gang else passing)[host].update(load)
                if gang:
                    self._of_gangs[gang][host].update(load)
        whole = {row.name: from_amounts(row.allocatable) for row in rows}
        in_time = less({row.name: whole[row.name] if _is_usable(row) else {} for row in rows}, lasting)
        self.nodes = Nodes(whole, in_time, less(in_time, passing), can_grow=options.autoscaled)

    def kind_of(self, shape: Shape, size: int) -> Kind:
        load = {name: amount for name, amount in shape["load"].items() if name not in self._unlisted}
        if (key := repr(shape["spec"])) not in self._allowed:
            self._allowed[key] = [host.name for host in self._hosts if could_ever_take(host, {"spec": shape["spec"]})]
        return Kind(load, size, self._allowed[key])

    def held_by(self, stand_in_uid: str) -> Room:
        return self._of_gangs.get(stand_in_uid, {})


def _is_usable(node: ClusterNode) -> bool:
    is_ailing = any(
        taint["key"].startswith("node.kubernetes.io/") and taint["effect"] != "PreferNoSchedule"
        for taint in node.taints
    )
    return node.ready and not node.cordoned and not is_ailing
