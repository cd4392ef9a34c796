"""Lists of the objects that a project has few of, and whose labels lie in their documents."""

import heapq
from collections.abc import Callable, Iterable
from itertools import islice
from operator import itemgetter

from sqlalchemy import select

from myapp.compat.argo.dialect import Json
from myapp.compat.argo.inputs import ListQuery
from myapp.compat.argo.presenting import list_of
from myapp.compat.argo.selectors import field_terms, label_terms, matches
from myapp.projects.access import visible_project_ids
from myapp.projects.models import Project
from myapp.rest import Call

_FIELDS = ("metadata.name", "metadata.namespace")
Found = Iterable[tuple[int, Json]]
"""The objects after a query's cursor, each with its own, in the order of those."""


def page_of(kind: str, found: Found, query: ListQuery) -> Json:
    by_label, by_field = label_terms(query.label_selector), field_terms(query.field_selector, _FIELDS)

    def is_wanted(metadata: Json) -> bool:
        fields = {field: metadata.get(field.removeprefix("metadata."), "") for field in _FIELDS}
        return matches(by_label, metadata.get("labels", {})) and matches(by_field, fields)

    wanted = list(islice((each for each in found if is_wanted(each[1]["metadata"])), query.page_size + 1))
    shown = wanted[: query.page_size]
    return list_of(kind, [item for _, item in shown], shown[-1][0] if len(wanted) > len(shown) else None)


def of_all_projects(call: Call, found_in: Callable[[str], Found]) -> Found:
    projects = call.session.scalars(select(Project.name).where(Project.id.in_(visible_project_ids(call.actor)))).all()
    return heapq.merge(*map(found_in, projects), key=itemgetter(0))
