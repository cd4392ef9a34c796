"""Causes that concern a gang's objects, and not one pod."""

from myapp.compute.kubernetes.causes.evidence import quoted
from myapp.compute.kubernetes.causes.refusals import explain_refusal
from myapp.compute.kubernetes.client import KubeError
from myapp.compute.kubernetes.gangs.launch import Absence
from myapp.engine.diagnosis import Diagnosis

PASSING = ("Quota", "WebhookUnavailable")
"""The reasons of refusals that may end by themselves."""
PODS_UNSEEN = Diagnosis("NoPod", "the news of its members' pods is on the way", "It goes on by itself.")
EARLIER_PODS = Diagnosis("NoPod", "the members of its last try have not all gone yet", "It goes on by itself.")
NO_INIT_CONTAINER = Diagnosis(
    "InvalidGang",
    "this cluster's Argo makes pods without an init container, which the members of a gang need",
    "Ask an admin to turn off `initlessPod` in Argo's settings.",
)


def forbidden(error: KubeError) -> Diagnosis | None:
    if error.status != 403 or " cannot " not in error.message:
        return None
    cause = f"Cubeyard lacks a right that gangs need in this cluster: {quoted(error.message.partition(' cannot ')[2])}"
    return Diagnosis(
        "GangForbidden", cause, "Ask an admin to apply what `cubeyard cluster rbac` prints. It then goes on."
    )


def refused(error: KubeError) -> Diagnosis | None:
    """None if the cluster may only be in trouble."""
    if error.status not in (400, 403, 413, 422):
        return None
    cause = f"the cluster refuses an object of its gang: {quoted(error.message)}"
    return explain_refusal(error.message) or Diagnosis("Refused", cause, "Correct what the message names.")


def no_pod(absence: Absence) -> Diagnosis:
    kind = absence.maker.kind
    if absence.complaint:
        cause = f"it has no pod, and its {kind} says {quoted(absence.complaint)}"
        return explain_refusal(absence.complaint) or Diagnosis("NoPod", cause, "Show this to an admin if it lasts.")
    next_step = f"If it lasts, ask an admin whether the controller of {kind}s is running."
    return Diagnosis("NoPod", f"it has not been given a pod by its {kind} yet", next_step)
