"""Where this machine's copies of models lie, and when they go."""

from datetime import datetime, timedelta

from sqlalchemy import select

from myapp.compute.local.runner.files import remove_tree
from myapp.home import Home, Installation, put_aside
from myapp.serving.models import HAS_REPLICAS, LIVE, Revision
from myapp.serving.registry.models import ModelVersion

FILES, CACHE = "files", "cache"
"""The folders of a copy. The second is its servers' own, as for a TensorRT engine."""
KEPT_FOR_A_ROLLBACK = timedelta(days=1)
_PREFIX = "model-"
_LOCK = "model-copies"


def folder_name(version_uid: str) -> str:
    """Among the home's volumes. Running replicas depend on it."""
    return _PREFIX + version_uid


def has_copy(home: Home, version_uid: str) -> bool:
    """For a live revision the answer holds: a sweep that did not know of that revision is over."""
    with home.lock(_LOCK):
        return (home.volumes / folder_name(version_uid) / FILES).is_dir()


def sweep_copies(installation: Installation, now: datetime) -> None:
    if not (folders := list(installation.home.volumes.glob(f"{_PREFIX}*"))):
        return
    is_needed = Revision.phase.in_(LIVE) | (Revision.ended_at > now - KEPT_FOR_A_ROLLBACK) | HAS_REPLICAS
    with installation.home.lock(_LOCK), installation.database.read() as session:
        needed = session.scalars(select(ModelVersion.uid).join_from(Revision, ModelVersion).where(is_needed))
        kept = set(map(folder_name, needed))
        aside = [put_aside(folder) for folder in folders if folder.name not in kept]
    for folder in filter(None, aside):
        remove_tree(str(folder))
