"""Routes of models, their aliases and the comparison of their versions."""

from typing import Annotated

from pydantic import Field
from sqlalchemy import select

from myapp.projects.access import require_project
from myapp.rest import Call, Input, Page, PageQuery, Router, paginate
from myapp.rest.fields import Text
from myapp.serving.registry import aliases, changing
from myapp.serving.registry.comparing import ModelComparison, compare_versions
from myapp.serving.registry.finding import require_model, require_version, version_of
from myapp.serving.registry.models import RegisteredModel
from myapp.serving.registry.views import ModelView, model_views

router = Router("Models")
Description = Annotated[Text, Field(max_length=10_000)]


class ModelsQuery(PageQuery):
    search: str = Field(default="", max_length=200)
    """A part of the name or the description."""


class ModelChange(Input):
    description: Description


class ModelAliasInput(Input):
    version: int | Text
    """A number, `latest` or another alias."""


class ModelComparisonQuery(Input):
    version: list[str] = Field(min_length=1, max_length=20)
    """A number, an alias, or NAME@NUMBER or NAME@ALIAS for a version of another model."""


@router.get("/projects/{project}/models")
def list_models(call: Call, project: str, query: ModelsQuery) -> Page[ModelView]:
    """A project's models, newest first."""
    found = select(RegisteredModel).filter_by(project_id=require_project(call.session, call.actor, project).id)
    if query.search:
        in_name = RegisteredModel.name.icontains(query.search, autoescape=True)
        found = found.where(in_name | RegisteredModel.description.icontains(query.search, autoescape=True))
    page = paginate(call.session, found, query, RegisteredModel.id, lambda each: each, newest_first=True)
    return Page(items=model_views(call.session, page.items), next_cursor=page.next_cursor)


@router.get("/projects/{project}/models/{model}")
def read_model(call: Call, project: str, model: str) -> ModelView:
    """A model, with its aliases and its newest version."""
    return model_views(call.session, [find(call, project, model)])[0]


@router.patch("/projects/{project}/models/{model}")
def describe_model(call: Call, project: str, model: str, body: ModelChange) -> ModelView:
    """Change a model's description. For developers."""
    changing.describe_model(call.session, call.actor, found := find_to_change(call, project, model), body.description)
    return model_views(call.session, [found])[0]


@router.delete("/projects/{project}/models/{model}")
def delete_model(call: Call, project: str, model: str) -> None:
    """Delete a model with all its versions, unless it has an alias or a service uses one. For developers."""
    changing.delete_model(call.installation, call.actor, project, model)


@router.put("/projects/{project}/models/{model}/aliases/{alias}")
def set_model_alias(call: Call, project: str, model: str, alias: str, body: ModelAliasInput) -> ModelView:
    """Make an alias name a version. No service changes until it is deployed again. For developers."""
    found = find_to_change(call, project, model)
    aliases.set_alias(call.session, call.actor, version_of(call.session, found, str(body.version)), alias)
    return model_views(call.session, [found])[0]


@router.delete("/projects/{project}/models/{model}/aliases/{alias}")
def remove_model_alias(call: Call, project: str, model: str, alias: str) -> None:
    """Remove an alias. Its version stays. For developers."""
    aliases.remove_alias(call.session, call.actor, find_to_change(call, project, model), alias)


@router.get("/projects/{project}/models/{model}/comparison")
def compare_model_versions(call: Call, project: str, model: str, query: ModelComparisonQuery) -> ModelComparison:
    """The metrics, parameters, signatures and files of versions, side by side."""
    found = find(call, project, model)
    references = [each if "@" in each else f"{model}@{each}" for each in query.version]
    return compare_versions(call.session, [require_version(call.session, found.project, each) for each in references])


def find(call: Call, project: str, model: str) -> RegisteredModel:
    return require_model(call.session, require_project(call.session, call.actor, project), model)


def find_to_change(call: Call, project: str, model: str) -> RegisteredModel:
    return require_model(
        call.session, require_project(call.session, call.actor, project, "developer"), model, lock=True
    )
