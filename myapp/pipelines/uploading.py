"""From an Argo or KFP file to a version's content, with its run form."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from sqlalchemy.orm import Session

from cubeyard.dsl.literals import is_marked, unescape
from cubeyard.kubeflow import translated
from cubeyard.workflow.document import Document
from cubeyard.workflow.library import Library, effective_spec
from cubeyard.workflow.normalizing import as_workflow, normalized
from cubeyard.workflow.problems import InvalidDocumentError, Problem
from cubeyard.workflow.reading import read_documents
from cubeyard.workflow.scalars import unusable_character
from cubeyard.workflow.validation import validate
from myapp.names import NAME_LENGTH
from myapp.pipelines.archives import pipeline_file
from myapp.pipelines.content import Content, content_from_graph
from myapp.pipelines.exporting import carried_graph
from myapp.pipelines.naming import GRAPH_ANNOTATION
from myapp.pipelines.run_identity import with_run_identity
from myapp.projects.objects import stored_templates
from myapp.runs.preparing import main_document, problems_of_supplied
from myapp.templates.spec import Argument
from myapp.templates.values import problem_with

_KFP_SPEC = "pipelines.kubeflow.org/pipeline_spec"
_KFP_TYPES: dict[str, dict[str, Any]] = {
    **{name: {"type": "number", "integer": True} for name in ("integer", "int")},
    "float": {"type": "number"},
    **{name: {"type": "choice", "choices": ["True", "False"]} for name in ("boolean", "bool")},  # as KFP spells them
    **{name: {"type": "json"} for name in ("jsonarray", "jsonobject", "list", "dict")},
}


class Upload(NamedTuple):
    content: Content
    name: str
    """What the file calls itself."""
    description: str


def read_upload(session: Session, project_id: int, data: bytes, file: str) -> Upload:
    """Raises InvalidDocumentError with every problem. It only reads."""
    documents, _, pipeline_spec = translated(read_documents(*pipeline_file(data, file)))
    documents = list(map(with_run_identity, documents))
    _refuse_what_cannot_be_kept(documents)
    main = main_document(documents)
    others = [each for each in documents if each is not main]
    stored = stored_templates(session, project_id)
    library = Library([*stored, *documents])
    problems = [*validate(main, library), *(one for each in others for one in problems_of_supplied(each, library))]
    if errors := [problem for problem in problems if problem.severity == "error"]:
        raise InvalidDocumentError(dict.fromkeys(errors))

    workflow = normalized(as_workflow(main.body))
    metadata = normalized(main.body).get("metadata", {})
    annotations = metadata.get("annotations", {})
    carried = carried_graph(annotations)
    if carried and main.kind == "Workflow" and not others and not metadata.get("labels"):
        content = content_from_graph(session, project_id, carried.graph)
        if content.workflow and is_marked(annotations) and normalized(content.workflow)["spec"] == workflow["spec"]:
            return Upload(content, carried.name, "")

    spec = effective_spec(workflow, Library(map(normalized, [*stored, *(each.body for each in documents)])))
    if not spec.get("entrypoint"):
        problem = Problem("The file has no entry point, so it cannot run.", "Add spec.entrypoint.", file=main.file)
        raise InvalidDocumentError([problem])
    described = _kfp_description(annotations)
    inputs = described.get("inputs")
    kfp_inputs = (
        {_text(each, "name"): each for each in inputs if isinstance(each, dict)} if isinstance(inputs, list) else {}
    )
    declared = spec.get("arguments", {}).get("parameters", [])
    form = [_form_field(each, kfp_inputs.get(each["name"], {}), is_marked(annotations)) for each in declared]
    bodies = [each.body for each in others]
    content = Content(parameters=form, workflow=_as_kept(main.body), library=bodies, pipeline_spec=pipeline_spec)
    name = _text(described, "name") or metadata.get("name") or metadata.get("generateName", "").rstrip("-")
    description = _text(described, "description") or annotations.get("workflows.argoproj.io/description", "")
    return Upload(content, name.replace("/", "-")[:NAME_LENGTH].strip() or "pipeline", description.strip()[:4096])


def _refuse_what_cannot_be_kept(documents: list[Document]) -> None:
    for document in documents:
        if document.kind == "Secret":
            message = "The file holds a Secret, and every member of the project can read a pipeline."
            fix = "Take it out, and store it with `cubeyard apply`."
        elif "implementation" in document.body and not document.kind:
            message, fix = "The file is a component, not a pipeline.", "Import it as a job template."
        else:
            continue
        raise InvalidDocumentError([Problem(message, fix, file=document.file, line=document.line_of(()))])


def _as_kept(body: Mapping[str, Any]) -> dict[str, Any]:
    """Without the state of an earlier run, or a graph that no longer matches."""
    kept = {key: value for key, value in body.items() if key != "status"}
    if annotations := (kept.get("metadata") or {}).get("annotations"):
        rest = {name: value for name, value in annotations.items() if name != GRAPH_ANNOTATION}
        kept["metadata"] = {**kept["metadata"], "annotations": rest}
    return kept


def _kfp_description(annotations: Mapping[str, str]) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(described := json.loads(annotations.get(_KFP_SPEC, "")), dict):
            return described
    return {}


def _text(fields: Mapping[str, Any], name: str) -> str:
    value = fields.get(name)
    return value if isinstance(value, str) and not unusable_character(value) else ""


def _form_field(parameter: Mapping[str, Any], kfp: Mapping[str, Any], literal: bool) -> Argument:
    """A `literal` Workflow is one of ours: it spells booleans as JSON does, and gives an optional None as empty."""
    shown = unescape if literal else str
    given = parameter.get("value", parameter.get("default"))
    default = None if given is None else shown(given)
    if literal and given is not None and ("{{" in given or (kfp.get("optional") is True and not default)):
        default = None  # the form leaves it out, unless the user fills it in
    plain = Argument(
        name=parameter["name"],
        type="code" if "\n" in (default or "") else "text",
        default=default,
        required=given is None and "valueFrom" not in parameter,
        help=shown(parameter.get("description", "")) or _text(kfp, "description"),
    )
    listed = kfp.get("choices")
    choices = [each for each in listed if isinstance(each, str)] if isinstance(listed, list) else []
    if choices := list(map(shown, parameter.get("enum", []))) or choices:
        return plain.model_copy(update={"type": "choice", "choices": choices})
    type_name = _text(kfp, "type").lower()
    if (typing := {"type": "boolean"} if literal and type_name == "boolean" else _KFP_TYPES.get(type_name)) is None:
        return plain
    typed = plain.model_copy(update={**typing, "default": default or None})  # KFP gives an optional one ''
    return plain if typed.default and problem_with(typed, typed.default) else typed
