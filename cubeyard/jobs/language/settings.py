"""What a task was asked to do, in a form that passes from one interpreter to the next."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass


@dataclass(frozen=True)
class Training:
    validation: str
    epochs: float
    steps: int
    """If it is not 0, it replaces `epochs`."""
    batch_size: int
    """Of all processes together."""
    learning_rate: float
    schedule: str
    warmup: float
    weight_decay: float
    seed: int
    recompute: bool
    checkpoints: str
    checkpoint_steps: int
    model_to: str


@dataclass(frozen=True)
class Lora:
    rank: int
    alpha: int
    dropout: float
    modules: Sequence[str]
    output: str


@dataclass(frozen=True)
class Shape:
    """Of a new model that follows no other's."""

    layers: int
    width: int
    heads: int
    vocabulary: int


@dataclass(frozen=True)
class Job:
    method: str
    """`scratch`, `full`, `lora` or `evaluate`."""
    model: str
    model_folder: str
    revision: str
    trust_code: bool
    data: str
    max_length: int
    micro_batch_size: int
    precision: str
    packages: Sequence[str]
    loss_to: str
    allow_pickle: bool = False
    perplexity_to: str = ""
    training: Training | None = None
    lora: Lora | None = None
    shape: Shape | None = None

    @property
    def data_name(self) -> str:
        return "training data" if self.training else "test data"

    def dump(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def load(cls, text: str) -> "Job":
        fields = json.loads(text)
        for name, kind in (("training", Training), ("lora", Lora), ("shape", Shape)):
            fields[name] = fields[name] and kind(**fields[name])
        return cls(**fields)
