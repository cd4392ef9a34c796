"""What the model server asks of a framework. A runtime's module has `load(path, options)`, or raises ModelError."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol, runtime_checkable

from numpy.typing import NDArray

from cubeyard.serving.signatures import Framework, Signature

Tensors = Mapping[str, NDArray[Any]]
"""BYTES are arrays of objects, each `bytes`."""
Device = Literal["auto", "cpu", "gpu"]
"""`auto` takes a GPU if one works. `gpu` refuses to start without one."""


class InputError(Exception):
    """The request's fault, and a 400. The message names what was expected."""


class ContextError(InputError):
    """A prompt leaves no room for an answer."""


@dataclass(frozen=True)
class LoadOptions:
    device: Device = "auto"
    threads: int | None = None
    """For one computation. None leaves it to the runtime."""
    cache: Path | None = None
    """A folder that outlives the process, for compiled engines."""
    max_batch_size: int = 64
    framework: Framework | None = None
    signature: Signature | None = None
    """What the files show, or their folder declares. It counts where the model itself has no types or shapes."""


class Loaded(Protocol):
    platform: str
    """As the protocol's metadata names it, such as `onnxruntime_onnx`."""
    provider: str
    """What really computes, as read back after loading: `CPUExecutionProvider`, `cuda:0` and so on."""


@runtime_checkable
class Predictor(Loaded, Protocol):
    signature: Signature
    can_batch: bool
    """Whether rows of several requests may be joined along the first dimension, and the outputs split again."""
    # One that also has `takes_any_number = True` is handed numbers in whichever datatype they were sent.

    def predict(self, inputs: Tensors, outputs: Sequence[str]) -> Tensors:
        """Blocks, and is called by one thread at a time. The inputs fit the signature. It may raise InputError."""


@dataclass(frozen=True)
class Piece:
    text: str
    finish_reason: Literal["stop", "length"] | None = None
    """Set on the last piece, as are the counts."""
    prompt_tokens: int = 0
    completion_tokens: int = 0


@dataclass(frozen=True)
class Sampling:
    max_tokens: int | None = None
    temperature: float = 1.0
    top_p: float = 1.0
    stop: tuple[str, ...] = ()
    seed: int | None = None
    presence_penalty: float = 0.0
    frequency_penalty: float = 0.0


@runtime_checkable
class Generator(Loaded, Protocol):
    def generate(
        self, prompt: str | Sequence[Mapping[str, str]], sampling: Sampling, is_wanted: Callable[[], bool]
    ) -> Iterator[Piece]:
        """From text or a chat's messages. It blocks, raises any InputError first, and ends once it is unwanted."""
