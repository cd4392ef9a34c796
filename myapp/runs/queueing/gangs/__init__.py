"""The gate before a cluster's nodes: a gang's pods are made only when it is its turn and all of them fit at once."""

from myapp.runs.queueing.gangs.gate import apply, decide_turns
from myapp.runs.queueing.gangs.turns import Turn

__all__ = ["Turn", "apply", "decide_turns"]
