from sqlalchemy import select

from myapp.accounts.actors import require_admin
from myapp.clusters.views import CheckView
from myapp.projects.access import require_project
from myapp.registries import keeping
from myapp.registries.logins import registries_of
from myapp.registries.models import Registry
from myapp.registries.views import (
    NewRegistry,
    ProjectRegistryView,
    RegistryChange,
    RegistryView,
    project_registry_view,
    registry_view,
)
from myapp.rest import Call, Page, PageQuery, Router, paginate

router = Router("Registries")


@router.get("/registries")
def list_registries(call: Call, query: PageQuery) -> Page[RegistryView]:
    """The image registries. Passwords are never returned. For admins."""
    require_admin(call.actor, "list all registries")
    return paginate(call.session, select(Registry), query, Registry.id, registry_view)


@router.post("/registries", status=201)
def add_registry(call: Call, body: NewRegistry) -> RegistryView:
    """Register an image registry. For admins."""
    return registry_view(keeping.add_registry(call.session, call.installation.cipher, call.actor, body))


@router.get("/registries/{registry}")
def get_registry(call: Call, registry: str) -> RegistryView:
    """One registry. For admins."""
    return registry_view(keeping.require_registry(call.session, call.actor, registry))


@router.patch("/registries/{registry}")
def change_registry(call: Call, registry: str, body: RegistryChange) -> RegistryView:
    """Change the fields that are given. A login that is null is removed. For admins."""
    return registry_view(keeping.change_registry(call.session, call.installation.cipher, call.actor, registry, body))


@router.delete("/registries/{registry}")
def remove_registry(call: Call, registry: str) -> None:
    """Forget a registry and its logins. Its images stay in it. For admins."""
    keeping.remove_registry(call.session, call.actor, registry)


@router.post("/registries/{registry}/check")
def check_registry(call: Call, registry: str) -> CheckView:
    """Check the connection and what each login may do. For admins."""
    from myapp.registries.checking import run_check  # it brings the HTTP client

    return run_check(call.installation, call.actor, registry)


@router.get("/projects/{project}/registries")
def list_project_registries(call: Call, project: str, query: PageQuery) -> Page[ProjectRegistryView]:
    """The registries from which the project may take base images, and whether it can save there."""
    found = require_project(call.session, call.actor, project).id
    usable = registries_of(found)
    return paginate(call.session, usable, query, Registry.id, lambda each: project_registry_view(each, found))
