"""The labels and annotations that the platform, Argo or the node acts on."""

from cubeyard.workflow.gangs import GANG
from myapp.compute.kubernetes import labels
from myapp.compute.kubernetes.policy import limits
from myapp.compute.kubernetes.policy.fields import Field
from myapp.compute.kubernetes.policy.groups import SELECTOR_ANNOTATION, TOLERATIONS_ANNOTATION

_ARGO = "workflows.argoproj.io/"
_ARGOS_LABELS = (
    "action",
    "artifact-gc-pod",
    "completed",
    "component",
    "controller-instanceid",
    "on-exit",
    "phase",
    "report-outputs-completed",
    "workflow",
    "workflow-archiving-status",
)
_LABELS = {*limits.IDENTITY_LABELS, *limits.WORKLOAD_LABELS, labels.REVISION, *(_ARGO + name for name in _ARGOS_LABELS)}
_ANNOTATIONS = {labels.ATTEMPT, labels.NODE_ID, f"{_ARGO}node-name", SELECTOR_ANNOTATION, TOLERATIONS_ANNOTATION}


def check_metadata(metadata: Field) -> None:
    for kind, reserved in (("labels", _LABELS), ("labelsFrom", _LABELS), ("annotations", _ANNOTATIONS)):
        for written, entry in (metadata / kind).members():
            key = metadata.inspection.filled(written)
            if key in reserved:
                entry.refuse("is how the platform and Argo follow a run, so only they set it", "Remove it")
            elif "{{" in key or '"' in key:
                entry.refuse("has a key that cannot be checked", "Write the key itself, without tags or quotes")


def check_pod_metadata(metadata: Field) -> None:
    if not metadata:
        return
    check_metadata(metadata)
    for written, entry in (*(metadata / "labels").members(), *(metadata / "annotations").members()):
        if metadata.inspection.filled(written).startswith(GANG):
            fix = "Declare a gang in the template's own `annotations`, and not under `metadata`"
            entry.refuse("is how the platform follows a gang's pods, so only it sets it", fix)
    for written, entry in (metadata / "annotations").members():
        key = metadata.inspection.filled(written)
        if key == limits.EXTRA_NETWORKS:
            entry.forbid("attaches the task to more of the node's networks", "host-network")
        elif key.startswith(limits.APPARMOR_PREFIX) and not entry.text.startswith("localhost/"):
            entry.forbid("loosens the container's isolation from the node", "privileged", ("runtime/default",))
