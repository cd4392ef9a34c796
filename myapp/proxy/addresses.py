"""Which requests are the proxy's, and where a workload is served. Every request asks, so this imports little."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import Scope

from myapp.settings import Settings

PREFIX = "/open/"
SESSION_COOKIE = "cubeyard_session"
ENTRANCE = "/enter"
"""On a workload's own host, where a ticket is exchanged for a cookie."""


class Addresses:
    def __init__(self, settings: Settings) -> None:
        self.domain = settings.workload_domain
        self.platform = settings.public_url or ""
        self._platform = urlsplit(self.platform)

    def is_proxied(self, scope: Scope) -> bool:
        return scope["type"] != "lifespan" and (scope["path"].startswith(PREFIX) or self.host_label(scope) is not None)

    def host_label(self, scope: Scope) -> str | None:
        """What precedes the workloads' domain, in a request to a host below it."""
        if self.domain is None:
            return None
        host = Headers(scope=scope).get("host", "").lower().partition(":")[0].rstrip(".")
        label = host.removesuffix(f".{self.domain}")
        return None if host in (label, self._platform.hostname) else label

    def origin_of(self, uid: str) -> str:
        """With the platform's own scheme and port."""
        port = f":{self._platform.port}" if self._platform.port else ""
        return f"{self._platform.scheme}://{uid}.{self.domain}{port}"

    @property
    def is_secure(self) -> bool:
        return self._platform.scheme == "https"

    @property
    def host_cookie_name(self) -> str:
        """With the prefix, a browser lets no neighbouring host set it."""
        return "__Host-cubeyard_workload" if self.is_secure else "cubeyard_workload"
