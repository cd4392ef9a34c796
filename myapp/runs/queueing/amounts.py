"""The queue counts in thousandths of a core, a byte, a device or a task, so that fractions add up exactly."""

import math
from collections.abc import Mapping

from cubeyard.dsl.names import ACCELERATOR_MEMORY
from cubeyard.workflow.quantities import parse_quantity
from myapp.compute.capacity import CPU, MEMORY

ONE = 1000
PODS = "pods"
"""Every task takes one."""
_BYTES = {MEMORY: "memory", ACCELERATOR_MEMORY: "accelerator memory", "ephemeral-storage": "disk"}
_LARGEST = 2**63 * ONE

Load = Mapping[str, int]


def thousandths(quantity: str | int | float) -> int:
    """Raises ValueError for what is no quantity."""
    return min(max(math.ceil(parse_quantity(quantity) * ONE), 0), _LARGEST)


def load_of(quantities: Mapping[str, str]) -> dict[str, int]:
    return {name: thousandths(text) for name, text in quantities.items()}


def from_amounts(amounts: Mapping[str, int]) -> dict[str, int]:
    """From millicores, bytes and counts."""
    return {name: amount * (1 if name == CPU else ONE) for name, amount in amounts.items()}


def as_amounts(load: Load) -> dict[str, float]:
    return {name: amount / (1 if name == CPU else ONE) for name, amount in load.items()}


def rounded_up(amount: int) -> int:
    return -(-amount // ONE) * ONE


def in_words(load: Load) -> str:
    *first, last = [_amount_in_words(name, amount) for name, amount in load.items()] or ["nothing"]
    return f"{', '.join(first)} and {last}" if first else last


def _amount_in_words(resource: str, amount: int) -> str:
    if resource in _BYTES:
        unit, size = ("GiB", 2**30) if amount >= 2**30 * ONE else ("MiB", 2**20)
        return f"{round(amount / ONE / size, 2):.10g} {unit} of {_BYTES[resource]}"
    noun = {CPU: "CPU", PODS: "task"}.get(resource)
    return f"{amount / ONE:.10g} {noun + ('' if amount == ONE else 's') if noun else resource}"
