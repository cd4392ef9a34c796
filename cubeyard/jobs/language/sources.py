"""Finds a model's files: in a folder, in the download cache or on the hub."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from cubeyard.jobs.errors import JobError, first_line, in_bytes, quoted
from cubeyard.jobs.language.settings import Job
from cubeyard.jobs.language.telling import tell
from cubeyard.jobs.workspaces import in_workspace, workspace_name

CONFIG, ADAPTER_CONFIG = "config.json", "adapter_config.json"
_HUB_NAME = re.compile(r"(\w[\w.-]{0,95}/)?\w[\w.-]{0,95}", re.ASCII)
_SAFE_WEIGHTS = re.compile(r"(adapter_)?model(-[0-9]+-of-[0-9]+)?\.safetensors|model\.safetensors-.*\.safetensors")
_PICKLED_WEIGHTS = re.compile(r"(pytorch|adapter)_model(-[0-9]+-of-[0-9]+)?\.bin")
_SETTINGS = (".json", ".txt", ".model", ".jinja", ".tiktoken")


class Source(NamedTuple):
    folder: str
    name: str | None
    """By which a later task finds it. A task's input has none."""
    commit: str | None = None
    """If it is from the hub."""

    @property
    def title(self) -> str:
        return f"The model {self.name}" if self.name else "The input model"

    @property
    def is_adapter(self) -> bool:
        return Path(self.folder, ADAPTER_CONFIG).is_file()

    def settings(self, file: str) -> dict[str, Any]:
        try:
            found = json.loads(Path(self.folder, file).read_bytes())
        except ValueError as error:
            raise JobError(f"{self.title} has a {file} that is not JSON: {first_line(error)}.") from None
        if not isinstance(found, dict):
            raise JobError(f"{self.title} has a {file} that is no JSON object.")
        return found


def check_named(job: Job) -> None:
    """As far as that needs no library."""
    if bool(job.model) == bool(job.model_folder):
        raise JobError(f"Give {'only ' if job.model else ''}one of the argument `model` and the input `model_folder`.")
    if source := _local(job.model or job.model_folder, is_input=not job.model):
        _check(source, job)


def find_model(job: Job) -> list[Source]:
    """A whole model, and after it any adapter."""
    found = [_find(job.model or job.model_folder, job.revision, job, is_input=not job.model)]
    if found[0].is_adapter:
        adapter = found[0].settings(ADAPTER_CONFIG)
        if not (base := adapter.get("base_model_name_or_path")):
            raise JobError(f"{found[0].title} is an adapter whose {ADAPTER_CONFIG} names no base model.")
        found.insert(0, _find(str(base), str(adapter.get("revision") or ""), job))
        if found[0].is_adapter:
            raise JobError(f"{found[1].title} is an adapter of another adapter: merge that one first.")
    return found


def needed_files(names: list[str], job: Job) -> list[str]:
    """A repository often has its weights in several formats."""
    names = [name for name in names if "/" not in name]
    weights = list(filter(_SAFE_WEIGHTS.fullmatch, names))
    if not weights and job.allow_pickle:
        weights = list(filter(_PICKLED_WEIGHTS.fullmatch, names))
    others = [name for name in names if name.endswith((*_SETTINGS, ".py") if job.trust_code else _SETTINGS)]
    return sorted(others if job.method == "scratch" else others + weights)


def check_files(title: str, names: list[str], job: Job) -> None:
    if CONFIG not in names and ADAPTER_CONFIG not in names:
        raise JobError(f"{title} has no {CONFIG}: give a folder or repository that Transformers has saved.")
    if job.method == "scratch" or any(map(_SAFE_WEIGHTS.fullmatch, names)):
        return
    if not any(map(_PICKLED_WEIGHTS.fullmatch, names)):
        raise JobError(f"{title} has no weights, such as model.safetensors.")
    if not job.allow_pickle:
        raise JobError(f"{title} has only pickled weights, which can run code: set `allow_pickle` if you trust it.")


def _find(given: str, revision: str, job: Job, *, is_input: bool = False) -> Source:
    if source := _local(given, is_input=is_input):
        _check(source, job)
        size = in_bytes(sum(each.stat().st_size for each in Path(source.folder).iterdir() if each.is_file()))
        tell(
            f"The model is mounted at {source.name}: {size}." if source.name else f"The model came as an input: {size}."
        )
        return source
    from cubeyard.jobs.language.fetching import fetch

    source = fetch(given, revision or "main", job)
    _check(source, job)
    return source


def _local(given: str, *, is_input: bool) -> Source | None:
    """None for a name on the hub."""
    if not is_input and _HUB_NAME.fullmatch(given):
        return None
    if not is_input and not given.startswith("/"):
        raise JobError(f"The model {quoted(given)} is neither a hub name, as `owner/name` is, nor a path from `/`.")
    folder = in_workspace(given)
    source = Source(str(folder), workspace_name(folder) or (None if is_input else given))
    if not folder.is_dir():
        raise JobError(f"{source.title} is no folder: give the one that holds its {CONFIG}.")
    return source


def _check(source: Source, job: Job) -> None:
    check_files(source.title, [each.name for each in Path(source.folder).iterdir()], job)
    source.settings(ADAPTER_CONFIG if source.is_adapter else CONFIG)
    has_no_base = source.name is None or source.is_adapter
    if job.lora and job.lora.output == "adapter" and has_no_base:
        raise JobError(
            "An adapter needs a whole base model on the hub or in a workspace, where it can be found again: "
            "name one, or set `lora_output` to merged."
        )
