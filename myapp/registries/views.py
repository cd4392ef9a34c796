from datetime import datetime

from pydantic import Field

from myapp.clusters.views import Finding
from myapp.registries.models import Registry
from myapp.rest import Input, View
from myapp.rest.fields import Text


class RegistryLogin(Input):
    username: Text = Field(min_length=1, max_length=256)
    password: Text = Field(min_length=1, max_length=16_384, repr=False)


class RegistryChange(Input):
    """What is left out stays as it is."""

    prefix: str = Field(default="cubeyard", max_length=100)
    """Each project pushes below `PREFIX/pID`."""
    push_login: RegistryLogin | None = None
    """Only the platform uses it. Without one, the registry is only read."""
    pull_login: RegistryLogin | None = None
    """Pods get it, so developers can read it. Without one, pulls are anonymous."""
    plain_http: bool = False
    ca_certificate: Text | None = Field(default=None, max_length=65_536)
    """A private authority, as PEM."""
    all_projects: bool = False
    projects: list[Text] = Field(default=[], max_length=10_000)
    """The names of those that may use it, unless all may."""


class NewRegistry(RegistryChange):
    name: str
    host: str = Field(max_length=200)
    """As images name it, such as `registry.example.org:5000` or `docker.io`. It cannot be changed."""


class RegistryView(View):
    name: str
    host: str
    prefix: str
    writable: bool
    push_username: str | None
    pull_username: str | None
    plain_http: bool
    ca_certificate: str | None
    all_projects: bool
    projects: list[str]
    findings: list[Finding] | None
    """Of the last check since it was changed."""
    checked_at: datetime | None
    created_at: datetime


class ProjectRegistryView(View):
    name: str
    host: str
    writable: bool
    repository_prefix: str | None
    """How the names of the images begin that the project saves there."""


def registry_view(registry: Registry) -> RegistryView:
    fields = {name: getattr(registry, name) for name in RegistryView.model_fields}
    return RegistryView.model_validate(fields | {"projects": [each.name for each in registry.projects]})


def project_registry_view(registry: Registry, project_id: int) -> ProjectRegistryView:
    prefix = f"{registry.host}/{registry.folder_of(project_id)}/" if registry.writable else None
    return ProjectRegistryView(
        name=registry.name, host=registry.host, writable=registry.writable, repository_prefix=prefix
    )
