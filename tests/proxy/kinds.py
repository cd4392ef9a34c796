"""Kinds of workload for the tests' upstream. As a program, this is `cubeyard` with them added."""

import json
import secrets

from sqlalchemy import select

from myapp.clusters.models import Cluster
from myapp.compute.workloads import TOKEN_VARIABLE
from myapp.workloads import kinds
from myapp.workloads.models import Workload


class Plain(kinds.Kind):
    name, noun = "plain", "test server"


class Rooted(Plain):
    """Its server knows no base path, wants a cookie too, and tells by itself whether it is in use."""

    name, judges_activity = "rooted", True

    def credentials(self, token):
        return {**super().credentials(token), "cookie": f"proof={token}"}

    def upstream_path(self, path, base_path):
        return "/" + path.removeprefix(base_path)


def add_running(installation, project_id, owner_id, port, token, **columns):
    """As a leader would have left it. None must be running, or it would end this one as lost."""
    uid = f"w{secrets.token_hex(7)}"
    with installation.database.write() as session:
        usual = {
            "kind": "plain",
            "name": uid,
            "cluster_id": session.scalar(select(Cluster.id).filter_by(name="local")),
            "resources": {},
            "options": {},
            "wanted_start": 1,
            "start": 1,
            "phase": "Running",
            "spec": {"template": {}, "port": port},
            "address": "127.0.0.1",
            "encrypted_secrets": installation.cipher.encrypt(json.dumps({TOKEN_VARIABLE: token}).encode()),
        }
        session.add(Workload(uid=uid, project_id=project_id, owner_id=owner_id, **usual | columns))
    return uid


if __name__ == "__main__":
    from myapp.cli.main import main

    kinds._kinds().update(plain=Plain(), rooted=Rooted())
    main()
