"""From a client's names, which may be any text, to the platform's, which appear in addresses."""

import hashlib
from collections.abc import Collection
from contextlib import suppress
from itertools import count

from sqlalchemy import ColumnElement, case
from sqlalchemy.orm import QueryableAttribute

from myapp.compat.kfp.models import Alias
from myapp.errors import InvalidInputError
from myapp.names import NAME_LENGTH, check_name


def fitting_name(name: str) -> str:
    """The same text always gives the same name, so what is unique here is unique for clients."""
    with suppress(InvalidInputError):
        check_name("thing", name)
        return name
    return _with_ending(name, hashlib.sha256(name.encode()).hexdigest()[:8])


def free_name(name: str, taken: Collection[str]) -> str:
    """For what need not have a name of its own in Kubeflow."""
    candidates = (_with_ending(name, f"({number})") if number > 1 else fitting_name(name) for number in count(1))
    return next(each for each in candidates if each not in taken)


def clients_name(own: QueryableAttribute[str], alias: type[Alias]) -> ColumnElement[str]:
    return case((alias.saved_as == own, alias.name), else_=own)


def _with_ending(name: str, ending: str) -> str:
    plain = " ".join("".join(each if each.isprintable() else " " for each in name.replace("/", "-")).split())
    return f"{plain[: NAME_LENGTH - len(ending) - 1].rstrip()} {ending}".lstrip()
