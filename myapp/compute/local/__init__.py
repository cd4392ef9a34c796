"""Runs tasks as processes of this machine. docs/local-backend.md is its manual."""

from myapp.compute.local.backend import LocalBackend
from myapp.compute.local.interpreter import find_interpreter
from myapp.compute.local.options import Isolation, LocalOptions
from myapp.compute.local.runner.faults import TaskError
from myapp.compute.local.scratch import live_log_path

__all__ = [
    "Isolation",
    "LocalBackend",
    "LocalOptions",
    "TaskError",
    "find_interpreter",
    "live_log_path",
]
