"""The contract between the leader and the side, local or on Kubernetes, that keeps a cluster's replicas."""

from typing import Protocol


class Fleet(Protocol):
    """Gives each revision on its cluster `wanted_replicas`, and writes what becomes of them as `Replica` rows.

    It holds quota for each, replaces one that ended (later and later, if by its own fault), fails one that is not ready
    in `ready_seconds`, lets one drain before it stops it, and tells the timeline of each replica's waits and failures.
    A replica that cannot even be made is a row too, Pending or Failed. It notifies `EVERYONE` of each change of phase.

    It may delegate a stable revision's count while no other replaces it and its minimum is above 0. It takes the count
    back as soon as that ceases to hold, and only then clears `is_delegated`.
    """

    def look(self) -> None:
        """What is wanted may have changed. The leader calls it at each turn, so it never waits for a cluster."""

    def close(self) -> None:
        """Let go of all, and leave them running."""
