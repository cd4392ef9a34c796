"""Lists of the objects that a project has few of, and whose labels lie in their documents."""

from collections.abc import Iterable
from itertools import islice

from myapp.compat.argo.dialect import Json
from myapp.compat.argo.inputs import ListQuery
from myapp.compat.argo.presenting import list_of
from myapp.compat.argo.selectors import field_terms, label_terms, matches

_FIELDS = ("metadata.name", "metadata.namespace")


def page_of(kind: str, found: Iterable[tuple[int, Json]], query: ListQuery) -> Json:
    """`found` has those after the query's cursor, each with its own."""
    by_label, by_field = label_terms(query.label_selector), field_terms(query.field_selector, _FIELDS)

    def is_wanted(metadata: Json) -> bool:
        fields = {field: metadata.get(field.removeprefix("metadata."), "") for field in _FIELDS}
        return matches(by_label, metadata.get("labels", {})) and matches(by_field, fields)

    wanted = list(islice((each for each in found if is_wanted(each[1]["metadata"])), query.page_size + 1))
    shown = wanted[: query.page_size]
    return list_of(kind, [item for _, item in shown], shown[-1][0] if len(wanted) > len(shown) else None)
