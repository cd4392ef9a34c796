"""The Deployment and the Secret of one revision. Nothing here does I/O."""

from collections.abc import Mapping
from typing import Any

from cubeyard.serving.fetching import Order, WantedFile, packed
from myapp.compute.capacity import CPU
from myapp.compute.kubernetes import labels
from myapp.compute.kubernetes.manifests.pods import Furnishings, furnish_spec, furnish_template, mapped_image
from myapp.compute.kubernetes.manifests.walking import Part
from myapp.compute.kubernetes.placing import Placement, place
from myapp.compute.kubernetes.resources import DEPLOYMENTS, SECRETS, KubeObject
from myapp.compute.kubernetes.tenancy.objects import encoded
from myapp.compute.kubernetes.tenancy.place import Place
from myapp.compute.tasks import UNPUBLISHED_IMAGES
from myapp.compute.workloads import literal
from myapp.serving.kubernetes.names import FETCHER, FILES_PATH, MAIN, name_of
from myapp.serving.reaching import TOKEN_VARIABLE
from myapp.serving.registry.models import ModelVersion
from myapp.serving.servers.common import RUNTIME_IMAGE
from myapp.serving.servers.plans import ServerPlan, Setting
from myapp.serving.specs import ReplicaSpec

PAUSE_SECONDS = 5
"""For gateways to learn that Kubernetes is removing a pod, before its server is told to end."""
UNREADY_SECONDS = 120
"""A server that was ready, and then is not for so long, is started again."""
_PORT = 8080
_MODEL, _CACHE, _ORDER = "/mnt/model", "/mnt/cache", "/mnt/order"
_FROM_THE_PLACING = ("affinity", "nodeSelector", "serviceAccountName", "tolerations")
_SPREAD_OVER = ("kubernetes.io/hostname", "topology.kubernetes.io/zone")


def setting_for(service: str, spec: ReplicaSpec, version: ModelVersion | None) -> Setting:
    return Setting(service, spec, version, "0.0.0.0", _PORT, _MODEL, _CACHE)


def resources_of(spec: ReplicaSpec) -> dict[str, dict[str, str]]:
    """It may use idle CPU beyond its request."""
    return {"requests": dict(spec.resources), "limits": {k: v for k, v in spec.resources.items() if k != CPU}}


def order_for(uid: str, plan: ServerPlan, version: ModelVersion, url: str, token: str) -> Order:
    stored = {file["path"]: file for file in version.files}
    files = [
        WantedFile(path=path, size=stored[source]["size"], sha256=stored[source]["sha256"])
        for path, source in plan.layout.items()
    ]
    return Order(url=f"{url.rstrip('/')}{FILES_PATH}/{uid}/", token=token, files=files, generated=dict(plan.generated))


def secret_for(uid: str, where: Place, token: str, order: Order | None) -> KubeObject:
    values = {"token": token.encode(), **({"order": packed(order)} if order else {})}
    return SECRETS.new(metadata_for(uid, where), type="Opaque", data=encoded(values))


def metadata_for(uid: str, where: Place) -> dict[str, Any]:
    return where.metadata(name_of(uid), "service", {labels.REVISION: uid})


def deployment_for(
    uid: str, where: Place, spec: ReplicaSpec, plan: ServerPlan, furnishings: Furnishings, placement: Placement
) -> KubeObject:
    """With no replicas. Its template is never changed, as Kubernetes would then replace pods without draining them."""
    workflow: Part = {"templates": [{"container": _server(uid, spec, plan)}]}
    furnish_spec(workflow, furnishings)
    furnish_template(workflow["templates"][0], workflow, furnishings)
    workflow = place(workflow, placement)
    template, selector = workflow["templates"][0], {"matchLabels": {labels.REVISION: uid}}
    pod = {
        **{field: holder[field] for holder in (workflow, template) for field in _FROM_THE_PLACING if holder.get(field)},
        "containers": [template["container"]],
        "volumes": [
            *workflow["volumes"],
            {"name": "cache", "emptyDir": {}},
            {"name": "shared-memory", "emptyDir": {"medium": "Memory"}},
        ],
        "automountServiceAccountToken": False,
        "enableServiceLinks": False,
        "shareProcessNamespace": True,  # process 1 would have to reap orphans, and SIGTERM would not end it
        "terminationGracePeriodSeconds": PAUSE_SECONDS + spec.drain_seconds,
        "topologySpreadConstraints": [
            {"maxSkew": 1, "topologyKey": key, "whenUnsatisfiable": "ScheduleAnyway", "labelSelector": selector}
            for key in _SPREAD_OVER
        ],
    }
    if spec.model:
        pod["initContainers"] = [_fetcher(template["container"], furnishings.images)]
        pod["volumes"] += [{"name": "model", "emptyDir": {}}, {"name": "order", "secret": {"secretName": name_of(uid)}}]
    metadata = metadata_for(uid, where)
    about = {"labels": metadata["labels"], "annotations": workflow["podMetadata"]["annotations"]}
    # Should an admin restart it, it stays within its quota.
    strategy = {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}}
    body = {"replicas": 0, "selector": selector, "strategy": strategy, "template": {"metadata": about, "spec": pod}}
    return DEPLOYMENTS.new(metadata, spec=body)


def _server(uid: str, spec: ReplicaSpec, plan: ServerPlan) -> Part:
    variables: list[Part] = [{"name": name, "value": literal(value)} for name, value in plan.environment.items()]
    if spec.server == "cubeyard":
        token = {"secretKeyRef": {"name": name_of(uid), "key": "token"}}
        variables.append({"name": TOKEN_VARIABLE, "valueFrom": token})
    mounts = {"cache": _CACHE, "shared-memory": "/dev/shm", **({"model": _MODEL} if spec.model else {})}
    port = {"port": plan.port}
    check = {"httpGet": {**port, "path": plan.ready_path}} if plan.ready_path else {"tcpSocket": port}
    return {
        "name": MAIN,
        "image": plan.image,
        "command": [literal(word) for word in plan.command],
        "args": [literal(word) for word in plan.arguments],
        "env": variables,
        "ports": [{"name": "http", "containerPort": plan.port}],
        "resources": resources_of(spec),
        "volumeMounts": [{"name": name, "mountPath": path} for name, path in mounts.items()],
        "startupProbe": {**check, "periodSeconds": 1, "timeoutSeconds": 1, "failureThreshold": spec.ready_seconds},
        "readinessProbe": {**check, "periodSeconds": 2, "timeoutSeconds": 10, "failureThreshold": 3},
        "livenessProbe": {
            **check,
            "periodSeconds": 10,
            "timeoutSeconds": 10,
            "failureThreshold": UNREADY_SECONDS // 10,
        },
        "lifecycle": {"preStop": {"sleep": {"seconds": PAUSE_SECONDS}}},
    }


def _fetcher(server: Part, images: Mapping[str, str]) -> Part:
    """It has none of the project's secrets. Asking for what the server does costs nothing, and suits a LimitRange."""
    image = mapped_image(RUNTIME_IMAGE, images)
    sides = server["resources"].items()
    return {
        "name": FETCHER,
        "image": image,
        "imagePullPolicy": "Never" if image.startswith(UNPUBLISHED_IMAGES) else "IfNotPresent",
        "command": ["python", "-m", "cubeyard.serving.fetching", f"{_ORDER}/order", _MODEL],
        "resources": {side: {k: v for k, v in amounts.items() if "/" not in k} for side, amounts in sides},
        "volumeMounts": [{"name": "model", "mountPath": _MODEL}, {"name": "order", "mountPath": _ORDER}],
    }
