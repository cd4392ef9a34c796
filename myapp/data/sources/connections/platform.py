"""Knows the platform's own data by what it is, since one server has any number of addresses."""

from collections.abc import Iterable

from myapp.errors import ForbiddenError

TELLTALE_TABLES = ("ab_user", "cluster_grant", "project_secret")
"""Together they mark a database of Cubeyard's, and so also its replicas and copies."""


def refuse_telltales(found: Iterable[tuple[str, str]]) -> None:
    """From pairs of schema and table."""
    pairs = set(found)
    if any(all((schema, table) in pairs for table in TELLTALE_TABLES) for schema, _ in pairs):
        raise own_database()


def own_database() -> ForbiddenError:
    return ForbiddenError(
        "This would reach a database of Cubeyard's own, which no source may. "
        "Use another database, and an account that has no rights to Cubeyard's."
    )
