"""Which of a task's input artifacts a terminal can have."""

from cubeyard.workflow.models import Artifact
from myapp.compute.local.inputs import is_downloaded
from myapp.engine.artifacts import foreign_store, stored_key
from myapp.engine.diagnosis import excerpt
from myapp.errors import ConflictError
from myapp.storage import Storage
from myapp.storage.keys import artifact_key
from myapp.terminals.scenes import Scene


def require_inputs(storage: Storage, project_id: int, scene: Scene) -> None:
    for artifact in _artifacts_of(scene):
        key = None if artifact.get("optional") else stored_key(artifact)
        if key and next(storage.list(artifact_key(project_id, key)), None) is None:
            raise ConflictError(
                f"The input `{artifact['name']}` of {scene['title']} is gone: {excerpt(key)} is no longer in the "
                "project's storage. Run the pipeline again, and debug the task of that run."
            )


def reachable_inputs(scene: Scene, *, in_pod: bool) -> tuple[list[Artifact], list[str]]:
    """Those that the shell gets, and a sentence on each of the others. The server fetches no address of a user's."""
    kept, notes = [], []
    for artifact in _artifacts_of(scene):
        if foreign_store(artifact) or (in_pod and is_downloaded(artifact)):
            notes.append(f"{artifact['path']} is missing: its input does not come from the project's storage.")
        else:
            kept.append(artifact)
    return kept, notes


def _artifacts_of(scene: Scene) -> list[Artifact]:
    return scene["template"].get("inputs", {}).get("artifacts", [])
