"""The operations on datasets."""

from typing import Any

from myapp.data.datasets.inputs import DatasetVersionInput
from myapp.data.datasets.origins import DatasetOrigin
from myapp.data.operations.work import Work, operation_kind


@operation_kind("datasets.import")
def import_version(work: Work) -> dict[str, Any]:
    from myapp.data.datasets.publishing import Publication, publish, published, result_of
    from myapp.data.datasets.uploading import assemble, finish_upload

    given = DatasetVersionInput.model_validate(work.arguments["version"])
    if (version := published(work)) is None:
        wanted = Publication(
            work.arguments["dataset"],
            DatasetOrigin(path=work.arguments["name"]),
            description=given.description,
            kind=given.kind,
            options=given.options,
            unpack=given.unpack,
            folder=given.folder,
            base=given.base,
            removed=given.remove,
        )
        version = publish(work, wanted, assemble(work, given.upload) if given.upload else None)
    if given.upload:
        finish_upload(work, given.upload)
    return result_of(version)


@operation_kind("datasets.csv", role="viewer")
def prepare_csv(work: Work) -> dict[str, Any]:
    from myapp.data.datasets.exporting import add_csv

    return {"dataset": work.arguments["dataset"], "size": add_csv(work, work.arguments["dataset"])}
