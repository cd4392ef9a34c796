"""The template that does one task's work."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from cubeyard.dsl.compiling import settings
from cubeyard.dsl.compiling.bodies import Body, function_body, manifest_text, output_path
from cubeyard.dsl.compiling.commands import container_body
from cubeyard.dsl.compiling.inputs import Inputs
from cubeyard.dsl.compiling.scopes import Scope, output_name
from cubeyard.dsl.compiling.settings import seconds
from cubeyard.dsl.containers import ContainerWork
from cubeyard.dsl.functions import FunctionWork
from cubeyard.dsl.gangs import annotations_of
from cubeyard.dsl.job_templates import WaitingWork
from cubeyard.dsl.launching import SOURCE_LINES, shared_code
from cubeyard.dsl.literals import EMPTY_VARIABLE, escape
from cubeyard.dsl.names import GANG_PACKAGES, JSON_OUTPUTS, OUTPUTS_FOLDER
from cubeyard.dsl.resources import ResourceWork
from cubeyard.dsl.sources import Source
from cubeyard.dsl.texts import member, without_empty
from cubeyard.dsl.tree import Leaf
from cubeyard.workflow.gangs import gang_annotations

MAX_WORD_BYTES = 120_000
"""Linux allows 128 KiB."""


class LeafCall:
    """Making it reads the task's arguments. Its outputs are known only when every other task has been read."""

    def __init__(self, leaf: Leaf, scope: Scope) -> None:
        self._leaf, self._scope, self._inputs = leaf, scope, Inputs(leaf, scope)
        self.arguments, self.artifacts = self._inputs.arguments, self._inputs.artifacts
        self._annotations: dict[str, Any] = dict(getattr(leaf.work, "annotations", {}))
        self._body: Body | None = None
        self._fields = self._work()

    def template(self, shown: Mapping[str, str]) -> dict[str, Any]:
        inputs = {
            "parameters": [{"name": name} for name in self.arguments],
            "artifacts": list(self._inputs.files.values()),
        }
        template = {
            "annotations": without_empty({**shown, **self._annotations}),
            "inputs": without_empty(inputs),
            "outputs": self._outputs(),
        }
        template = without_empty(template) | self._fields
        if self._body and self._leaf.options.get("cache"):
            template["memoize"] = self._memoize(template)
        return template

    def _work(self) -> dict[str, Any]:
        work, inputs = self._leaf.work, self._inputs
        common = without_empty(settings.template_fields(self._leaf.options))
        if isinstance(work, ResourceWork):
            return {
                "resource": without_empty({**work.fields, "manifest": manifest_text(work.manifest, inputs)}),
                **common,
            }
        if isinstance(work, FunctionWork):
            self._annotations |= JSON_OUTPUTS
            self._body = function_body(work, inputs)
        elif isinstance(work, ContainerWork):
            self._body = container_body(work, inputs)
        else:
            assert isinstance(work, WaitingWork)
            for name, source in self._leaf.arguments.items():
                (inputs.unplaced_file if name in work.files else inputs.escaped)(name, source)
            return {"suspend": {}}
        for name, digest in self._leaf.digests.items():
            inputs.json(name, digest)
        return self._container(self._body) | common

    def _container(self, body: Body) -> dict[str, Any]:
        leaf, options, fill = self._leaf, self._leaf.options, self._inputs.option
        self._annotations |= settings.accelerator_annotations(options)
        self._annotations |= self._gang(body)
        if any(len(word.encode(errors="replace")) > MAX_WORD_BYTES for word in body.command):
            leaf.place.report(
                f"The code or a word of {leaf.name} is longer than {MAX_WORD_BYTES:,} bytes.", "Put it in the image."
            )
        volumes, mounts = settings.volumes(options, fill)
        if isinstance(leaf.work, ContainerWork) and any(not each.path for each in leaf.declared.values()):
            volumes.append({"name": "outputs", "emptyDir": {}})  # so that the folder exists in every image
            mounts.append({"name": "outputs", "mountPath": OUTPUTS_FOLDER})
        variables = {each["name"]: each for each in (*body.variables, *settings.variables(options, fill))}
        container = {
            "image": body.image if options.get("image") is None else fill("image--name", options["image"]),
            # Not in `args`: Argo moves long ones into a file, where Kubernetes would not unescape them.
            "args" if body.uses_entrypoint else "command": body.command,
            "env": [{"name": EMPTY_VARIABLE, "value": ""}, *variables.values()],
            "volumeMounts": mounts,
            **settings.container_fields(options),
        }
        return without_empty({"container": without_empty(container), "volumes": volumes})

    def _gang(self, body: Body) -> dict[str, str]:
        leaf, given = self._leaf, annotations_of(self._leaf.options.get("gang"))
        if given and body.gang:
            leaf.place.report(f"{leaf.name} is a gang by its template.", "Give its size as arguments, and no gang=.")
        if given and isinstance(leaf.work, FunctionWork) and (packages := leaf.options.get("packages")):
            body.variables.append({"name": GANG_PACKAGES, "value": escape(json.dumps(list(packages)))})
        filled = {name: self._inputs.option(f"gang--{n}", each) for n, (name, each) in enumerate(given.items())}
        return body.gang or filled

    def _outputs(self) -> dict[str, Any]:
        leaf, extras = self._leaf, self._body.artifacts if self._body else {}
        parameters, artifacts = [], {name: {"path": output_path(name), **fields} for name, fields in extras.items()}
        read = {key for key, output in leaf.outputs.items() if output in self._scope.read}
        for name, declared in leaf.declared.items():
            path = declared.path or output_path(name)
            kept = declared.kept_as or ("file" if Source(declared.type).is_file and not declared.is_staged else "value")
            if kept == "value" or (name, "value") in read:
                source: dict[str, Any] = {"path": path} if self._body else {"jsonPath": path}
                source = {"supplied": {}} if "suspend" in self._fields else source
                parameters.append({"name": output_name(name), "valueFrom": source})
            if kept == "file" or (name, "file") in read:
                artifacts[name] = {**artifacts.get(name, {}), "path": path}
        listed = [{"name": output_name(name), **fields} for name, fields in artifacts.items()]
        return without_empty({"parameters": parameters, "artifacts": listed})

    def _memoize(self, template: dict[str, Any]) -> dict[str, Any]:
        """The cache is named for the code and the image, and its keys for the inputs."""
        container = template["container"]
        work = [container.get(name) for name in ("image", "command", "args", "volumeMounts")]
        work += [[each for each in container["env"] if each["name"] != SOURCE_LINES]]
        work += [template.get(name) for name in ("inputs", "outputs", "volumes")]
        work += [gang] if (gang := gang_annotations(template.get("annotations"))) else []
        work += [shared_code([container.get("command", ())])]
        digest = hashlib.sha256(json.dumps(work, sort_keys=True).encode()).hexdigest()
        values = ", ".join(member("inputs.parameters", name) for name in self.arguments)
        age = seconds(self._leaf.options.get("cache_max_age"))
        return {
            "key": f"{{{{=sprig.sha256sum(toJson([{values}]))}}}}",
            **({"maxAge": f"{age}s"} if age else {}),
            "cache": {"configMap": {"name": f"cubeyard-cache-{digest[:32]}"}},
        }
