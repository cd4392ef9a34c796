"""The smallest file that the compiler would write, for tests to change."""

import yaml

from cubeyard.kubeflow import translated
from cubeyard.workflow.reading import read_documents
from cubeyard.workflow.validation import validate

TASK = "root.dag.tasks.say"
COMPONENT = "components.comp-say"
CONTAINER = "deploymentSpec.executors.exec-say.container"
KUBERNETES = "platforms.kubernetes.deploymentSpec.executors.exec-say"
_SPEC = """
components:
  comp-say:
    executorLabel: exec-say
    inputDefinitions: {parameters: {text: {parameterType: STRING}}}
deploymentSpec:
  executors:
    exec-say:
      container: {image: busybox, command: [echo, "{{$.inputs.parameters['text']}}"]}
pipelineInfo: {name: greeting}
root:
  dag:
    tasks:
      say:
        componentRef: {name: comp-say}
        inputs: {parameters: {text: {componentInputParameter: word}}}
        taskInfo: {name: say}
  inputDefinitions: {parameters: {word: {parameterType: STRING, isOptional: true, defaultValue: hello}}}
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
"""


def spec(changes=None):
    """YAML, with each value put at its dotted path."""
    documents = [yaml.safe_load(_SPEC), {}]
    for path, value in (changes or {}).items():
        *way, last = path.split(".")
        holder = documents[path.startswith("platforms")]
        for key in way:
            holder = holder.setdefault(key, {})
        holder[last] = value
    return yaml.safe_dump_all(filter(None, documents))


def translation(text):
    done = translated(read_documents(text.encode(), "p.yaml"))
    assert validate(done.documents[0]) == []
    return done


def workflow(changes=None):
    return translation(spec(changes)).documents[0].body


def template(changes=None):
    return workflow(changes)["spec"]["templates"][1]
