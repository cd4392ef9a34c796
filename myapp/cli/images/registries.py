"""`cubeyard registry`"""

import getpass
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from myapp.cli.calling import checked, every, routes
from myapp.cli.clusters.clusters import finding_lines
from myapp.cli.listing import show
from myapp.cli.runs.arguments import ListJson, as_name, as_text
from myapp.cli.runs.text import local_time, print_json, print_lines, remark, table
from myapp.errors import InvalidInputError
from myapp.registries import api
from myapp.registries.views import NewRegistry, RegistryChange, RegistryLogin, RegistryView

registry = typer.Typer(no_args_is_help=True, help="Register image registries, and let projects use them.")

_Name = Annotated[str, typer.Argument(metavar="REGISTRY", callback=as_name, help="The registry's name.")]
_ProjectName = Annotated[str, typer.Argument(metavar="PROJECT", callback=as_name, help="The project's name.")]
_PASSWORD = "Its password is in CUBEYARD_{}_PASSWORD, or else is asked for, or is a line of standard input."
_PushUser = Annotated[
    str | None, typer.Option(metavar="NAME", callback=as_text, help=f"Who pushes. {_PASSWORD.format('PUSH')}")
]
_PullUser = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", callback=as_text, help=f"Who pulls; developers can read it. {_PASSWORD.format('PULL')}"
    ),
]
_Prefix = Annotated[str | None, typer.Option(metavar="PATH", help="Projects push below PATH/pID.")]
_PlainHttp = Annotated[bool | None, typer.Option("--plain-http/--https", help="How it is reached.")]
_Authority = Annotated[str | None, typer.Option("--ca-file", metavar="FILE", help="A private authority, as PEM.")]
_ForAll = Annotated[bool | None, typer.Option("--all-projects/--granted-projects", help="Which projects may use it.")]


@registry.command()
def add(
    name: _Name,
    host: Annotated[str, typer.Argument(metavar="HOST", callback=as_text, help="As in registry.example.org:5000.")],
    push_user: _PushUser = None,
    pull_user: _PullUser = None,
    prefix: _Prefix = None,
    plain_http: _PlainHttp = None,
    ca_file: _Authority = None,
    all_projects: _ForAll = None,
    projects: Annotated[
        list[str] | None, typer.Option("--project", metavar="NAME", help="A project that may use it. Repeatable.")
    ] = None,
    no_check: Annotated[bool, typer.Option("--no-check", help="Do not try the connection.")] = False,
) -> None:
    """Register a registry, and check it."""
    with routes() as opened:
        fields = _fields(push_user, pull_user, prefix, plain_http, ca_file, all_projects)
        opened.call(api.add_registry, checked(NewRegistry, name=name, host=host, projects=projects or [], **fields))
        findings = [] if no_check else opened.call(api.check_registry, name).findings
    remark(*finding_lines(findings), f"Registry {name} is registered.")
    if not (projects or all_projects):
        remark("No project may use it yet. `cubeyard registry grant REGISTRY PROJECT` lets one.")


@registry.command("list")
def list_registries(as_json: ListJson = False) -> None:
    """List the registries."""
    with routes() as opened:
        found = every(opened, api.list_registries)
    none = "There are no registries. `cubeyard registry add` registers the first."
    show(found, as_json, ("NAME", "HOST", "ACCESS", "PROJECTS"), _row, none)


@registry.command("show")
def show_registry(name: _Name, as_json: ListJson = False) -> None:
    """Show a registry with its last check."""
    with routes() as opened:
        view = opened.call(api.get_registry, name)
    if as_json:
        print_json(view.model_dump(mode="json"))
        return
    facts = {
        **dict(zip(("Name:", "Host:", "Access:", "Projects:"), _row(view), strict=True)),
        "Prefix:": view.prefix,
        "Pushes as:": view.push_username,
        "Pulls as:": view.pull_username,
        "Reached by:": "plain HTTP"
        if view.plain_http
        else "HTTPS, with a private authority" * bool(view.ca_certificate),
        "Checked:": local_time(view.checked_at) if view.checked_at else None,
    }
    print_lines([*table([(label, text) for label, text in facts.items() if text]), *finding_lines(view.findings or ())])


