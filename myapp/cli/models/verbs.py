"""`cubeyard model`"""

from collections.abc import Sequence
from typing import Annotated

import typer

from cubeyard.wording import size_text
from myapp.cli.calling import PAGE, checked, items_of, routes
from myapp.cli.listing import show, tell
from myapp.cli.models import transfers
from myapp.cli.models.arguments import ModelName, Reference, Target, split
from myapp.cli.models.text import comparison_lines, metrics_text, version_lines
from myapp.cli.runs.arguments import ListJson, Project, as_name, as_text
from myapp.cli.runs.text import local_time, print_json, print_lines, remark, shortened
from myapp.rest import PageQuery
from myapp.serving.registry.api import models as api
from myapp.serving.registry.api import versions as versions_api
from myapp.serving.registry.views import ModelVersionSummary, ModelView

model = typer.Typer(no_args_is_help=True, help="Keep versions of models, with their metrics and lineage.")
model.command()(transfers.register)
_Alias = Annotated[str, typer.Argument(metavar="ALIAS", callback=as_name, help="Such as production.")]


@model.command("list")
def list_models(project: Project = "default", as_json: ListJson = False) -> None:
    """List models, newest first."""
    with routes() as opened:
        found = list(items_of(lambda at: opened.call(api.list_models, project, api.ModelsQuery(limit=PAGE, cursor=at))))
    heads = ("MODEL", "NEWEST", "FRAMEWORK", "ALIASES", "CHANGED", "DESCRIPTION")
    show(found, as_json, heads, _model_row, "There are no models. `cubeyard model register` adds one.")


@model.command()
def versions(name: ModelName, project: Project = "default", as_json: ListJson = False) -> None:
    """List a model's versions, newest first."""
    with routes() as opened:
        read = versions_api.list_model_versions
        found = list(items_of(lambda at: opened.call(read, project, name, PageQuery(limit=PAGE, cursor=at))))
    heads = ("VERSION", "ALIASES", "FRAMEWORK", "SIZE", "REGISTERED", "RUN", "METRICS")
    show(found, as_json, heads, _version_row, f"{name} has no versions.")


@model.command("show")
def show_version(reference: Reference, project: Project = "default", as_json: ListJson = False) -> None:
    """Show a version's signature, metrics, files and lineage."""
    with routes() as opened:
        found = opened.call(versions_api.read_model_version, project, *split(reference))
    print_json(found.model_dump(mode="json")) if as_json else print_lines(version_lines(found))


@model.command()
def alias(reference: Reference, name: _Alias, project: Project = "default", as_json: ListJson = False) -> None:
    """Make an alias name a version. No service changes until it is deployed again."""
    of_model, which = split(reference)
    with routes() as opened:
        changed = opened.call(api.set_model_alias, project, of_model, name, api.ModelAliasInput(version=which))
    tell(changed, f"{of_model}@{name} is version {changed.aliases[name]}.", as_json=as_json)


@model.command()
def unalias(of_model: ModelName, name: _Alias, project: Project = "default") -> None:
    """Remove an alias. Its version stays."""
    with routes() as opened:
        opened.call(api.remove_model_alias, project, of_model, name)
    remark(f"{of_model} no longer has the alias {name}.")


@model.command()
def compare(
    name: ModelName,
    chosen: Annotated[
        list[str], typer.Argument(metavar="VERSION...", help="Numbers, aliases, or MODEL@VERSION of other models.")
    ],
    everything: Annotated[bool, typer.Option("--all", help="Also show what does not differ.")] = False,
    project: Project = "default",
    as_json: ListJson = False,
) -> None:
    """Lay versions side by side."""
    with routes() as opened:
        query = checked(api.ModelComparisonQuery, version=[as_text(each) for each in chosen])
        found = opened.call(api.compare_model_versions, project, name, query)
    print_json(found.model_dump(mode="json")) if as_json else print_lines(
        comparison_lines(found, everything=everything)
    )


model.command()(transfers.download)


@model.command()
def delete(
    target: Target,
    every: Annotated[bool, typer.Option("--all", help="Needed to delete a whole model.")] = False,
    project: Project = "default",
) -> None:
    """Delete a version or a whole model, unless an alias names it or a service uses it."""
    if every == ("@" in target):
        raise typer.BadParameter("give MODEL@VERSION for one version, or MODEL --all for all of them.")
    with routes() as opened:
        if every:
            opened.call(api.delete_model, project, target)
        else:
            opened.call(versions_api.delete_model_version, project, *split(target))
    remark(f"{target} is deleted.")


def _model_row(view: ModelView) -> Sequence[str]:
    newest = (str(view.latest.number), view.latest.framework) if view.latest else ("-", "-")
    aliases = ", ".join(f"{name}: {number}" for name, number in view.aliases.items())
    return view.name, *newest, aliases, local_time(view.updated_at), shortened(view.description, 60)


def _version_row(view: ModelVersionSummary) -> Sequence[str]:
    facts = view.framework, size_text(view.size), local_time(view.created_at), view.run_name or "-"
    return str(view.number), ", ".join(view.aliases), *facts, shortened(metrics_text(view.metrics), 60)
