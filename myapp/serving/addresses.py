"""Where a service is served. Every request to `web` asks, so this imports little."""

from typing import TYPE_CHECKING
from urllib.parse import quote

from myapp.settings import Settings

if TYPE_CHECKING:
    from myapp.serving.models import Service

PREFIX = "/serve/"


def address_of(settings: Settings, service: "Service") -> str:
    """It ends with a slash. If no setting names a host it is only a path, below the address of `web`."""
    names = (quote(name, safe="") for name in (service.project.name, service.name or ""))
    return f"{settings.gateway_url or settings.public_url or ''}{PREFIX}{'/'.join(names)}/"
