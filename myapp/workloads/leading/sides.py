"""The sides of the clusters, and what each has been told."""

from collections.abc import Collection

from sqlalchemy import select

from myapp.clusters.finding import KUBERNETES_CLUSTERS
from myapp.clusters.models import LOCAL, Cluster
from myapp.compute.tasks import Reporter
from myapp.compute.workloads import Side
from myapp.home import Installation
from myapp.workloads.leading.stepping import Order


class Sides:
    def __init__(self, installation: Installation, report: Reporter) -> None:
        self._installation, self._report = installation, report
        self._sides: dict[int, tuple[Side, int | None]] = {}
        """By cluster, with its revision."""
        self._orders: dict[int, Order] = {}

    def knows(self, number: int) -> bool:
        return number in self._orders

    def carry_out(self, number: int, order: Order | None) -> None:
        last = self._orders.get(number)
        if last and not (order and order.launch.start == last.launch.start):
            self._side(last.cluster_id).release(last.launch)
            del self._orders[number]
            last = None
        if order and not (last and last.verb == order.verb):
            side = self._side(order.cluster_id)
            (side.keep if order.verb == "keep" else side.stop)(order.launch)
            self._orders[number] = order

    def refresh(self) -> None:
        """Replaces a side whose cluster has changed. Every Kubernetes cluster has one, which removes leftovers."""
        with self._installation.database.read() as session:
            revisions = dict(session.execute(select(Cluster.id, Cluster.revision)).all())
            on_kubernetes = session.scalars(KUBERNETES_CLUSTERS.with_only_columns(Cluster.id)).all()
        self._close([number for number, (_, revision) in self._sides.items() if revisions.get(number) != revision])
        for cluster_id in on_kubernetes:
            self._side(cluster_id)

    def close(self) -> None:
        self._close(list(self._sides))

    def _close(self, clusters: Collection[int]) -> None:
        for cluster_id in clusters:
            self._orders = {number: each for number, each in self._orders.items() if each.cluster_id != cluster_id}
            self._sides.pop(cluster_id)[0].close()

    def _side(self, cluster_id: int) -> Side:
        if cluster_id not in self._sides:
            with self._installation.database.read() as session:
                cluster = session.get_one(Cluster, cluster_id)
            self._sides[cluster_id] = self._make(cluster), cluster.revision
        return self._sides[cluster_id][0]

    def _make(self, cluster: Cluster) -> Side:
        if cluster.kind == LOCAL:
            from myapp.workloads.local.side import LocalSide

            return LocalSide(self._installation, self._report)
        from myapp.workloads.kubernetes.side import KubernetesSide

        return KubernetesSide(self._installation, cluster, self._report)
