"""`dsl.importer`: a task that finds the files and takes their checksum, by which the cache knows them."""

import re
from dataclasses import dataclass, replace
from typing import Any

from cubeyard.dsl.literals import EMPTY_VARIABLE, TITLE, escape, quoted
from cubeyard.dsl.names import INPUTS_FOLDER, OUTPUTS_FOLDER
from cubeyard.dsl.texts import Computed, as_field, without_empty
from cubeyard.kubeflow import artifacts
from cubeyard.kubeflow.parameters import compiled_value
from cubeyard.kubeflow.parts import Part
from cubeyard.kubeflow.placeholders import resolved
from cubeyard.kubeflow.scopes import Call
from cubeyard.kubeflow.templates import Inputs, Producer, Written, carrier
from cubeyard.kubeflow.values import Constant, Dynamic, Value, escaped, json_string, json_value, plain_field, text_of
from cubeyard.workflow.validation.report import quote

IMAGE = "busybox:1.37"
_SOURCES = {"storage": "^(?:minio|s3|gs)://", "web": "^https?://", "workspace": "^(?:file://)?/workspaces/"}
_ADVICE = "Give minio://, s3:// or gs:// with a key in the project's storage, an http(s) address, or a workspace path."
_SOURCE, _FILES, _DESCRIPTION = f"{INPUTS_FOLDER}/source", f"{OUTPUTS_FOLDER}/files", f"{OUTPUTS_FOLDER}/description"
_SCRIPT = """\
source=$1 copy=$2 file=$3 uri=$4 key=$5 run=$6 rest=$7
[ -e "$source" ] || { echo "There is nothing to import at $uri. $8" >&2; exit 1; }
[ -z "$copy" ] || cp -RL "$source" "$copy"
if command -v sha256sum > /dev/null; then sum=sha256sum; else sum='shasum -a 256'; fi
if [ -d "$source" ]; then
  digest=$(cd "$source" && find -L . -type f -exec $sum {} + | LC_ALL=C sort | $sum)
else
  digest=$($sum < "$source")
fi
printf '[{"digest": "%s", "key": %s, %s]' "${digest%% *}$run" "$key" "${rest#?}" > "$file"
"""


@dataclass(frozen=True)
class _Import:
    call: Call
    importer: Part
    output: str
    uri: Value
    metadata: Value
    iteration: Value

    def inside(self, inputs: Inputs) -> "_Import":
        return replace(
            self,
            uri=inputs.take("parameters", "uri", self.uri, show=True),
            metadata=inputs.take("parameters", "metadata", self.metadata, show=True),
            iteration=inputs.take_aside("iterations", self.iteration),
        )


def write_importer(call: Call, inputs: Inputs, importer: Part) -> Written:
    output = next(iter((call.component / "outputDefinitions" / "artifacts").members()), "artifact")
    address, metadata = importer / "artifactUri", importer / "metadata"
    given = call.given("parameters", (address / "runtimeParameter").text or "uri")
    uri = given or Constant((address / "constant").text)  # of an f-string, only the task's own copy is usable
    described = resolved(compiled_value(metadata.value or {}), metadata, call.resolve)
    iteration = call.scope.iteration() if output in call.collections else Constant("")
    wanted = _Import(call, importer, output, uri, described, iteration).inside(inputs)
    start = uri.text if isinstance(uri, Constant) else uri.starts
    source = next((name for name, pattern in _SOURCES.items() if re.match(pattern, start)), None)
    if source is None and (isinstance(uri, Constant) or "://" in start):
        address.refuse(f"An importer cannot read {quote(start)}.", _ADVICE)
    written = _from(source, wanted, call.new_template()) if source else _from_any(wanted)
    written.readers["artifacts", output] = artifacts.reader(output)
    return written


