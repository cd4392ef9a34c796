"""What a training set will be made of, checked before any row is read."""

from typing import NamedTuple

from sqlalchemy.orm import Session

from myapp.data.datasets.fetching import require_table
from myapp.data.datasets.finding import check_dataset_name, check_kind, find_dataset, require_version
from myapp.data.datasets.models import DatasetVersion
from myapp.data.operations.bridging import Order
from myapp.errors import InvalidInputError, blaming
from myapp.features import operations
from myapp.features.finding import select_features, some_of
from myapp.features.inputs import TrainingSetInput
from myapp.features.models import FeatureView
from myapp.features.online.looking_up import names_of
from myapp.features.wording import missing_column
from myapp.projects.models import Project
from myapp.schedules.timing.zones import require_zone


class Part(NamedTuple):
    view: FeatureView
    key_columns: list[str]
    """Of the rows, for each of the entity's keys."""
    names: dict[str, str]
    """By a feature's name, that of its new column."""


class Plan(NamedTuple):
    rows: DatasetVersion
    parts: list[Part]
    timezone: str


def training_set_order(session: Session, project: Project, given: TrainingSetInput) -> Order:
    """The rows are those of now, however long it waits."""
    arguments = given.model_dump() | {"rows": plan_training_set(session, project, given).rows.reference}
    return Order(operations.training_set, arguments, f"Make the training set {given.name}", f"datasets/{given.name}")


def plan_training_set(session: Session, project: Project, given: TrainingSetInput) -> Plan:
    with blaming("name"):
        check_dataset_name(given.name)
        check_kind(find_dataset(session, project, given.name), "table")
    with blaming("rows"):
        require_table(rows := require_version(session, project, given.rows))
    columns = [each["name"] for each in rows.columns or ()]
    with blaming("time_column"):
        if given.time_column not in columns:
            raise InvalidInputError(missing_column(rows.reference, given.time_column, columns))
    with blaming("features"):
        selections = select_features(session, project, given.features)
        parts = [
            Part(
                view,
                [given.key_columns.get(key["name"], key["name"]) for key in view.entity.keys],
                dict(zip([each["name"] for each in features], names, strict=True)),
            )
            for (view, features), names in zip(selections, names_of(selections, full=given.full_names), strict=True)
        ]
        _refuse_clashes(columns, parts, full_names=given.full_names)
    with blaming("key_columns"):
        _check_keys(rows.reference, columns, parts, given)
    with blaming("timezone"):
        require_zone(timezone := given.timezone or _shared_zone(parts))
    return Plan(rows, parts, timezone)


def _shared_zone(parts: list[Part]) -> str:
    """In any other, rows that were written by the same clocks as a view's would get values from their future."""
    zones = list(dict.fromkeys(part.view.timezone for part in parts))
    if len(zones) > 1:
        raise InvalidInputError(
            f"The views are in different time zones: {some_of(zones)}. "
            "Say with `timezone` which one holds for the rows' dates, and for their times that name no zone."
        )
    return zones[0]


def _refuse_clashes(columns: list[str], parts: list[Part], *, full_names: bool) -> None:
    """Most readers of Parquet, and DuckDB itself, take `Age` and `age` for one name."""
    taken = {name.lower() for name in columns}
    for part in parts:
        for name in part.names.values():
            if name.lower() in taken:
                advice = "Leave it out" + ", or ask for `full_names`" * (not full_names)
                raise InvalidInputError(
                    f"The feature {name!r} of {part.view.name} has another column's name. {advice}."
                )
            taken.add(name.lower())


def _check_keys(title: str, columns: list[str], parts: list[Part], given: TrainingSetInput) -> None:
    keys = list(dict.fromkeys(key["name"] for part in parts for key in part.view.entity.keys))
    if strange := [name for name in given.key_columns if name not in keys]:
        raise InvalidInputError(f"None of the views has the key {strange[0]!r}. They have: {some_of(keys)}.")
    for key in keys:
        if (column := given.key_columns.get(key, key)) not in columns:
            advice = f"`key_columns` says which column holds the key {key}."
            raise InvalidInputError(f"{missing_column(title, column, columns)} {advice}")
