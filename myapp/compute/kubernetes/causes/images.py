"""Why a container's image is not there."""

import re

from myapp.compute.kubernetes.causes import wording
from myapp.compute.kubernetes.causes.evidence import USUAL_START, Evidence, Finding, found, latest, quoted
from myapp.compute.kubernetes.pods import Container
from myapp.compute.tasks import UNPUBLISHED_IMAGES

_PULL_FAILED = (
    "ErrImagePull",
    "ImagePullBackOff",
    "RegistryUnavailable",
    "ImageInspectError",
    "SignatureValidationFailed",
)
_ARGOS_IMAGE = "Ask an admin to check the executor's image in Argo's settings, and that the nodes can pull it."
_GIVE_CREDENTIALS = "If it is private, the project needs a pull secret for its registry."
# The first match wins. A registry that cannot be looked up "has no such host", which says nothing of the image.
_FAULTS = (
    (
        r"no such host|dial tcp|i/o timeout|connection re(fused|set)|unreachable|deadline exceeded|server misbehaving"
        r"|handshake timeout|name resolution|: 50[234] ",
        "RegistryUnreachable",
        "is not on the node, and its registry does not answer",
        "Check the image's name. If that is right, ask an admin whether the nodes can reach the registry.",
    ),
    (
        r"x509|tls: |HTTP response to HTTPS",
        "RegistryUnreachable",
        "is not on the node, which does not trust its registry's certificate",
        "Ask an admin to add the registry's certificate to the nodes.",
    ),
    (
        r"toomanyrequests|too many requests|rate limit|QPS exceeded",
        "ImagePullLimited",
        "cannot be pulled just now, because of a limit on the rate of pulls",
        "It is tried again. A pull secret or a mirror raises the limit.",
    ),
    (
        r"no match for platform|no matching manifest",
        "ImageNotFound",
        "is not built for the node's processor",
        "Build it for that architecture, or choose another group.",
    ),
    (
        r"no space left",
        "ImagePullFailed",
        "does not fit on the node's disk",
        "Use a smaller image, or ask an admin to free space on the node.",
    ),
    (
        r"access denied|unauthorized|authoriz|authenticat|forbidden|denied:|no basic auth",
        "ImagePullDenied",
        "is refused by its registry: it is private, or does not exist",
        f"Check its name. {_GIVE_CREDENTIALS}",
    ),
    (
        r"not ?found|manifest unknown|name unknown|does not exist",
        "ImageNotFound",
        "does not exist in its registry",
        "Correct the name or the tag, or push the image.",
    ),
)


def image_fault(evidence: Evidence, container: Container) -> Finding | None:
    waiting, image = container.state("waiting"), wording.image_of(container)
    reason, raw = waiting.get("reason"), waiting.get("message", "")
    if reason == "InvalidImageName":
        next_step = "Correct it: the form is `registry/name:tag`, with the name in lower case."
        return found("InvalidImageName", f"{image} is not a valid name", _for(container, next_step), raw, "none")
    if reason == "ErrImageNeverPull" and container.spec.get("image", "").startswith(UNPUBLISHED_IMAGES):
        next_step = "An admin must build it, push it to a registry, and name that in the cluster's option `images`."
        return found(
            "ImageNotFound", f"{image} is not on the node, and no registry is set for it", next_step, raw, "none"
        )
    if reason == "ErrImageNeverPull":
        cause = f"{image} is not on the node, and `imagePullPolicy: Never` forbids pulling it"
        next_step = "Correct the name, load the image onto the nodes, or change `imagePullPolicy`."
        return found("ImageNotFound", cause, _for(container, next_step), raw, "none")
    if reason not in _PULL_FAILED:
        return None
    if reason == "ImagePullBackOff" and "ErrImagePull" not in raw:  # older kubelets say why only in an Event
        failures = [note for note in evidence.notes if note.message.startswith("Failed to pull image")]
        raw = note.message if (note := latest(failures, "Failed", container=container.name)) else raw
    said = re.sub(r'\\?"[^" ]*"', "", raw).replace(container.spec.get("image", ""), "")  # a name may hold any word
    for signs, reason, fault, next_step in _FAULTS:
        if re.search(signs, said, re.IGNORECASE):
            return found(reason, f"{image} {fault}", _for(container, next_step), raw, "image")
    next_step = _for(container, f"Check its name. {_GIVE_CREDENTIALS}")
    detail = "" if raw.startswith("Back-off") and "ErrImagePull" not in raw else f": {quoted(_last_error(raw))}"
    return found("ImagePullFailed", f"{image} cannot be pulled{detail}", next_step, raw, "image")


def slow_pull(evidence: Evidence, container: Container) -> Finding | None:
    notes = [note for note in evidence.notes if note.container == container.name]
    pulling = latest(notes, "Pulling")
    if evidence.age < USUAL_START or not container.state("waiting") or not pulling or latest(notes, "Pulled"):
        return None
    cause = f"{wording.image_of(container)} is being pulled"
    return found("PullingImage", cause, "It starts when that is done. Each node pulls it once.", pulling.message)


def _last_error(raw: str) -> str:
    return raw.rpartition("ErrImagePull: ")[2]


def _for(container: Container, next_step: str) -> str:
    return _ARGOS_IMAGE if container.role == "argo" else next_step