def _from_any(wanted: _Import) -> Written:
    """An artifact's kind of location cannot be computed, so there is a task for each."""
    template, tasks, uri = wanted.call.new_template(), [], text_of(wanted.uri)
    for source, pattern in _SOURCES.items():
        inputs, inner = Inputs(), wanted.call.new_template(f"--{source}")
        inner["annotations"][TITLE] += f" ({source})"
        _from(source, wanted.inside(inputs), inner)
        inner["inputs"] = {"parameters": inputs.declared(), **inner["inputs"]}
        others = "|".join(each for each in _SOURCES.values() if each != pattern)
        when = f"!({uri} matches {quoted(others)})" if source == "workspace" else f"{uri} matches {quoted(pattern)}"
        call = {"template": inner["name"], "when": Computed(when).tag(), "arguments": inputs.arguments()}
        tasks.append({"name": source, **call})
    texts = ", ".join(artifacts.reader(wanted.output)(Producer(source, True)).expression for source in _SOURCES)
    output = {"name": carrier("artifacts", wanted.output), "valueFrom": {"expression": f"find([{texts}], # != '[]')"}}
    template |= {"outputs": {"parameters": [output]}, "dag": {"tasks": tasks}}
    return Written(template)


def _from(source: str, wanted: _Import, template: dict[str, Any]) -> Written:
    """What lies in the storage stays there, unless a loop collects it."""
    uri, collection = text_of(wanted.uri), wanted.call.collections.get(wanted.output, "")
    copies = source != "storage" or bool(collection)
    stored_at = Dynamic(f"trim(sprig.regexReplaceAll('^[^/]*//[^/]*', {uri}, ''), '/')")
    ending = f"last(split(trim(split({uri}, '?')[0], '/'), '/'))"
    name = Computed(f"sprig.regexReplaceAll('^[.]*$|[^-\\\\w.]', {ending}, '_')").tag()
    key = f"{artifacts.output_folder(collection, plain_field(wanted.iteration))}/{name}"
    location = {"storage": {"s3": {"key": plain_field(stored_at)}}, "web": {"http": {"url": plain_field(wanted.uri)}}}
    fetched = {"name": "source", "path": _SOURCE, **artifacts.AS_THEY_ARE}
    staged = [fetched | location[source]] if source in location else []
    kind = (wanted.importer / "typeSchema" / "schemaTitle").text or "system.Artifact"
    rest = json_value({"name": wanted.output, "type": kind, "metadata": json_string(wanted.metadata)})
    words = [
        _SOURCE if staged else _word(_without_scheme(wanted.uri)),
        _FILES if copies else "",
        _DESCRIPTION,
        _word(wanted.uri),
        f'"{key}"' if copies else _word(Dynamic(f"toJson({stored_at.expression})")),
        "{{workflow.uid}}" if (wanted.importer / "reimport").value else "",
        _word(rest),
        _ADVICE,
    ]
    container = {
        "image": IMAGE,
        "command": ["sh", "-ec", escape(_SCRIPT), "sh", *words],
        "env": [{"name": EMPTY_VARIABLE, "value": ""}],
        "volumeMounts": [{"name": "task--outputs", "mountPath": OUTPUTS_FOLDER}],
        "terminationMessagePolicy": "FallbackToLogsOnError",
    }
    outputs = {
        "parameters": [{"name": carrier("artifacts", wanted.output), "valueFrom": {"path": _DESCRIPTION}}],
        "artifacts": copies and [artifacts.stored_output(wanted.output, _FILES, key)],
    }
    volumes = [{"name": "task--outputs", "emptyDir": {}}]
    template |= {"inputs": without_empty({"artifacts": staged}), "outputs": without_empty(outputs)}
    template |= {"container": container, "volumes": volumes}
    return Written(template, files={wanted.output} if copies else set())


def _word(value: Value) -> str:
    return as_field([escaped(value)])


def _without_scheme(uri: Value) -> Value:
    if isinstance(uri, Constant):
        return Constant(uri.text.removeprefix("file://"))
    return Dynamic(f"trimPrefix({uri.expression}, 'file://')")
