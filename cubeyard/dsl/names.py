"""The names, folders and annotations that every compiler writes into a Workflow. Internal."""

import hashlib
import re

JOB_TEMPLATE_ANNOTATION = "cubeyard/job-template"
LOOP_ANNOTATION = "cubeyard/loop"
"""Marks the DAG that exists only to hold a loop."""
LOOP_SUFFIX = "--loop"
"""Ends the name of that DAG."""
BLOCK_SUFFIX = "--block"
"""Ends the name of a DAG for a condition or an exit handler, whose tasks have distinct names without it."""
JSON_OUTPUTS = {"cubeyard/output-format": "json"}
"""The annotation of a template whose output parameters are JSON."""
ACCELERATOR_MODEL = "cubeyard/accelerator-model"
"""A template's annotation."""
ACCELERATOR_MEMORY = "cubeyard/accelerator-memory"
"""Beside a device in a container's `resources`: how much of that device's memory it needs."""
GANG_PROCESSES = "CUBEYARD_PROCESSES_PER_WORKER"
GANG_PACKAGES = "CUBEYARD_GANG_PACKAGES"
"""A variable with what a member installs before its framework is set up."""
SECRET_OBJECT = "cubeyard-secrets"
"""The Secret that holds a project's secrets."""

INPUTS_FOLDER = "/tmp/inputs"
OUTPUTS_FOLDER = "/tmp/outputs"
RENDERED_OUTPUTS = ("mlpipeline-ui-metadata", "mlpipeline-metrics")
"""The run page shows the outputs of these names."""
PYTHON_FILE = re.compile(r"(.*\.py)(?::(\w+))?", re.IGNORECASE | re.DOTALL)
"""`train.py`, or `train.py:nightly` for one of its pipelines."""

# No name that is kept holds `--`, so those that a compiler makes cannot clash with one.
_VALUE_NAME = re.compile(r"(?=.{1,100}$)\w+(?:-\w+)*", re.ASCII)


def value_name(name: str) -> str:
    """For an argument, input or output, which a component.yaml may call anything."""
    return name if _VALUE_NAME.fullmatch(name) else made_up(name)


def input_path(name: str) -> str:
    return f"{INPUTS_FOLDER}/{value_name(name)}"


def made_up(name: str) -> str:
    return f"{slug(name) or 'x'}--{hashlib.sha256(name.encode()).hexdigest()[:10]}"


def slug(name: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", name.lower()))[:32].rstrip("-")


def rendered_name(name: str) -> str | None:
    """Components also spell them `MLPipeline UI metadata`."""
    dashed = re.sub(r"[\s_-]+", "-", name.strip().lower())
    return dashed if dashed in RENDERED_OUTPUTS else None
