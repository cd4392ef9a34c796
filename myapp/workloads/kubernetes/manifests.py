"""The pod, the Secret and the Service of one start. Nothing here does I/O."""

from collections.abc import Mapping
from typing import Any

from cubeyard.workflow.normalizing import normalized
from myapp.compute.kubernetes import labels
from myapp.compute.kubernetes.manifests.pods import Furnishings, furnish_spec, furnish_template
from myapp.compute.kubernetes.manifests.walking import Part
from myapp.compute.kubernetes.placing import Placement, place
from myapp.compute.kubernetes.resources import PODS, SECRETS, SERVICES, KubeObject
from myapp.compute.kubernetes.tenancy.objects import encoded
from myapp.compute.kubernetes.tenancy.place import Place
from myapp.compute.workloads import Launch, Spec
from myapp.workloads.kubernetes.names import MAIN, Start

_SCRIPT_PATH = "/argo/staging/script"
_SCRIPT_KEY, _SCRIPT_VOLUME = "script.source", "argo-staging"
_GRACE_SECONDS, _CONSOLE_GRACE_SECONDS = 20, 1  # a shell ignores the polite request
_STAY = {"cluster-autoscaler.kubernetes.io/safe-to-evict": "false", "karpenter.sh/do-not-disrupt": "true"}
_POD_FIELDS = (
    *("affinity", "hostAliases", "imagePullSecrets", "nodeSelector", "priorityClassName", "resourceClaims"),
    *("schedulerName", "securityContext", "serviceAccountName", "tolerations"),
)


def as_workflow_spec(spec: Spec) -> Part:
    """A copy, in the form in which a run's tasks are vetted, furnished and placed."""
    template = {field: value for field, value in spec["template"].items() if field not in ("inputs", "outputs")}
    body = {"kind": "Workflow", "spec": {"templates": [template], "volumes": spec.get("volumes", [])}}
    made: Part = normalized(body)["spec"]
    return made


def pod_for(launch: Launch, where: Place, spec: Part, furnishings: Furnishings, placement: Placement) -> KubeObject:
    """`spec` is from `as_workflow_spec`, and is used up."""
    start, is_console = Start(launch.uid, launch.start), launch.spec.get("console", False)
    furnish_spec(spec, furnishings)
    furnish_template(spec["templates"][0], spec, furnishings)
    spec = place(spec, placement)
    template = spec["templates"][0]
    main = _main(launch, template)
    inits, sidecars = ([_helper(each, main) for each in template.get(of, ())] for of in ("initContainers", "sidecars"))
    for container in (main, *inits, *sidecars):
        container["terminationMessagePolicy"] = "File"  # the log's end would lie in the pod's status, unmasked
    pod = {
        **{field: holder[field] for holder in (spec, template) for field in _POD_FIELDS if holder.get(field)},
        "containers": [main, *sidecars],
        "initContainers": inits,
        "volumes": _used_volumes(start, spec, [main, *inits, *sidecars]),
        "restartPolicy": "Never",
        "automountServiceAccountToken": False,
        "enableServiceLinks": False,
        # So that its program is not process 1, which has to reap orphans, and on which signals have no default effect.
        "shareProcessNamespace": not sidecars,
        "terminationGracePeriodSeconds": _CONSOLE_GRACE_SECONDS if is_console else _GRACE_SECONDS,
    }
    if "podResources" in template:
        pod["resources"] = template["podResources"]
    if "activeDeadlineSeconds" in template:
        pod["activeDeadlineSeconds"] = int(template["activeDeadlineSeconds"])
    own, owner = template.get("metadata", {}), str(launch.owner_id or "")
    marks = {**own.get("labels", {}), **start.labels, labels.CREATOR: owner, labels.RUNNER: owner}
    notes = {**_STAY, **own.get("annotations", {}), **spec["podMetadata"]["annotations"]}
    return PODS.new({**where.metadata(start.name, "workload", marks), "annotations": notes}, spec=pod)


def secret_for(launch: Launch, where: Place) -> KubeObject:
    values = dict(launch.secrets)
    if source := launch.spec["template"].get("script", {}).get("source"):
        values[_SCRIPT_KEY] = source
    data = encoded({name: value.encode() for name, value in values.items()})
    return SECRETS.new(_metadata(launch, where), type="Opaque", data=data)


def service_for(launch: Launch, where: Place) -> KubeObject:
    """Headless: one with an address would add seven variables to every task of the project."""
    spec = {
        "clusterIP": "None",
        "selector": Start(launch.uid, launch.start).labels,
        "ports": [{"name": "http", "port": launch.spec["port"]}],
        "publishNotReadyAddresses": True,  # a server that is too busy for its probe keeps its name
    }
    return SERVICES.new(_metadata(launch, where), spec=spec)


def _metadata(launch: Launch, where: Place) -> dict[str, Any]:
    start = Start(launch.uid, launch.start)
    return where.metadata(start.name, "workload", start.labels)


def _main(launch: Launch, template: Part) -> Part:
    main: Part = {**(template.get("container") or template["script"]), "name": MAIN}
    secret = Start(launch.uid, launch.start).name
    ours = ({"name": key, "valueFrom": {"secretKeyRef": {"name": secret, "key": key}}} for key in launch.secrets)
    main["env"] = [*ours, *(each for each in main["env"] if each["name"] not in launch.secrets)]
    if main.pop("source", None):
        main["args"] = [*main.get("args", ()), _SCRIPT_PATH]
        main["volumeMounts"].append({"name": _SCRIPT_VOLUME, "mountPath": _SCRIPT_PATH, "subPath": "script"})
    if launch.spec.get("console"):
        main |= {"stdin": True, "stdinOnce": False, "tty": True}
    return main


def _helper(container: Part, main: Mapping[str, Any]) -> Part:
    if container.pop("mirrorVolumeMounts", False):
        own = container.setdefault("volumeMounts", [])
        taken = {mount["mountPath"] for mount in own}
        own += [mount for mount in main["volumeMounts"] if mount["mountPath"] not in taken]
    return container


def _used_volumes(start: Start, spec: Part, containers: list[Part]) -> list[Part]:
    items = [{"key": _SCRIPT_KEY, "path": "script", "mode": 0o755}]
    script = {"name": _SCRIPT_VOLUME, "secret": {"secretName": start.name, "items": items}}
    known = {each["name"]: each for each in (*spec["volumes"], *spec["templates"][0].get("volumes", ()), script)}
    uses = (use for each in containers for field in ("volumeMounts", "volumeDevices") for use in each.get(field, ()))
    used = {use["name"] for use in uses}
    return [volume for name, volume in known.items() if name in used]
