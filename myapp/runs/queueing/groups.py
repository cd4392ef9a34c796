"""The resource groups as one pass of the queue sees them, and what each can do for a demand."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from sqlalchemy import select
from sqlalchemy.orm import Session

from cubeyard.dsl.names import ACCELERATOR_MEMORY
from myapp.clusters.models import ClusterHealth, ClusterNode, GroupGrant, ResourceGroup
from myapp.clusters.options import options_of
from myapp.compute.kubernetes.accelerators import Accelerators, is_device, matching_models
from myapp.compute.kubernetes.membership import belongs
from myapp.compute.kubernetes.placing import admits_node
from myapp.runs.queueing.amounts import Load, from_amounts, in_words, load_of, rounded_up
from myapp.runs.queueing.demand import Ask, Demand, TooLarge, asks_for
from myapp.runs.queueing.gang_wording import shortfall
from myapp.runs.queueing.packing import Kind, surely_short
from myapp.runs.queueing.scheduling import Share


@dataclass
class Group:
    row: ResourceGroup
    accelerators: Accelerators
    health: ClusterHealth | None
    cluster_nodes: Sequence[ClusterNode]
    shares: dict[int, Share] = field(default_factory=dict)

    @cached_property
    def quota(self) -> Load:
        return load_of(self.row.quota)

    @cached_property
    def nodes(self) -> list[ClusterNode]:
        return [
            node
            for node in self.cluster_nodes
            if node.ready
            and not node.cordoned
            and admits_node(self.row.node_selector, self.row.tolerations, node.labels, node.taints)
        ]

    @cached_property
    def capacity(self) -> Load | None:
        """What others' pods leave of its nodes."""
        total: Counter[str] = Counter()
        for node in self.nodes:
            total.update({name: max(n - node.used_by_others.get(name, 0), 0) for name, n in node.allocatable.items()})
        return from_amounts(total) if self.cluster_nodes else None

    @property
    def is_ill(self) -> bool:
        """The problem itself may name the cluster's address, and is for admins."""
        return bool(self.health and self.health.problem)

    def limits_for(self, project_id: int) -> Load:
        own = self.shares[project_id].quota
        return {**self.quota, **{name: min(limit, self.quota.get(name, limit)) for name, limit in own.items()}}

    def asks(self, demand: Demand, project_id: int) -> tuple[Ask, ...] | TooLarge:
        whole = frozenset(name for name in demand.profile if is_device(name) and not self._shares_out(name, demand))
        return _remembered_asks(demand, tuple(self.limits_for(project_id).items()), whole)

    def misfit(self, demand: Demand) -> str | None:
        """Why its present nodes could not run some task, as a clause."""
        if not self.cluster_nodes:
            return None
        if not self.nodes:
            return "it has no usable node"
        unlisted = unlisted_resources(self.accelerators)
        for name, (task, amount) in demand.largest.items():
            amount = rounded_up(amount) if is_device(name) else amount
            if name not in unlisted and amount > self._largest_node.get(name, 0):
                return f"none of its nodes has the {in_words({name: amount})} that {task} asks for"
        for name, model in demand.models:
            label = self.accelerators[name].model_label if name in self.accelerators else None
            if label and not matching_models(model, (node.labels.get(label, "") for node in self.nodes)):
                return f"none of its nodes has the model {model}"
        return self._short_for_gangs(demand, self.nodes, "its nodes")

    def never_holds(self, demand: Demand) -> str | None:
        """Why no waiting would give one of the gangs its nodes, as a clause."""
        if not demand.gangs or not self.health or self.is_ill or (options := options_of(self.row.cluster)).autoscaled:
            return None
        may_leave = any("any-node" in each for each in (options.allowances, *options.project_allowances.values()))
        nodes = [node for node in self.cluster_nodes if may_leave or belongs(self.row, node.labels, node.taints)]
        return self._short_for_gangs(demand, nodes, f"the nodes of group `{self.row.name}`") if nodes else None

    def _short_for_gangs(self, demand: Demand, nodes: Sequence[ClusterNode], which: str) -> str | None:
        if not demand.gangs:
            return None
        room, unlisted = (
            {node.name: from_amounts(node.allocatable) for node in nodes},
            unlisted_resources(self.accelerators),
        )
        for gang, members in demand.gangs:
            kinds = [Kind(_on_a_node(load, unlisted), size, list(room)) for load, size in members]
            if surely_short(kinds, room):
                return f"the gang {gang} {shortfall(kinds, room, f'even if they were empty {which} would hold')}"
        return None

    @cached_property
    def _largest_node(self) -> Load:
        largest: Counter[str] = Counter()
        for node in self.nodes:
            largest |= Counter(node.allocatable)
        return from_amounts(largest)

    def _shares_out(self, device: str, demand: Demand) -> bool:
        accelerator = self.accelerators.get(device)
        return bool(accelerator and accelerator.shares(with_memory=device not in demand.bare_fractions))


def unlisted_resources(accelerators: Accelerators) -> set[str]:
    """What pods ask for although no node says that it has any."""
    return {ACCELERATOR_MEMORY}.union(*(each.sharing_resources() for each in accelerators.values()))


def _on_a_node(load: Load, unlisted: Collection[str]) -> Load:
    return {name: rounded_up(n) if is_device(name) else n for name, n in load.items() if name not in unlisted}


def load_groups(session: Session, ids: Collection[int]) -> Mapping[int, Group]:
    rows = session.scalars(select(ResourceGroup).where(ResourceGroup.id.in_(ids))).all()
    clusters = {row.cluster_id: options_of(row.cluster).known_accelerators() for row in rows}
    health = {each.cluster_id: each for each in session.scalars(select(ClusterHealth))}
    nodes = defaultdict(list)
    for node in session.scalars(select(ClusterNode).where(ClusterNode.cluster_id.in_(clusters))):
        nodes[node.cluster_id].append(node)
    groups = {
        row.id: Group(row, clusters[row.cluster_id], health.get(row.cluster_id), nodes[row.cluster_id]) for row in rows
    }
    for grant in session.scalars(select(GroupGrant).where(GroupGrant.group_id.in_(groups))):
        groups[grant.group_id].shares[grant.project_id] = Share(max(grant.weight, 1), load_of(grant.quota))
    return groups


@lru_cache(maxsize=8192)
def _remembered_asks(
    demand: Demand, limits: tuple[tuple[str, int], ...], whole: frozenset[str]
) -> tuple[Ask, ...] | TooLarge:
    return asks_for(demand, dict(limits), whole)
