"""What a member may use. The frameworks would otherwise take the whole machine for theirs."""

from __future__ import annotations

import json
import os
from typing import NamedTuple

from .place import RESOURCES


class Amounts(NamedTuple):
    cores: int
    """Rounded down, but at least one."""
    memory: int | None
    gpus: int


def amounts_of(role: str) -> Amounts:
    declared = json.loads(os.environ[RESOURCES])[role]
    return Amounts(max(1, int(declared.get("cpu", 1))), declared.get("memory") or None, declared.get("gpu", 0))
