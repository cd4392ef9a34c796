"""What a revision takes and gives, and whether callers of the stable one would notice a difference."""

from collections.abc import Iterator
from typing import cast

from sqlalchemy.orm import Session

from cubeyard.serving.signatures import Signature, TensorSpec
from myapp.engine.diagnosis import excerpt
from myapp.serving.models import Revision
from myapp.serving.timeline import tell

_MOST_TOLD = 4


def signature_of(revision: Revision) -> Signature | None:
    """As its replicas gave it, or else as the registry read it."""
    served = revision.served or {}
    if served.get("inputs"):
        return cast(Signature, {"inputs": served["inputs"], "outputs": served.get("outputs") or []})
    return revision.version.signature if revision.version else None


def warn_of_other_signature(session: Session, new: Revision, stable: Revision) -> None:
    # Both as the registry read them: a server may word the same signature a little differently.
    before, after = (each.version.signature if each.version else None for each in (stable, new))
    if not (before and after and (found := list(_differences(before, after)))):
        return
    more = f"; and {len(found) - _MOST_TOLD} more" if len(found) > _MOST_TOLD else ""
    tell(
        session,
        new,
        "signature",
        f"The signature of {new.spec['model']} differs from that of {stable.spec['model']}, which is serving: "
        f"{'; '.join(found[:_MOST_TOLD])}{more}.",
        level="warning",
        reason="SignatureChanged",
        next_step="Callers that were written for the old one may fail. Update them, or roll back.",
    )


def _differences(before: Signature, after: Signature) -> Iterator[str]:
    for side, olds, news in (
        ("input", before["inputs"], after["inputs"]),
        ("output", before["outputs"], after["outputs"]),
    ):
        old, new = ({each["name"]: _in_words(each) for each in tensors} for tensors in (olds, news))
        for name in old | new:
            subject = f"the {side} `{excerpt(name)}`"
            if name not in new:
                yield f"{subject} is gone"
            elif name not in old:
                yield f"{subject} is new"
            elif old[name] != new[name]:
                yield f"{subject} was {old[name]} and is {new[name]}"


def _in_words(tensor: TensorSpec) -> str:
    return f"{tensor['datatype']} {tensor['shape']}" if "shape" in tensor else tensor["datatype"]
