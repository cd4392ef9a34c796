"""`TF_CONFIG`, from which every distribution strategy of TensorFlow learns its cluster."""

from __future__ import annotations

import json
import os

from .place import Place, wait_for
from .starting import become


def launch(place: Place, command: list[str]) -> None:
    # An evaluator only reads checkpoints. In the cluster, the others would wait for it to join them.
    cluster = {role: addresses for role, addresses in place.members.items() if role != "evaluator"}
    for addresses in cluster.values():
        for address in addresses:
            wait_for(address, listening=False)
    described = {role: [str(address) for address in addresses] for role, addresses in cluster.items()}
    task = {"type": place.role, "index": place.index_in_role}
    os.environ["TF_CONFIG"] = json.dumps({"cluster": described, "task": task})
    if "ps" in cluster:
        os.environ.setdefault("GRPC_FAIL_FAST", "use_caller")  # so that a server may start after its caller
    become(command)
