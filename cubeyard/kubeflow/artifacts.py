"""Artifacts pass between tasks by description, since Argo can neither collect them nor carry their metadata.

A description is a JSON list, which is empty if there is no artifact. Each entry has the `key` of the files in the
project's storage, a `name`, a `type`, and the `metadata` as JSON text. It may have a `uri` that lies elsewhere, and a
`digest` that stands for its content in place of the key. A list's files are fetched as the folder that holds them all.
"""

from dataclasses import dataclass
from typing import Any

from cubeyard.dsl.literals import quoted
from cubeyard.dsl.names import OUTPUTS_FOLDER, input_path, value_name
from cubeyard.dsl.texts import Computed
from cubeyard.kubeflow.templates import Producer, Reader, carrier
from cubeyard.kubeflow.values import Constant, Dynamic, Value, applied, json_pieces

NO_ARTIFACTS = Constant([])
AS_THEY_ARE: dict[str, Any] = {"archive": {"none": {}}}
_NO_KEY = "(workflow.name + '/no--artifact')"


def output_path(name: str) -> str:
    return f"{OUTPUTS_FOLDER}/{value_name(name)}"


def output_folder(collection: str = "", iteration: str = "") -> str:
    """Where one pod's artifacts go. Those that a loop collects lie apart from all others, by iteration."""
    return "{{workflow.name}}/" + (f"{collection}{iteration}/" if collection else "") + "{{pod.name}}"


def stored_output(name: str, path: str, key: str) -> dict[str, Any]:
    """It is optional, since an artifact may be nothing but metadata."""
    return {"name": value_name(name), "path": path, "optional": True, **AS_THEY_ARE, "s3": {"key": key}}


def reader(name: str) -> Reader:
    def read(producer: Producer) -> Dynamic:
        return Dynamic(producer.output(carrier("artifacts", name), "[]"))

    return read


def identity(description: str) -> str:
    """An expression for what makes the artifacts the same to the cache."""
    return f"map(fromJSON({description}), [#.digest ?? #.key, #.uri, #.metadata])"


def common_folder(description: Dynamic) -> Dynamic:
    """What the first and the last of the sorted keys share, all do."""
    keys = f"map(sort(map(fromJSON({description.expression}), #.key)), split(#, '/'))"
    pairs = applied(keys, "len(#) == 0 ? [] : [first(#), last(#)]")
    shared = "findIndex(0..len(p[0]) - 1, # == len(p[0]) - 1 || p[0][#] != p[1][#])"
    return Dynamic(f"(let p = {pairs}; len(p) == 0 ? {_NO_KEY} : join(take(p[0], {shared}), '/'))")


def _ending(key: str) -> str:
    """Programs go by a file's ending. A folder for its whole name would be closed to an image's user."""
    return f"sprig.regexFind('([.][A-Za-z0-9]+)*$', {key})"


@dataclass(frozen=True)
class Staged:
    """An input of a container. Its expressions give escaped text."""

    name: str
    description: Dynamic
    folder: Value | None
    """Of a list."""

    def declared(self) -> dict[str, Any]:
        path = input_path(self.name)
        if isinstance(self.folder, Dynamic):
            key = self.folder.expression
        else:
            key = f"(first(map(fromJSON({self.description.expression}), #.key)) ?? {_NO_KEY})"
            path += Computed(_ending(key)).tag()
        readable = {"mode": 0o755, "recurseMode": True}  # for an image whose user is not root
        where = {"s3": {"key": Computed(key).tag()}, "path": path}
        return {"name": value_name(self.name), **where, "optional": True, **AS_THEY_ARE, **readable}

    @property
    def present(self) -> str:
        return f"{self.description.escaped} != '[]'"

    def first(self, what: str) -> Computed:
        return Computed(f"(first(map(fromJSON({self.description.escaped}), {what})) ?? '')")

    @property
    def uri(self) -> str:
        """Of the entry `#`."""
        rest = f"trimPrefix(#.key, {self.folder.escaped})" if isinstance(self.folder, Dynamic) else _ending("#.key")
        return f"#.uri ?? ({quoted(input_path(self.name))} + {rest})"

    def as_json(self) -> Computed:
        """The list as Kubeflow gives it to a program."""
        entry = {
            "name": Computed("toJson(#.name)"),
            "type": {"schemaTitle": Computed("toJson(#.type)")},
            "uri": Computed(f"toJson({self.uri})"),
            "metadata": Computed("#.metadata"),
        }
        text = " + ".join(quoted(each) if isinstance(each, str) else each.expression for each in json_pieces(entry))
        return Computed(f"'[' + join(map(fromJSON({self.description.escaped}), {text}), ', ') + ']'")
