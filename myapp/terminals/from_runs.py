"""The scene of a run's task."""

from collections.abc import Iterator, Mapping
from typing import Any, cast

from sqlalchemy.orm import Session

from cubeyard.workflow.library import with_defaults
from cubeyard.workflow.models import EnvVar, Outputs, Template, Volume, WorkflowSpec
from myapp.accounts.actors import Actor
from myapp.cipher import Cipher
from myapp.engine.pods import claim_volumes
from myapp.engine.state import UNSUCCESSFUL, Node, NodeType, Phase, RunState
from myapp.errors import ConflictError
from myapp.runs.documents import stored_document
from myapp.runs.driving.objects import RunObjects
from myapp.runs.manifests import is_whole, recorded_manifest, written_template
from myapp.runs.models import Run, RunNode
from myapp.runs.queries import nodes_of
from myapp.runs.selecting import select_nodes
from myapp.runs.steering import loss_of_claims
from myapp.terminals.rehearsing import first_pod, spec_of
from myapp.terminals.scenes import Scene, main_of, no_container, scene_of

_NO_TASKS = {"HTTP": "an HTTP request", "Suspend": "a wait"}
_AROUND_THE_TASK = ("memoize", "synchronization", "retryStrategy")


def scene_from_run(
    session: Session, cipher: Cipher, actor: Actor, run: Run, chosen: RunNode, cluster: str | None
) -> Scene:
    """For a terminal on `cluster`."""
    node, container = _task_behind(session, run, chosen)
    stored = stored_document(session, run)
    spec = spec_of(stored.workflow, stored.library)
    if (manifest := recorded_manifest(session, node)) and is_whole(manifest):
        template, volumes = manifest["template"], manifest.get("volumes", [])
    else:
        template, volumes = _made_again(session, cipher, run, node, spec)
    scene = scene_of(f"{node.label} of the run {run.name}", template, volumes, spec, container)
    main = main_of(scene["template"])
    platform = {"CUBEYARD_RUN_ID": run.uid, "CUBEYARD_TRACE_ID": run.trace_id, "ARGO_WORKFLOW_NAME": run.name}
    own = {each["name"] for each in main.get("env", [])}
    main["env"] = [*(EnvVar(name=k, value=v) for k, v in platform.items() if k not in own), *main.get("env", [])]
    claims = [each["persistentVolumeClaim"]["claimName"] for each in claim_volumes(run.name, cast(WorkflowSpec, spec))]
    if claims and (reason := _why_not_its_claims(session, actor, run, cluster)):
        _empty_claims(scene, claims, reason)
    if claims or stored.encrypted_secrets or any("Template" not in each["kind"] for each in stored.library):
        scene["run_id"] = run.id
    return scene


def _task_behind(session: Session, run: Run, node: RunNode) -> tuple[RunNode, str | None]:
    """The node of its pod, and the container that is meant if it has several."""
    nodes = select_nodes(run, None, node.attempt if node.replaced else None).order_by(RunNode.number.desc())
    if node.type == "Retry":
        node = session.scalar(nodes.filter_by(owner_id=node.node_id, type="Pod").limit(1)) or node
    if node.type == "Container":
        return session.scalars(nodes.filter_by(node_id=node.owner_id).limit(1)).one(), node.display_name
    if node.type in _NO_TASKS:
        raise no_container(node.label, _NO_TASKS[node.type])
    if node.type == "Skipped":
        why = f": {node.cause.rstrip('.')}" if node.cause else f" ({node.phase})"
        raise ConflictError(f"{node.label} never had a container, so there is nothing to open a shell in{why}.")
    if node.type != "Pod":
        raise ConflictError(f"{node.label} is a {node.type} node, which has no container. Name a task inside it.")
    failed = nodes.filter_by(owner_id=node.node_id, type="Container").where(RunNode.phase.in_(map(str, UNSUCCESSFUL)))
    first = min(
        session.scalars(failed), key=lambda each: (each.finished_at or each.started_at, each.number), default=None
    )
    return node, first.display_name if first else None


def _made_again(
    session: Session, cipher: Cipher, run: Run, node: RunNode, spec: Mapping[str, Any]
) -> tuple[Template, list[Volume]]:
    """From its template and its inputs. A pod on a cluster is no guide: it mounts its runner's private workspace."""
    stored = stored_document(session, run)
    written: Any = _inline_template(session, run, node) or written_template(session, run, node)
    template = _without(with_defaults(written, spec.get("templateDefaults")), *_AROUND_THE_TASK)
    template["name"] = template.get("name") or "task"
    if attempt := node.details.get("retried") and node.name.rpartition("(")[2].rstrip(")"):
        template = _with_text(template, "{{retries}}", attempt)
    alone = _without(spec, "templateDefaults", *_AROUND_THE_TASK)
    alone |= {"templates": [template], "entrypoint": template["name"]}
    # The engine keeps the inputs of a node that it finds, so they are not filled in a second time.
    root = Node(0, run.name, run.name, run.name, NodeType.POD, Phase.PENDING, node.started_at)
    root.inputs = node.details.get("inputs")
    state = RunState(outputs=cast(Outputs, run.outputs or {}), parameters=run.parameters, nodes=[root], next_number=1)
    config_maps = RunObjects(stored, run.project_id, None, cipher).config_maps(session)
    if (pod := first_pod(node.label, stored.workflow["metadata"], alone, config_maps, state)) is None:
        raise no_container(node.label, "a step")
    return pod.template, pod.volumes


def _inline_template(session: Session, run: Run, node: RunNode) -> Mapping[str, Any] | None:
    if node.details.get("template_name") or node.details.get("template_ref"):
        return None
    around = nodes_of(run, include_replaced=True).filter_by(node_id=node.details.get("boundary_id"))
    if (boundary := session.scalar(around.limit(1))) is None:
        return None
    holder = _inline_template(session, run, boundary) or written_template(session, run, boundary)
    name = node.name[len(boundary.name) :].partition(".")[2].partition("(")[0]
    return next((step.get("inline") for step in _steps_of(holder) if step.get("name") == name), None)


def _steps_of(template: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    yield from template.get("dag", {}).get("tasks", [])
    for group in template.get("steps", []):
        yield from group


def _without(fields: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name not in names}


def _with_text(value: Any, tag: str, text: str) -> Any:
    if isinstance(value, dict):
        return {key: _with_text(each, tag, text) for key, each in value.items()}
    if isinstance(value, list):
        return [_with_text(each, tag, text) for each in value]
    return value.replace(tag, text) if isinstance(value, str) else value


def _why_not_its_claims(session: Session, actor: Actor, run: Run, cluster: str | None) -> str | None:
    if run.creator_id != actor.id:  # a clone would get empty ones too
        return "Only the user who started the run gets its own volumes"
    if cluster != run.cluster.name:
        return "The run's own volumes are on another cluster"
    if run.workflow_phase == Phase.SUCCEEDED:
        return "The run's own volumes were removed when it succeeded"
    return loss_of_claims(session, run) if run.finished_at else None


def _empty_claims(scene: Scene, claims: list[str], reason: str) -> None:
    for index, volume in enumerate(scene["volumes"]):
        if volume.get("persistentVolumeClaim", {}).get("claimName") in claims:
            scene["volumes"][index] = {"name": volume["name"], "emptyDir": {}}
            scene["notes"].append(f"{reason}, so `{volume['name']}` is empty.")
