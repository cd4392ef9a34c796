"""The kinds of operations. Each loads DuckDB only when it is carried out."""

from typing import Any

from myapp.data.operations.work import Work, operation_kind


@operation_kind("features.columns", quick=True)
def read_columns(work: Work) -> dict[str, Any]:
    from myapp.features.defining import suggest_types

    return suggest_types(work)


@operation_kind("features.define", quick=True)
def define(work: Work) -> dict[str, Any]:
    from myapp.features.defining import define_view

    return define_view(work)


@operation_kind("features.training_set")
def training_set(work: Work) -> dict[str, Any]:
    from myapp.features.training import make_training_set

    return make_training_set(work)


@operation_kind("features.materialize")
def materialization(work: Work) -> dict[str, Any]:
    from myapp.features.materializing import materialize

    return materialize(work)
