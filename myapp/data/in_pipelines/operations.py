from typing import Any

from myapp.data.operations.work import Work, operation_kind


@operation_kind("datasets.stage")
def stage_version(work: Work) -> dict[str, Any]:
    from myapp.data.in_pipelines.staging import stage

    stage(work, work.arguments["dataset"], work.arguments["format"], work.arguments["key"])
    return dict(work.arguments)


@operation_kind("datasets.publish")
def publish_output(work: Work) -> dict[str, Any]:
    from myapp.data.in_pipelines.publishing import publish_from_run

    return publish_from_run(work)
