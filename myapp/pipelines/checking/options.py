"""Checks of how a task runs: its template's version, resources, mounts, retries, timeout and cache."""

import posixpath
import re
from collections.abc import Iterator
from decimal import Decimal

from cubeyard.dsl.literals import escape
from cubeyard.dsl.names import INPUTS_FOLDER, OUTPUTS_FOLDER
from cubeyard.workflow.quantities import parse_quantity
from cubeyard.workflow.validation.names import OBJECT_NAME
from cubeyard.workflow.validation.report import quote
from myapp.compute.kubernetes.accelerators import RESOURCE_NAME
from myapp.pipelines.checking.context import Context, Finding
from myapp.pipelines.compiling.caching import obstacle
from myapp.pipelines.compiling.commands import Command
from myapp.pipelines.compiling.leaves import unset_parameters
from myapp.pipelines.compiling.steps import Step
from myapp.pipelines.graph import TaskMount
from myapp.pipelines.naming import WORKSPACES

MAX_RETRIES = 100
MAX_TIMEOUT_SECONDS = 365 * 86400
_QUANTITIES = {
    "cpu": (Decimal("0.001"), "Write a number of cores, such as 2, 0.5 or 500m."),
    "memory": (Decimal(2**20), "Write at least 1Mi, with its unit, such as 512Mi or 4Gi."),
    "gpu": (Decimal(0), "Write a whole number, or a part of one device in hundredths, such as 2 or 0.25."),
    "accelerator_memory": (Decimal(2**20), "Write at least 1Mi, with its unit, such as 8Gi."),
}
_NOUNS = {"cpu": "CPU", "gpu": "GPU", "memory": "memory", "accelerator_memory": "memory"}
_MODEL = re.compile(r"[A-Za-z0-9][-\w. ]{0,62}", re.ASCII)


def template_is_current(context: Context, step: Step) -> Iterator[Finding]:
    entry = context.templates[step.task.template]
    if entry.archived:
        yield Finding("template", f"The template {quote(entry.name)} is archived.", "It still runs.", "warning")
    elif entry.latest_version > entry.version:
        message = f"The task uses version {entry.version} of its template, and the newest is {entry.latest_version}."
        yield Finding("template", message, "Upgrade it when you are ready.", "warning")


def command_can_be_built(context: Context, step: Step) -> Iterator[Finding]:
    if step.spec.use_entrypoint and Command(step, unset_parameters(context.graph)).needs_shell():
        message = "The template runs its image's entry point, so its files and optional flags must be plain constants."
        yield Finding("template", message, "Give the template a command, or type those arguments in.")


def resources_are_quantities(context: Context, step: Step) -> Iterator[Finding]:
    for name, (least, fix) in _QUANTITIES.items():
        if text := getattr(step.task.resources, name):
            try:
                amount = parse_quantity(text)
            except ValueError:
                amount = Decimal(-1)
            if not least <= amount < 2**63 or (name == "gpu" and (amount * 100 if amount < 1 else amount) % 1):
                yield Finding(f"resources.{name}", f"{quote(text)} is not an amount of {_NOUNS[name]}.", fix)


def accelerator_is_sound(context: Context, step: Step) -> Iterator[Finding]:
    own = step.task.resources
    kind, model = (own.accelerator or "").strip(), (own.accelerator_model or "").strip()
    if kind and (not re.fullmatch(RESOURCE_NAME, kind) or kind.startswith("cubeyard/")):
        fix = "Write its name in Kubernetes, such as nvidia.com/gpu or huawei.com/Ascend910."
        yield Finding("resources.accelerator", f"{quote(kind)} is not a kind of accelerator.", fix)
    if model and not _MODEL.fullmatch(model):
        fix = "Write up to 63 ASCII letters, digits, spaces, -, _ and ., such as A100."
        yield Finding("resources.accelerator_model", f"{quote(model)} is not a model's name.", fix)
    if (kind or model or own.accelerator_memory) and (own.gpu or step.spec.resources.gpu or "0").strip() == "0":
        message = "The task asks for no accelerator, so the kind, model and memory of one do not count."
        yield Finding("resources.gpu", message, "Write how many it needs, such as 1.", "warning")


def mounts_are_sound(context: Context, step: Step) -> Iterator[Finding]:
    taken = [INPUTS_FOLDER, OUTPUTS_FOLDER, *WORKSPACES]
    for index, mount in enumerate(step.task.mounts):
        yield from (each._replace(field=f"mounts.{index}.{each.field}") for each in _mount(context, mount, taken))


def _mount(context: Context, mount: TaskMount, taken: list[str]) -> Iterator[Finding]:
    if len(mount.claim) > 253 or not OBJECT_NAME.pattern.fullmatch(mount.claim):
        yield Finding("claim", f"{quote(mount.claim)} is not the name of a volume claim.", OBJECT_NAME.fix)
    elif mount.claim not in context.claims:
        message = f"The project has no volume claim {quote(mount.claim)}."
        yield Finding("claim", message, "Store it with `cubeyard apply` before you run.", "warning")
    path = "/" + posixpath.normpath(mount.path).lstrip("/")
    if not mount.path.startswith("/") or path == "/" or ":" in path or not _is_plain(mount.path):
        yield Finding(
            "path", f"Nothing can be mounted at {quote(mount.path)}.", "Give an absolute path, such as /data."
        )
    elif other := next((each for each in taken if posixpath.commonpath([each, path]) in (each, path)), None):
        yield Finding("path", f"The path overlaps {quote(other)}, which is in use.", "Choose another folder.")
    else:
        taken.append(path)
    if mount.sub_path.startswith("/") or not _is_plain(mount.sub_path):
        yield Finding("sub_path", f"{quote(mount.sub_path)} is not inside the volume.", "Give a relative path.")


def _is_plain(path: str) -> bool:
    return path.isprintable() and escape(path) == path and ".." not in path.split("/")


def limits_are_in_range(context: Context, step: Step) -> Iterator[Finding]:
    task = step.task
    if not 0 <= task.retries <= MAX_RETRIES:
        yield Finding("retries", f"Retries must be from 0 to {MAX_RETRIES}.")
    if task.timeout_seconds is not None and not 1 <= task.timeout_seconds <= MAX_TIMEOUT_SECONDS:
        yield Finding("timeout_seconds", "A timeout must be from 1 second to 365 days.", "Leave it empty for none.")


def options_apply(context: Context, step: Step) -> Iterator[Finding]:
    for field in ("retries", "timeout_seconds", "cache", "mounts") if step.spec.kind != "container" else ():
        if getattr(step.task, field):
            yield Finding(field, f"This has no effect on {step.spec.noun()}.", "Remove it.", "warning")


def cache_can_hit(context: Context, step: Step) -> Iterator[Finding]:
    if not step.task.cache or step.spec.kind != "container":
        return
    if reason := obstacle(step, context.graph):
        message = f"The task is not cached: {reason}, so a change of its data could go unnoticed."
        yield Finding("cache", message, "Pass the data as an input.", "warning")
        return
    sources = (context.tasks.get(each) for each in dict.fromkeys(value.task for value in step.files.values()))
    if fresh := next((source for source in sources if source and not source.cache), None):
        message = f"{quote(fresh.name)} makes new files in every run, so this task will run every time too."
        yield Finding("cache", message, "Cache that task as well.", "warning")