@registry.command()
def check(name: _Name, as_json: ListJson = False) -> None:
    """Check the connection and what each login may do. Exits with 1 if something is wrong."""
    with routes() as opened:
        findings = opened.call(api.check_registry, name).findings
    if as_json:
        print_json([each.model_dump() for each in findings])
    else:
        print_lines(finding_lines(findings))
    raise typer.Exit(any(each.status == "error" for each in findings))


@registry.command("set")
def set_registry(
    name: _Name,
    push_user: _PushUser = None,
    pull_user: _PullUser = None,
    prefix: _Prefix = None,
    plain_http: _PlainHttp = None,
    ca_file: _Authority = None,
    all_projects: _ForAll = None,
) -> None:
    """Change a registry. An empty --push-user, --pull-user or --ca-file removes it."""
    with routes() as opened:
        if not (fields := _fields(push_user, pull_user, prefix, plain_http, ca_file, all_projects)):
            raise InvalidInputError("Give something to change. `cubeyard registry set --help` lists it.")
        opened.call(api.change_registry, name, checked(RegistryChange, **fields))
    remark(f"Registry {name} is changed. `cubeyard registry check {name}` tries it.")


@registry.command()
def grant(name: _Name, project: _ProjectName) -> None:
    """Let a project use a registry."""
    with routes() as opened:
        projects = {*opened.call(api.get_registry, name).projects, project}
        opened.call(api.change_registry, name, RegistryChange(projects=sorted(projects)))
    remark(f"Project {project} may use registry {name}.")


@registry.command()
def withdraw(name: _Name, project: _ProjectName) -> None:
    """Stop a project from using a registry."""
    with routes() as opened:
        view = opened.call(api.get_registry, name)
        if view.all_projects:
            raise InvalidInputError(f"All projects may use {name}. First set it to --granted-projects.")
        if project not in view.projects:
            raise InvalidInputError(f"Registry {name} is not granted to a project {project!r}.")
        opened.call(api.change_registry, name, RegistryChange(projects=sorted(set(view.projects) - {project})))
    remark(f"Project {project} may no longer use registry {name}.")


@registry.command()
def remove(name: _Name) -> None:
    """Forget a registry and its logins. Its images stay in it."""
    with routes() as opened:
        opened.call(api.remove_registry, name)
    remark(f"Registry {name} is removed.")


def _fields(
    push_user: str | None,
    pull_user: str | None,
    prefix: str | None,
    plain_http: bool | None,
    ca_file: str | None,
    all_projects: bool | None,
) -> dict[str, Any]:
    """Those that were given."""
    plain = {"prefix": prefix, "plain_http": plain_http, "all_projects": all_projects}
    fields: dict[str, Any] = {name: value for name, value in plain.items() if value is not None}
    if ca_file is not None:
        try:
            fields["ca_certificate"] = Path(ca_file).read_text(errors="replace") if ca_file else None
        except OSError as error:
            raise InvalidInputError(f"{ca_file} cannot be read: {error.strerror}.") from None
    for purpose, user in (("push", push_user), ("pull", pull_user)):
        if user is not None:
            login = checked(RegistryLogin, username=user, password=_password(purpose, user)) if user else None
            fields[f"{purpose}_login"] = login
    return fields


def _password(purpose: str, user: str) -> str:
    """Other users of a machine can read a command's arguments."""
    variable = f"CUBEYARD_{purpose.upper()}_PASSWORD"
    if password := os.environ.get(variable):
        return password
    password = (
        getpass.getpass(f"The password of {user}: ") if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")
    )
    if not password:
        raise InvalidInputError(f"{user} has no password. Set {variable}, or give it as a line of standard input.")
    return password


def _row(view: RegistryView) -> Sequence[str]:
    projects = "all" if view.all_projects else ", ".join(view.projects) or "none"
    return view.name, view.host, "pull and push" if view.writable else "pull", projects
