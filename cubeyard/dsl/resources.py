"""Tasks that make, read or remove an object of Kubernetes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Unpack, get_args

from cubeyard.dsl.handles import Task, add_leaf
from cubeyard.dsl.mentions import has_mention
from cubeyard.dsl.mistakes import here
from cubeyard.dsl.names import slug
from cubeyard.dsl.options import Options, is_quantity
from cubeyard.dsl.sources import Source
from cubeyard.dsl.tree import Declared, Leaf, Work, trace_for
from cubeyard.dsl.values import Value, source_of, text_of
from cubeyard.workflow.problems import InvalidDocumentError

Action = Literal["create", "apply", "get", "patch", "replace", "delete"]


@dataclass(frozen=True)
class ResourceWork(Work):
    manifest: Source
    fields: Mapping[str, Any]
    """The others of Argo's `resource`."""


class ResourceOp(Task):
    """Does `action` with `manifest`. `outputs` gives a JSONPath for each output, beside `name`."""

    def __init__(  # type: ignore[misc]
        self,
        name: str,
        manifest: Mapping[str, Any] | str,
        *,
        action: Action = "create",
        success_condition: str = "",
        failure_condition: str = "",
        merge_strategy: Literal["strategic", "merge"] | None = None,
        outputs: Mapping[str, str] | None = None,
        owned: bool = False,
        **options: Unpack[Options],
    ) -> None:
        trace_for("dsl.ResourceOp")
        body = _read(manifest) if isinstance(manifest, str) else manifest
        if action not in get_args(Action):
            here().report(f"The action must be one of {', '.join(get_args(Action))}, but is {action!r}.")
        if not isinstance(body, Mapping) or not {"apiVersion", "kind", "metadata"} <= body.keys():
            here().refuse("A manifest is a dict with apiVersion, kind and metadata, or its YAML.")
        paths = {} if action == "delete" else {"name": "{.metadata.name}", **(outputs or {})}
        if any(
            not isinstance(each, str) or has_mention(each)
            for each in (success_condition, failure_condition, *paths.values())
        ):
            here().refuse("The conditions and outputs of a ResourceOp must be strings that are known now.")
        fields = {
            "action": action,
            "mergeStrategy": merge_strategy,
            "setOwnerReference": owned,
            "successCondition": success_condition,
            "failureCondition": failure_condition,
        }
        source = text_of(source_of(dict(body)))
        declared = {each: Declared("any", path) for each, path in paths.items()}
        leaf = Leaf(
            name=str(name), work=ResourceWork(source, fields), arguments={"manifest": source}, declared=declared
        )
        super().__init__(add_leaf(leaf, {"name": name, **options}, "dsl.ResourceOp"))


class VolumeOp(ResourceOp):
    """Makes a volume claim, which goes with the run unless `keep` is set. Its `.output` is the name to mount."""

    def __init__(  # type: ignore[misc]
        self,
        name: str,
        size: "str | Value",
        *,
        access_modes: Sequence[str] = ("ReadWriteOnce",),
        storage_class: "str | Value | None" = None,
        keep: bool = False,
        **options: Unpack[Options],
    ) -> None:
        if not isinstance(size, Value) and not (isinstance(size, str) and (has_mention(size) or is_quantity(size))):
            here().report(f"The size of a volume must be such as '10Gi', but is {size!r}.")
        modes = [access_modes] if isinstance(access_modes, str) else list(access_modes)
        spec = {"accessModes": modes, "resources": {"requests": {"storage": size}}}
        manifest = {
            "apiVersion": "v1",
            "kind": "PersistentVolumeClaim",
            "metadata": {"generateName": f"{slug(str(name)) or 'volume'}-"},
            "spec": spec if storage_class is None else {**spec, "storageClassName": storage_class},
        }
        super().__init__(name, manifest, owned=not keep, **options)


def _read(text: str) -> object:
    from cubeyard.workflow.reading import read_documents

    try:
        documents = read_documents(text.encode(), "the manifest")
    except InvalidDocumentError as error:
        here().refuse(f"The manifest cannot be read: {error}")
    return documents[0].body if len(documents) == 1 else None
