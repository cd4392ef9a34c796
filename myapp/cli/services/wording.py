"""A service's settings, for people."""

from myapp.serving.services.views import RevisionView, ServedTensor
from myapp.serving.specs import Limits, Scaling


def scaling_in_words(scaling: Scaling) -> str:
    least, most = scaling.min_replicas, scaling.max_replicas
    if least == most:
        return f"{most} replica{'s' * (most > 1)}"
    targets = ", ".join(f"{metric}={value:g}" for metric, value in scaling.targets.items()) or "concurrency"
    return f"{least} to {most} replicas, by {targets}" + f", and none after {scaling.idle_seconds} s idle" * (not least)


def limits_in_words(limits: Limits) -> str:
    rate = f"{limits.requests_per_second:g} requests a second, " if limits.requests_per_second else ""
    return (
        f"{rate}bodies of {limits.max_body_bytes:,} bytes, {limits.max_in_flight} in flight, "
        f"{limits.timeout_seconds:g} s to answer, {limits.wait_seconds:g} s for a replica"
    )


def tensors_in_words(tensors: list[ServedTensor]) -> str:
    return ", ".join(
        f"{each.name} {each.datatype} {'' if each.shape is None else each.shape}".strip() for each in tensors
    )


def what_it_serves(revision: RevisionView) -> str:
    spec = revision.spec
    return spec.model or spec.image or spec.command[0].rpartition("/")[2]


def traffic_in_words(revision: RevisionView) -> str:
    if not revision.is_live:
        return ""
    if revision.role == "shadow":
        return f"copies of {revision.rollout.percent:g}%"
    rule = revision.rollout.header
    return f"{revision.traffic_percent:g}%" + (f" + {rule.name}: {rule.value}" if rule else "")
