"""Learns how a revision's server describes its model, without holding its steps up."""

import threading

from myapp.home import Installation
from myapp.serving.kubernetes.manifests import setting_for
from myapp.serving.models import Replica
from myapp.serving.reaching import endpoint_of
from myapp.serving.served import learn_served
from myapp.serving.servers.planning import plan_for
from myapp.serving.specs import ReplicaSpec


def describe(installation: Installation, replica_id: int) -> None:
    with installation.database.read() as session:
        row = session.get(Replica, replica_id)
        if not (row and (revision := row.revision).version and revision.service.name):
            return
        setting = setting_for(revision.service.name, ReplicaSpec.model_validate(revision.spec), revision.version)
        if path := plan_for(setting).metadata_path:
            asking = installation, revision.id, endpoint_of(row), path
            threading.Thread(target=learn_served, args=asking, name=f"describe-{row.name}", daemon=True).start()
