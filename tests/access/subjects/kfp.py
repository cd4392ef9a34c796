import json

from sqlalchemy import select, update

from myapp.database import utc_now
from myapp.pipelines.models import PipelineVersion
from myapp.runs.models import Experiment, Run
from tests.access.world import CONTENT, PROJECT, workflow
from tests.access.writing import DEVELOPER, PUBLIC, SIGNED_IN, VIEWER, below, may, readable

_MANIFEST = json.dumps(workflow("new"))
_PART = 'Content-Disposition: form-data; name="uploadfile"; filename="new.json"'
_UPLOAD = {
    "content": f"--b\r\n{_PART}\r\n\r\n{_MANIFEST}\r\n--b--",
    "headers": {"Content-Type": "multipart/form-data; boundary=b"},
}
_EXPERIMENT, _PIPELINE, _RUN, _JOB = (
    {"id": f"{{{name}}}"} for name in ("experiment_id", "pipeline", "run", "schedule")
)
_VERSION = {**_PIPELINE, "version_id": "{pipeline_version_id}"}
_TRIGGER = {"trigger": {"cron_schedule": {"cron": "0 0 2 * * *"}}}


def _in_both(terminate, retry, jobs, enable, disable):
    return {
        "GET /healthz": may(PUBLIC),
        "GET /experiments/{id}": may(VIEWER, at=_EXPERIMENT),
        "DELETE /experiments/{id}": may(DEVELOPER, at=_EXPERIMENT),
        "POST /experiments/{id}:archive": may(DEVELOPER, at=_EXPERIMENT),
        "POST /experiments/{id}:unarchive": may(DEVELOPER, at={"id": "{archived_experiment_id}"}),
        "POST /pipelines/upload": may(DEVELOPER, params={"namespace": PROJECT}, **_UPLOAD),
        "POST /pipelines/upload_version": may(DEVELOPER, params={"pipelineid": "{pipeline}"}, **_UPLOAD),
        "GET /pipelines/{id}": may(VIEWER, at=_PIPELINE),
        "GET /runs/{id}": may(VIEWER, at=_RUN),
        "DELETE /runs/{id}": may(DEVELOPER, at={"id": "{live}"}),
        "POST /runs/{id}:archive": may(DEVELOPER, at=_RUN),
        "POST /runs/{id}:unarchive": may(DEVELOPER, at={"id": "{held}"}),
        f"POST /runs/{{id}}{terminate}": may(DEVELOPER, at={"id": "{live}"}),
        f"POST /runs/{{id}}{retry}": may(DEVELOPER, at=_RUN),
        f"GET /{jobs}/{{id}}": may(VIEWER, at=_JOB),
        f"DELETE /{jobs}/{{id}}": may(DEVELOPER, at=_JOB),
        f"POST /{jobs}/{{id}}{enable}": may(DEVELOPER, at={"id": "{paused_schedule}"}),
        f"POST /{jobs}/{{id}}{disable}": may(DEVELOPER, at=_JOB),
    }


