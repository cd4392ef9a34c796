from dataclasses import dataclass, field
from typing import TypedDict

from cubeyard.serving.signatures import Framework, Signature


class ModelError(Exception):
    """The files are no model that can be served. The message is whole sentences: the cause, and what to do."""


class Adapter(TypedDict):
    """What a LoRA adapter is added to. The keys are stored data."""

    base: str | None
    """Its name on a model hub."""
    revision: str | None
    rank: int | None


@dataclass(frozen=True)
class Found:
    framework: Framework
    entry: str
    """What the framework opens: a path below the model's folder, or "." for that folder. For a lone file, its name."""
    signature: Signature | None = None
    """None where only loading the model would tell."""
    metrics: dict[str, float] = field(default_factory=dict)
    """Those that its training left beside it."""
    remarks: tuple[str, ...] = ()
    """Sentences, such as why the signature could not be read."""
    adapter: Adapter | None = None
