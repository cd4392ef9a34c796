"""Makes a replica's workload, and says what that runs."""

import sys
from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from cubeyard.dsl.names import ACCELERATOR_MEMORY
from cubeyard.workflow.models import Container, EnvVar, Probe, Volume, VolumeMount
from myapp.compute.capacity import GPU
from myapp.compute.workloads import Spec, literal
from myapp.database import notify_after_commit
from myapp.engine.diagnosis import SetupError
from myapp.home import Installation
from myapp.serving.local.folders import CACHE, FILES, folder_name
from myapp.serving.local.kinds import ReplicaKind
from myapp.serving.local.reaching import ONLY_START
from myapp.serving.models import Replica, Revision
from myapp.serving.reaching import TOKEN_VARIABLE, endpoint_of
from myapp.serving.served import learn_served
from myapp.serving.servers.common import amount_of
from myapp.serving.servers.planning import plan_for
from myapp.serving.servers.plans import ServerPlan, Setting
from myapp.serving.specs import ReplicaSpec
from myapp.wake import DRIVERS
from myapp.workloads.kinds import Occasion, Plan
from myapp.workloads.models import Workload
from myapp.workloads.targets import Target

_MODEL, _CACHE = "/cubeyard/model", "/cubeyard/cache"
_CLAIM = "cubeyard-model"
PROBE_SECONDS, PROBES_MISSED = 10, 6
_NEVER = 2**31 - 1


def launch(session: Session, revision: Revision, uid: str) -> None:
    session.add(
        Workload(
            uid=uid,
            name=uid,
            kind=ReplicaKind.name,
            project_id=revision.service.project_id,
            cluster_id=revision.cluster_id,
            resources=_resources(ReplicaSpec.model_validate(revision.spec)),
            options={"revision_id": revision.id},
            wanted_start=ONLY_START,
        )
    )
    notify_after_commit(session, DRIVERS)


def plan_start(occasion: Occasion) -> Plan:
    if (revision := occasion.session.get(Revision, occasion.workload.options["revision_id"])) is None:
        raise SetupError("Deleted", "its service was deleted", "")
    spec, version = ReplicaSpec.model_validate(revision.spec), revision.version
    name = revision.service.name or revision.uid
    plan = plan_for(Setting(name, spec, version, occasion.host, occasion.port, _MODEL, _CACHE))
    if occasion.way == "process":
        plan = _without_an_image(occasion, spec, plan)
    container = _container(occasion, spec, plan)
    started = Spec(
        template={"name": "replica", "container": container},
        port=plan.port,
        workspaces=spec.server == "plain",  # only such a one may have its program there
        shares_gpu=True,
        ready_seconds=spec.ready_seconds,
    )
    if version:
        container["volumeMounts"] = [
            VolumeMount(name="model", mountPath=_MODEL, subPath=FILES, readOnly=True),
            VolumeMount(name="model", mountPath=_CACHE, subPath=CACHE),
        ]
        started["volumes"] = [Volume(name="model", persistentVolumeClaim={"claimName": _CLAIM})]
        started["claims"] = {_CLAIM: folder_name(version.uid)}
    occasion.workload.options = {**occasion.workload.options, "metadata_path": plan.metadata_path}
    token = occasion.installation.cipher.decrypt(revision.encrypted_token).decode()
    return Plan(started, {TOKEN_VARIABLE: token} if spec.server == "cubeyard" else {})


def learn_model(installation: Installation, target: Target) -> None:
    """Before it counts as ready, so that a service that is ready has its signature."""
    if not (path := target.options["metadata_path"]):
        return
    with installation.database.read() as session:
        row = session.scalar(select(Replica).filter_by(life=target.uid))
        endpoint = row and replace(endpoint_of(row), address=f"{target.address}:{target.spec['port']}")
    if endpoint:
        learn_served(installation, target.options["revision_id"], endpoint, path)


def _resources(spec: ReplicaSpec) -> dict[str, str]:
    """Nothing here counts a GPU's memory, so to ask only for that takes a whole device."""
    asks_only_memory = amount_of(spec, ACCELERATOR_MEMORY) and not amount_of(spec, GPU)
    return spec.resources | ({GPU: "1"} if asks_only_memory else {})


def _without_an_image(occasion: Occasion, spec: ReplicaSpec, plan: ServerPlan) -> ServerPlan:
    if not plan.command:
        raise SetupError(
            "NoCommand",
            f"it has only the image `{plan.image}`, and this machine runs no images",
            "Deploy it with a command, or to a cluster. An admin can also set CUBEYARD_LOCAL_CONTAINERS.",
        )
    if spec.server == "cubeyard" and occasion.installation.settings.local_python:  # which may lack Cubeyard
        return replace(plan, command=[sys.executable, *plan.command[1:]])
    return plan


def _container(occasion: Occasion, spec: ReplicaSpec, plan: ServerPlan) -> Container:
    check = Probe(tcpSocket={"port": plan.port})
    if plan.ready_path:
        check = Probe(httpGet={"port": plan.port, "path": plan.ready_path})
    check["timeoutSeconds"] = PROBE_SECONDS
    container = occasion.container(plan.image)
    container["command"] = [literal(word) for word in plan.command]
    container["args"] = [literal(word) for word in plan.arguments]
    container["env"] = [EnvVar(name=name, value=literal(value)) for name, value in plan.environment.items()]
    # The first tells when it is ready, and holds the second back. `ready_seconds` ends one that never is.
    container["startupProbe"] = {**check, "periodSeconds": 1, "failureThreshold": _NEVER}
    container["livenessProbe"] = {**check, "periodSeconds": PROBE_SECONDS, "failureThreshold": PROBES_MISSED}
    return container
