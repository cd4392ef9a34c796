"""What both of torch's formats are, once loaded."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cubeyard.serving.runtimes.devices import in_one_line
from cubeyard.serving.runtimes.interface import InputError, Tensors
from cubeyard.serving.runtimes.probing import Compute, in_slices, leaves_shapes_open
from cubeyard.serving.runtimes.torch.placing import leave_if_spoiled
from cubeyard.serving.signatures import Signature

_OF_VALUES = ("out of range", "out of bounds", "Guard failed", "builtins.ValueError")
_OF_RESOURCES = ("out of memory", "can't allocate memory", "CUDA")


@dataclass
class TorchModel:
    platform: str
    device: Any
    compute: Compute
    signature: Signature
    can_batch: bool
    most_rows: int | None = None
    takes_any_number: bool = False
    """If the inputs' datatypes are only a guess."""
    provider: str = ""

    def __post_init__(self) -> None:
        self.provider = str(self.device)

    def predict(self, inputs: Tensors, outputs: Sequence[str]) -> Tensors:
        try:
            results = in_slices(self.compute, inputs, self.most_rows)
        except InputError:
            raise
        except Exception as error:
            leave_if_spoiled(self.device)
            if self._is_fault_of_request(str(error)):
                raise InputError(f"The model refuses the inputs: {cause_of(error)}.") from None
            raise RuntimeError(cause_of(error)) from error
        if missing := [name for name in outputs if name not in results]:
            raise RuntimeError(f"The model returned no `{missing[0]}`, only {', '.join(results)}")
        return {name: results[name] for name in outputs}

    def _is_fault_of_request(self, complaint: str) -> bool:
        if any(words in complaint for words in _OF_RESOURCES):
            return False
        return leaves_shapes_open(self.signature["inputs"]) or any(words in complaint for words in _OF_VALUES)


def cause_of(error: Exception) -> str:
    """TorchScript puts the model's source before it, which is not for callers to read."""
    lines = str(error).strip().splitlines()
    return in_one_line(lines[-1] if "Traceback of TorchScript" in str(error) else error)
