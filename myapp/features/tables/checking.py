"""Holds a view's definition against its real columns, and fills in what was left out."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from myapp.data.operations.failures import OperationError
from myapp.errors import InvalidInputError
from myapp.features.inputs import MOST_FEATURES, FeatureInput, FeatureViewChange
from myapp.features.models import Entity, Feature
from myapp.features.tables.casting import suited_type
from myapp.features.tables.reading import Table

_PROBLEMS_QUOTED = 10


def check_definition(table: Table, entity: Entity, given: FeatureViewChange) -> tuple[list[str], list[Feature]]:
    """Gives its key columns and its features, or refuses with all its problems."""
    problems: list[dict[str, str]] = []

    @contextmanager
    def checking(field: str) -> Iterator[None]:
        try:
            yield
        except InvalidInputError as error:
            problems.append({"field": field, "message": str(error)})

    keys = given.key_columns or [key["name"] for key in entity.keys]
    for column, key in zip(keys, entity.keys, strict=True):
        with checking("key_columns"):
            table.column(column, key["type"])
    for field, time in (("time_column", given.time_column), ("known_column", given.known_column)):
        if time is not None:
            with checking(field):
                table.microseconds(time, given.timezone)
    taken = {*keys, given.time_column, given.known_column}
    asked = given.features or [FeatureInput.model_construct(name=name) for name in table.types if name not in taken]
    features = []
    for each in asked:
        with checking("features"):
            features.append(_feature(table, each, given.timezone))
    with checking("features"):
        _check_choice(table, [each.name for each in asked], keys)
    if problems:
        message = " ".join(each["message"] for each in problems[:_PROBLEMS_QUOTED])
        raise OperationError(message, details={"problems": problems})
    return keys, features


def _feature(table: Table, given: FeatureInput, zone: str) -> Feature:
    stored = table.type_of(given.name)
    if (kind := given.type or suited_type(stored)) is None:
        raise InvalidInputError(
            f"The column {given.name} holds {str(stored)[:100]}, which no feature can. List the features without it."
        )
    table.column(given.name, kind, zone)
    return {"name": given.name, "type": kind, "description": given.description}


def _check_choice(table: Table, names: list[str], keys: list[str]) -> None:
    if not names:
        raise InvalidInputError(f"There is no column but keys and times in {table.title}, and so no feature.")
    if len(names) > MOST_FEATURES:
        raise InvalidInputError(f"A view has at most {MOST_FEATURES:,} features. List those that it needs.")
    if repeated := [name for name, count in Counter([*keys, *names]).items() if count > 1]:
        raise InvalidInputError(f"The column {repeated[0]} is named twice among the keys and features.")
