"""The subjects of the platform. Entry points find models, routes, tasks and reactions through this list."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Literal

SUBJECTS = (
    "accounts",
    "audit",
    "leases",
    "projects",
    "clusters",
    "secrets",
    "registries",
    "workspaces",
    "runs",
    "runs.driving",
    "runs.queueing",
    "runs.retention",
    "runs.kubernetes",
    "runs.kubernetes.gangs",
    "runs.kubernetes.logs",
    "runs.kubernetes.observing",
    "workloads",
    "results",
    "templates",
    "pipelines",
    "tuning",
    "tuning.in_pipelines",
    "images",
    "images.building",
    "notebooks",
    "terminals",
    "proxy",
    "monitoring",
    "data.operations",
    "data.datasets",
    "data.sources",
    "data.in_pipelines",
    "features",
    "features.online",
    "serving.registry",
    "serving",
    "serving.traffic",
    "serving.services",
    "serving.control",
    "serving.local",
    "serving.kubernetes",
    "serving.gateway",
    "serving.in_pipelines",
    "labelling",
    "lineage",
    "sizing",
    "alerts",
    "schedules",
    "cleanup",
    "capacity",
    "housekeeping",
    "compat.argo",
    "compat.kfp",
)


def subject_modules(
    name: Literal[
        "models", "api", "tasks", "reactions", "kinds", "uses", "dataset_uses", "source_uses", "operations", "steps"
    ],
) -> list[ModuleType]:
    """Import this module of every subject that has one."""
    wanted = [f"myapp.{subject}.{name}" for subject in SUBJECTS]
    return [import_module(module) for module in wanted if find_spec(module)]
