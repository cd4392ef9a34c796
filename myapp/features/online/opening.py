"""Chooses the installation's online store."""

from importlib.util import find_spec
from typing import Literal

from myapp.errors import UnavailableError
from myapp.features.online.embedded import EmbeddedStore
from myapp.features.online.stores import OnlineStore
from myapp.home import Installation


def store_kind(installation: Installation) -> Literal["embedded", "redis"]:
    return "redis" if installation.settings.online_store_url else "embedded"


def reads_never_wait(installation: Installation) -> bool:
    """SQLite's readers take no lock that a writer holds."""
    return store_kind(installation) == "embedded" and installation.database.engine.dialect.name == "sqlite"


def open_store(installation: Installation) -> OnlineStore:
    """It costs nothing, and needs no closing."""
    if (url := installation.settings.online_store_url) is None:
        return EmbeddedStore(installation.database)
    if find_spec("redis") is None:
        raise UnavailableError(
            "CUBEYARD_ONLINE_STORE_URL needs the Redis client. Install Cubeyard with its `redis` extra."
        )
    from myapp.features.online.in_redis import RedisStore

    return RedisStore(url, installation.cipher.sign(b"online store")[:12])