_V1_NEW = {"name": "new", "resource_references": [{"key": {"type": "NAMESPACE", "id": PROJECT}}]}
_V1_RUN = {**_V1_NEW, "pipeline_spec": {"workflow_manifest": _MANIFEST}}
_V1_HERE = {"resource_reference_key.type": "NAMESPACE", "resource_reference_key.id": PROJECT}
_V1 = {
    **_in_both("/terminate", "/retry", "jobs", "/enable", "/disable"),
    **readable("/", VIEWER, "experiments", "pipelines", "runs", "jobs", params=_V1_HERE),
    "POST /experiments": may(DEVELOPER, json=_V1_NEW),
    **{f"POST /{kind}": may(SIGNED_IN, also=(501,), changes=False) for kind in ("pipelines", "pipeline_versions")},
    "GET /pipelines/{id}/templates": may(VIEWER, at=_PIPELINE),
    "POST /pipelines/{id}/default_version/{version_id}": may(DEVELOPER, at=_VERSION),
    "GET /pipeline_versions": may(VIEWER, params={"resource_key.id": "{pipeline}"}),
    **readable("/pipeline_versions/{id}", VIEWER, "", "/templates", at={"id": "{pipeline_version_id}"}),
    "DELETE /pipelines/{id}": may(DEVELOPER, at=_PIPELINE),
    "DELETE /pipeline_versions/{id}": may(DEVELOPER, at={"id": "{pipeline_version_id}"}),
    "POST /runs": may(DEVELOPER, json=_V1_RUN),
    "POST /runs/{id}:reportMetrics": may(
        DEVELOPER, at=_RUN, json={"metrics": [{"name": "new", "node_id": "one", "number_value": 1}]}
    ),
    "GET /runs/{id}/nodes/{node}/artifacts/{name}:read": may(VIEWER, at={**_RUN, "name": "model"}),
    "POST /jobs": may(DEVELOPER, json=_V1_RUN | _TRIGGER),
}
_V2_HERE = {"namespace": PROJECT}
_V2_NEW = {"display_name": "new", **_V2_HERE}
_V2_SPEC = {**_V2_NEW, "pipeline_spec": workflow("new")}
_V2 = {
    **_in_both(":terminate", ":retry", "recurringruns", ":enable", ":disable"),
    **readable("/", VIEWER, "experiments", "pipelines", "runs", "recurringruns", params=_V2_HERE),
    **{f"POST /{kind}": may(DEVELOPER, json=_V2_NEW) for kind in ("experiments", "pipelines")},
    "POST /pipelines/create": may(DEVELOPER, json={"pipeline": _V2_NEW, "pipeline_version": _V2_SPEC}),
    "GET /pipelines/names/{name}": may(VIEWER, at={"name": CONTENT}, params=_V2_HERE),
    "PATCH /pipelines/{id}": may(DEVELOPER, at=_PIPELINE, json=_V2_NEW),
    "DELETE /pipelines/{id}": may(DEVELOPER, at=_PIPELINE, params={"cascade": "true"}),
    "GET /pipelines/{id}/versions": may(VIEWER, at=_PIPELINE),
    "POST /pipelines/{id}/versions": may(DEVELOPER, at=_PIPELINE, json=_V2_SPEC),
    "GET /pipelines/{id}/versions/{version_id}": may(VIEWER, at=_VERSION),
    "PATCH /pipelines/{id}/versions/{version_id}": may(DEVELOPER, at=_VERSION, json=_V2_NEW),
    "DELETE /pipelines/{id}/versions/{version_id}": may(DEVELOPER, at=_VERSION),
    "POST /runs": may(DEVELOPER, json=_V2_SPEC),
    "POST /recurringruns": may(DEVELOPER, json=_V2_SPEC | _TRIGGER),
}
RECIPES = {
    "GET /kfp/": may(PUBLIC),
    "GET /kfp/links/{kind}/{id}": may(VIEWER, at={"kind": "pipelines", **_PIPELINE}),
    **below("/kfp/apis/v1beta1", _V1),
    **below("/kfp/apis/v2beta1", _V2),
}


def furnish(world):
    experiments = f"/projects/{PROJECT}/experiments"
    world.do("owner", "POST", experiments, json={"name": "shelved"})
    world.do("owner", "PUT", f"{experiments}/shelved", json={"name": "shelved", "archived": True})
    with world.installation.database.write() as session:
        ids = dict(session.execute(select(Experiment.name, Experiment.id)).all())
        version = session.scalar(select(PipelineVersion.id).filter_by(pipeline_id=world.names["pipeline"], number=2))
        session.execute(update(Run).filter_by(uid=world.names["held"]).values(archived_at=utc_now()))
    world.names |= {
        "experiment_id": ids[world.names["experiment"]],
        "archived_experiment_id": ids["shelved"],
        "pipeline_version_id": version,
    }
