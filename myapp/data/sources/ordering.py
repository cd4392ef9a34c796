"""Checks what can be checked of a copy before it is an operation, for both the route and a pipeline's step."""

from sqlalchemy.orm import Session

from myapp.data.datasets.finding import check_dataset_name, check_kind, find_dataset
from myapp.data.operations.bridging import Order
from myapp.data.sources.inputs import SourceCopy
from myapp.data.sources.models import Source
from myapp.data.sources.operations import copy_from_source
from myapp.data.sources.statements import parse_statement
from myapp.errors import blaming
from myapp.projects.models import Project


def order_copy(session: Session, project: Project, source: Source, copy: SourceCopy) -> Order:
    with blaming("dataset"):
        check_dataset_name(copy.dataset)
        check_kind(find_dataset(session, project, copy.dataset), "table")
    if copy.sql is not None:
        with blaming("sql"):
            parse_statement(copy.sql, source.kind, copy.parameters)
    arguments = {"source_id": source.id, "copy": copy.model_dump(mode="json")}
    return Order(copy_from_source, arguments, f"Copy from {source.name} to {copy.dataset}", f"datasets/{copy.dataset}")
