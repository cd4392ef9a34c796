"""A Job's pod, as the one template of a Workflow."""

import json
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from cubeyard.dsl.texts import without_empty
from cubeyard.tuning.places import Places
from cubeyard.workflow.validation.report import Place, quote

_TEMPLATE = "trial"
_OF_THE_TEMPLATE = (
    *("affinity", "hostAliases", "initContainers", "nodeSelector", "priorityClassName", "resourceClaims"),
    *("schedulerName", "securityContext", "serviceAccountName", "tolerations", "volumes", "activeDeadlineSeconds"),
)
_OF_THE_WORKFLOW = ("imagePullSecrets", "hostNetwork", "dnsPolicy", "dnsConfig")
_IN_THE_STUDY = ("trial", "workflow", "spec", "templates", 0)


class Wanted(NamedTuple):
    container: str
    """The name of the one that trains."""
    metrics_file: str
    places: Places
    """Is told where the template's parts stood."""


class Pod(NamedTuple):
    at: Place
    """Of its spec."""
    metadata: dict[str, Any]
    spec: dict[str, Any]
    primary: int

    @property
    def container(self) -> dict[str, Any]:
        container: dict[str, Any] = self.spec["containers"][self.primary]
        return container


def job_spec(at: Place, job: Mapping[str, Any], wanted: Wanted, kind: str) -> dict[str, Any] | None:
    for field in (each for each in ("parallelism", "completions") if job.get(each, 1) != 1):
        (at / field).error(
            f"A {kind} with {field} other than 1 is not supported.", "Use a PyTorchJob for several pods."
        )
    known = ("template", "parallelism", "completions", "backoffLimit", "activeDeadlineSeconds")
    warn_of_others(at, job, (*known, "ttlSecondsAfterFinished"), kind)
    pod = pod_of(at / "template", job.get("template"), wanted.container, must_have_it=True)
    return workflow_spec(pod, job, wanted) if pod else None


def pod_of(at: Place, template: object, name: str, *, must_have_it: bool = False) -> Pod | None:
    spec = mapping(mapping(template).get("spec"))
    containers = spec.get("containers")
    if not isinstance(containers, list) or not containers or not all(isinstance(each, dict) for each in containers):
        at.error("The pod's template has no containers.", "List them under spec.containers.")
        return None
    names = [str(each.get("name")) for each in containers]
    if name and name not in names and must_have_it:
        fix = at.suggest(name, names, f"It has {', '.join(names)}.")
        (at / "spec" / "containers").error(f"The pod has no container {quote(name)}, the primaryContainerName.", fix)
    metadata = mapping(mapping(template).get("metadata"))
    return Pod(at / "spec", metadata, spec, names.index(name) if name in names else 0)


def workflow_spec(pod: Pod, policy: Mapping[str, Any], wanted: Wanted) -> dict[str, Any]:
    """`policy` may hold a Job's backoffLimit and activeDeadlineSeconds."""
    warn_of_others(pod.at, pod.spec, ("containers", "restartPolicy", *_OF_THE_TEMPLATE, *_OF_THE_WORKFLOW), "pod")
    wanted.places[_IN_THE_STUDY] = pod.at.path
    wanted.places[(*_IN_THE_STUDY, "container")] = (pod.at / "containers" / pod.primary).path
    container = {field: value for field, value in pod.container.items() if field != "name"}
    container.setdefault("terminationMessagePolicy", "FallbackToLogsOnError")  # a failure's cause then quotes the log
    template = {
        "name": _TEMPLATE,
        "metadata": without_empty({field: pod.metadata.get(field) for field in ("labels", "annotations")}),
        **{field: pod.spec.get(field) for field in _OF_THE_TEMPLATE},
        "container": container,
        "sidecars": [each for each in pod.spec["containers"] if each is not pod.container],
        "retryStrategy": policy.get("backoffLimit") and {"limit": policy["backoffLimit"], "retryPolicy": "Always"},
    }
    if "{{" in json.dumps(container.get("resources")):  # Argo takes a tag in a quantity only through a patch
        patch = {"containers": [{"name": "main", "resources": container.pop("resources")}]}
        template["podSpecPatch"] = json.dumps(patch)
    if wanted.metrics_file:
        _make_folder(template, str(PurePosixPath(wanted.metrics_file).parent))
    spec = {"entrypoint": _TEMPLATE, "activeDeadlineSeconds": policy.get("activeDeadlineSeconds")}
    spec |= {field: pod.spec.get(field) for field in _OF_THE_WORKFLOW}
    return without_empty({**spec, "templates": [without_empty(template)]})


def warn_of_others(at: Place, fields: Mapping[str, Any], known: Collection[str], owner: str) -> None:
    for field in (each for each in fields if each not in known):
        (at / field).warning(
            f"The {owner}'s {quote(field)} has no effect here.", at.suggest(field, known, "Remove it.")
        )


def mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _make_folder(template: dict[str, Any], folder: str) -> None:
    """Katib mounts an empty one for the metrics' file, and programs count on that."""
    mounts, volumes = template["container"].get("volumeMounts") or [], template["volumes"] or []
    if folder == "/" or not isinstance(mounts, list) or not isinstance(volumes, list):
        return
    if all(str(mapping(each).get("mountPath")).rstrip("/") != folder for each in mounts):
        template["container"]["volumeMounts"] = [*mounts, {"name": "metrics-volume", "mountPath": folder}]
        template["volumes"] = [*volumes, {"name": "metrics-volume", "emptyDir": {}}]
