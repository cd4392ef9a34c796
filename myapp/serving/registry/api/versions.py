"""Routes that read, download, describe and delete versions."""

import posixpath
from collections.abc import Iterator

from sqlalchemy import Select, select

from myapp.engine.diagnosis import excerpt
from myapp.errors import NotFoundError
from myapp.rest import Call, Input, Page, PageQuery, Router, paginate
from myapp.rest.downloads import RANGE_HEADERS, SavedFile, ranged_file
from myapp.runs.queries import require_run
from myapp.serving.registry import changing
from myapp.serving.registry.api.models import ModelChange, find, find_to_change
from myapp.serving.registry.finding import version_of
from myapp.serving.registry.models import ModelVersion
from myapp.serving.registry.storing import file_key
from myapp.serving.registry.views import ModelVersionSummary, ModelVersionView, summaries, version_view
from myapp.storage.keys import model_prefix
from myapp.workspaces.zipping import Member, zipped

router = Router("Models")
_VERSION = "/projects/{project}/models/{model}/versions/{version}"


class ModelFileQuery(Input):
    path: str
    """As the version's `files` give it."""


@router.get("/projects/{project}/models/{model}/versions")
def list_model_versions(call: Call, project: str, model: str, query: PageQuery) -> Page[ModelVersionSummary]:
    """A model's versions, newest first."""
    return _page(call, select(ModelVersion).filter_by(model_id=find(call, project, model).id), query)


@router.get("/runs/{run}/models")
def list_models_of_run(call: Call, run: str, query: PageQuery) -> Page[ModelVersionSummary]:
    """The versions that were registered from a run's artifacts, newest first."""
    return _page(call, select(ModelVersion).filter_by(run_id=require_run(call.session, call.actor, run).id), query)


@router.get(_VERSION)
def read_model_version(call: Call, project: str, model: str, version: str) -> ModelVersionView:
    """A version, by its number, an alias or `latest`."""
    return version_view(call.session, version_of(call.session, find(call, project, model), version))


@router.patch(_VERSION)
def describe_model_version(call: Call, project: str, model: str, version: str, body: ModelChange) -> ModelVersionView:
    """Change a version's description, the only part of it that can change. For developers."""
    found = version_of(call.session, find_to_change(call, project, model), version)
    changing.describe_version(call.session, call.actor, found, body.description)
    return version_view(call.session, found)


@router.delete(_VERSION)
def delete_model_version(call: Call, project: str, model: str, version: str) -> None:
    """Delete a version and its files, unless an alias names it or a service uses it. For developers."""
    changing.delete_model(call.installation, call.actor, project, model, version)


@router.get(f"{_VERSION}/file", headers=RANGE_HEADERS)
def download_model_file(call: Call, project: str, model: str, version: str, query: ModelFileQuery) -> SavedFile:
    """One file of a version, or one range of it."""
    found, storage = version_of(call.session, find(call, project, model), version), call.installation.storage
    if (file := next((each for each in found.files if each["path"] == query.path), None)) is None:
        raise NotFoundError(f"{found.reference} has no file {excerpt(query.path)!r}.")
    if not storage.exists(key := file_key(found, query.path)):
        raise _lost(found, query.path)
    name = posixpath.basename(query.path)
    return ranged_file(call.headers, name, file["size"], file["sha256"], lambda offset: storage.open(key, offset))


@router.get(f"{_VERSION}/archive")
def download_model_version(call: Call, project: str, model: str, version: str) -> SavedFile:
    """All files of a version, as a zip file."""
    found, storage = version_of(call.session, find(call, project, model), version), call.installation.storage
    name, files = f"{model}-{found.number}", found.files
    stored = {each.key for each in storage.list(model_prefix(found.model.project_id, found.uid))}
    for file in files:  # once the answer has begun, it can only break off
        if file_key(found, file["path"]) not in stored:
            raise _lost(found, file["path"])

    def members() -> Iterator[Member]:
        for file in files:
            content = storage.open(file_key(found, file["path"]))
            yield Member(f"{name}/{file['path']}", content, file["size"], found.created_at)

    return SavedFile(f"{name}.zip", zipped(members()))


def _lost(version: ModelVersion, path: str) -> NotFoundError:
    return NotFoundError(f"The storage has lost {path!r} of {version.reference}. Restore it from a backup.")


def _page(call: Call, versions: Select[ModelVersion], query: PageQuery) -> Page[ModelVersionSummary]:
    page = paginate(call.session, versions, query, ModelVersion.id, lambda each: each, newest_first=True)
    return Page(items=summaries(call.session, page.items), next_cursor=page.next_cursor)
