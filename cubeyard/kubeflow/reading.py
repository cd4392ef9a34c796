"""Finds a compiled pipeline among a file's documents, and checks its shape."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import yaml

from cubeyard.kubeflow.parts import Part
from cubeyard.kubeflow.schema import PIPELINE, PLATFORMS, check_shape
from cubeyard.workflow.document import Document
from cubeyard.workflow.validation.report import Origin, Place, Report, quote

_WRAPPED = ("pipeline_spec", "pipelineSpec")
_WRAPPED_PLATFORMS = ("platform_spec", "platformSpec")
_SCHEMA_VERSION = "2.1.0"
_RESOLVER = yaml.resolver.Resolver()


@dataclass(frozen=True)
class Source:
    pipeline: Part
    platforms: Part
    """The second document, which kfp-kubernetes adds."""

    @property
    def kubernetes(self) -> Part:
        return self.platforms / "platforms" / "kubernetes"

    def as_sent(self) -> dict[str, Any]:
        """In the form that Kubeflow's API has it."""
        if not self.platforms.value:
            return dict(self.pipeline.value)
        return {"pipeline_spec": self.pipeline.value, "platform_spec": self.platforms.value}


def is_pipeline_spec(body: Mapping[str, Any]) -> bool:
    """Also true of the wrappers `{pipelineSpec}` and `{pipeline_spec, platform_spec}`."""
    return "kind" not in body and any(key in body for key in ("pipelineInfo", "deploymentSpec", *_WRAPPED))


def is_platform_spec(body: Mapping[str, Any]) -> bool:
    return "kind" not in body and "platforms" in body and not is_pipeline_spec(body)


def read_source(documents: Sequence[Document], report: Report) -> Source:
    """Takes a pipeline's document, and its platform's if it has one."""
    wholes = [Part(_as_compiled(each), Place(Origin(report, each))) for each in documents]
    pipelines = [whole for whole in wholes if not is_platform_spec(whole.value)] or wholes[:1]
    platforms = [whole for whole in wholes if is_platform_spec(whole.value)]
    for extra in (*pipelines[1:], *platforms[1:]):
        extra.refuse("A second pipeline starts here.", "Give each a file of its own.")
    pipeline = whole = pipelines[0]
    if wrapped := next((whole / key for key in _WRAPPED if whole / key), None):
        pipeline = wrapped
        platforms += [whole / key for key in _WRAPPED_PLATFORMS if whole / key]
        check_shape(whole, dict.fromkeys((*_WRAPPED, *_WRAPPED_PLATFORMS), object))
    source = Source(pipeline, platforms[0] if platforms else whole / "platforms")
    if (version := pipeline / "schemaVersion").text not in ("", _SCHEMA_VERSION):
        message = f"The `schemaVersion` {quote(version.text)} is not supported, only {_SCHEMA_VERSION}."
        version.refuse(message, "Compile the pipeline with kfp 2.")
    else:
        check_shape(pipeline, PIPELINE)
        check_shape(source.platforms, PLATFORMS)
    return source


def _as_compiled(document: Document) -> Any:
    return document.body if document.source is None or document.is_json else _respelled(document.body, document.source)


def _respelled(value: Any, written: Any) -> Any:
    """The compiler leaves texts such as `1e-3` and `0148` unquoted, since its YAML takes them for no numbers."""
    if isinstance(value, dict):
        return {key: _respelled(member, written[key]) for key, member in value.items()}
    if isinstance(value, list):
        return list(map(_respelled, value, written))
    if type(value) not in (int, float):
        return value
    tag = _RESOLVER.resolve(yaml.ScalarNode, written, (True, False))  # type: ignore[no-untyped-call]
    return str(written) if tag == _RESOLVER.DEFAULT_SCALAR_TAG else value
