"""The long work on a labelling project. Its arguments hold `labelling`, the row's id, and `given`, the request."""

from typing import Any

from myapp.data.operations.work import Work, operation_kind
from myapp.labelling.inputs import LabelExportInput, LabelImportInput, PrelabelInput


@operation_kind("labelling.list")
def list_items(work: Work) -> dict[str, Any]:
    from myapp.labelling import listing

    return listing.list_items(work, work.arguments["labelling"])


@operation_kind("labelling.import")
def import_labels(work: Work) -> dict[str, Any]:
    from myapp.labelling import importing

    return importing.import_labels(work, work.arguments["labelling"], LabelImportInput(**work.arguments["given"]))


@operation_kind("labelling.export")
def export_labels(work: Work) -> dict[str, Any]:
    from myapp.labelling import exporting

    return exporting.export_labels(work, work.arguments["labelling"], LabelExportInput(**work.arguments["given"]))


@operation_kind("labelling.prelabel")
def prelabel(work: Work) -> dict[str, Any]:
    from myapp.labelling.prelabelling import running

    return running.prelabel(work, work.arguments["labelling"], PrelabelInput(**work.arguments["given"]))
