"""What programs may import. A name can be added here, but never removed or given other required arguments."""

import inspect
from importlib import import_module

import pytest

PUBLIC = {
    "reading.read_file": ["path"],
    "reading.read_documents": ["data"],
    "reading.Document": ["body"],
    "writing.to_yaml": ["body"],
    "library.Library": [],
    "validation.validate": ["document"],
    "problems.Problem": ["message"],
    "problems.InvalidDocumentError": ["problems"],
    "expressions.parse_expression": ["text"],
    "expressions.evaluate_when": ["text"],
    "expressions.render": ["value"],
}


@pytest.mark.parametrize(("name", "required"), PUBLIC.items())
def test_a_public_name_keeps_its_place_and_its_arguments(name, required):
    module, _, attribute = f"cubeyard.workflow.{name}".rpartition(".")
    parameters = inspect.signature(getattr(import_module(module), attribute)).parameters.values()
    assert [each.name for each in parameters if each.default is each.empty] == required


_TOLD = "phase reason cause next_step started_at finished_at refresh() outputs output artifacts()"
CLIENT = {
    "Client": "url project run(pipeline,parameters?,*experiment,*cluster,*groups,*priority,*supplied,*idempotency_key) "
    "__init__(url?,token?,project?,*reconnect_seconds) job_template_spec(name,*scope,*version) "
    "request(method,path,*query,*body)",
    "runs.Runs": "get(run) list(*experiment)",
    "runs.RunFilters": "phase name creator labels created_after created_before",
    "Run": f"{_TOLD} id name url project cluster creator experiment labels parameters finished attempt created_at "
    "wait(timeout?,*progress,*logs,*check) events() workflow() tasks(name?) task(name) artifact(name,task?) "
    "logs(task?,*container,*tail) stream_logs(task?,*container,*tail) metrics(task?) metric(name,task?) "
    "metric_series(name,task?) stop() terminate() suspend() resume(task?,parameters?) retry() delete() "
    "resubmit(parameters?,*idempotency_key)",
    "Task": f"{_TOLD} id name cached artifact(name) members() logs(*container,*tail) stream_logs(*container,*tail)",
    "Artifact": "name task key download(folder?,*unpack,*overwrite) read_bytes() read_text(encoding?)",
    "GangMember": "rank name phase exit_code message pod",
    "LogLine": "task container text",
    "Metric": "task name value",
    "Event": "at type level message reason next_step node_id",
    "experiments.Experiments": "create(name,*description,*exist_ok) get(name) list(*archived)",
    "Experiment": "name description archived run_count created_at url refresh() runs() delete() "
    "update(*name,*description,*archived)",
    "pipelines.Pipelines": "upload(source,name?,*description,*note) get(name) list(*search)",
    "StoredPipeline": "id name description created_at url refresh() version(number?) versions() runs() delete() "
    "update(*name,*description)",
    "PipelineVersion": "number note author created_at url parameters",
    "schedules.Schedules": "create(name,pipeline,parameters?,*cron!,*paused) get(name) list(*search)",
    "schedules.ScheduleSettings": "description timezone start end experiment cluster groups priority max_active_runs "
    "policy keep_newest grace_seconds retries retry_delay_seconds depends_on_previous dependencies "
    "dependency_timeout_seconds",
    "Schedule": "id name description cron timezone in_words parameters version state problem next_at created_at url "
    "refresh() update(*name,*pipeline,*parameters,*cron) pause() resume(*catch_up) run_now() backfills() runs() "
    "backfill(start,end,*order,*max_active_runs,*rerun) slots(*start,*end,*state) delete()",
    "Backfill": "id start end state total counts finished_at refresh() wait(timeout?) cancel(*stop_runs) slots()",
    "studies.Studies": "create(study,*cluster,*groups) get(study) list(*search,*state,*run)",
    "Study": "id name state cause next_step counts created_at finished_at warnings spec best url refresh() "
    "wait(timeout?) trials(*state) pareto_front() pause() resume() extend(*trials,*seconds,*failures,*parallelism) "
    "stop() delete(*runs)",
    "Trial": "number state cause last_step started_at finished_at parameters metrics value run() "
    "rerun(*idempotency_key)",
    "Slot": "id at state reason cause run refresh()",
    "Workspace": "list(path?) upload(source,path?,*overwrite) write(path,data,*overwrite) delete(path) "
    "download(path,folder?,*overwrite)",
    "workloads.Workloads": "get(name) list(*everyone)",
    "workloads.Setup": "image resources cluster group idle_seconds",
    "notebooks.Notebooks": "create(name?,*kind,*start) get(name) list(*everyone)",
    "notebooks.Tensorboards": "open(folder?,*run,*task) get(name) list(*everyone)",
    "Workload": "id kind name owner phase cause next_step cluster group image resources idle_seconds stops_at "
    "created_at url refresh() wait(timeout?) start() stop() restart() renew(seconds?) update(*name) delete() log()",
    "services.Services": "deploy(name,model?) get(name) list(*model,*version)",
    "revisions.Deployment": "description scaling limits needs_key rollout server image command arguments environment "
    "packages port ready_path ready_seconds drain_seconds device batching resources cluster group",
    "Service": "name description state cause next_step failed_rollout needs_key ready_replicas wanted_replicas "
    "scaling limits created_at address url key live refresh() wait(timeout?) deploy(model?) "
    "set_traffic(percent,revision?) "
    "promote(revision?) withdraw(revision?) rollback(to?) restart() stop() start() update() delete() revisions() "
    "replicas(*ended) timeline() keys() create_key(name,*expires_at,*requests_per_second) revoke_key(name) "
    "predict(inputs,*revision) chat(messages,*revision) request(method,path?,*revision)",
    "Revision": "number role phase outcome cause next_step model version spec rollout traffic_percent ready_replicas "
    "wanted_replicas provider signature created_at",
    "Replica": "revision name phase cause millicores memory_bytes gpu_percent log()",
    "ServiceKey": "name hint requests_per_second expires_at used_at",
    "datasets.Datasets": "upload(name,path?,*kind,*description,*options,*base,*remove,*folder,*unpack,*progress) "
    "list(*search,*kind) get(name) version(reference)",
    "Dataset": "name kind description version_count created_at updated_at url refresh() versions() version(which?) "
    "update(*description!) delete()",
    "DatasetVersion": "dataset number reference kind description file_count size new_size checksum row_count columns "
    "origin used_by creator created_at url rows statistics notes skipped_rows files() refresh() update(*description!) "
    "download(to?,*overwrite) download_table(to?,*format,*overwrite) delete()",
    "features.Features": "create_entity(name,keys,*description) entities() entity(name) views(*search,*entity) "
    "create_view(name,*entity!,*time_column!,*dataset,*source,*table,*query,*features,*key_columns,*known_column,"
    "*timezone,*ttl,*cron,*description,*replace) view(name) "
    "training_set(name,rows,features,*time_column!,*key_columns,*timezone,*full_names,*description,*timeout)",
    "Entity": "name description keys views created_at refresh() update(*description!) delete()",
    "FeatureView": "name description revision entity keys key_columns features time_column known_column timezone "
    "ttl_seconds dataset source table query cron freshness created_at updated_at url refresh() "
    "update(*description,*ttl,*cron) materialize(*full) materializations() delete()",
    "online_features.OnlineFeatures": "look_up(features,entities,*full_names,*timeout) push(view,rows)",
    "FeatureRow": "values statuses event_times",
    "Pushed": "written superseded",
    "labelling.LabellingProjects": "create(name,dataset,task,labels?,*several,*medium,*text_column,*instructions) "
    "get(name) list(*search)",
    "LabellingProject": "name instructions dataset task medium several labels counts left_out created_at url refresh() "
    "progress() add_label(name,*colour,*key) rename_label(name,to) items(*state,*label,*prelabelled) item(number) "
    "claim(queue?,*count) prelabel(service,*threshold,*names,*again,*limit,*path) export(format,dataset?,*include) "
    "import_labels(format,source?,*dataset,*path,*overwrite,*add_labels,*options) delete()",
    "LabellingItem": "number path width height text state annotations prelabelled labeller reviewer comment refresh() "
    "label(annotations) skip(comment?) accept(corrected?) send_back(comment)",
    "operations.Operations": "get(id) list(*kind,*target,*unfinished)",
    "Operation": "id kind title target phase waiting progress failure creator created_at started_at finished_at "
    "finished refresh() cancel() wait(timeout?,*progress)",
    "Lineage": "nodes edges truncated upstream(kind) downstream(kind)",
    "LineageNode": "kind name title side exists",
    "FileEntry": "name path kind size modified_at",
}
"""`name?` has a default, `*name` is given by keyword, and `*name!` must be."""


@pytest.mark.parametrize(("name", "members"), CLIENT.items(), ids=list(CLIENT))
def test_the_clients_types_keep_their_members_and_arguments(name, members):
    module, _, attribute = f"cubeyard.client.{name}".rpartition(".")
    kind = getattr(import_module(module), attribute)

    def spelled(each):
        if each.kind is each.KEYWORD_ONLY:
            return f"*{each.name}{'!' * (each.default is each.empty)}"
        return f"{each.name}{'?' * (each.default is not each.empty)}"

    for member, is_method, arguments in (each.partition("(") for each in members.split()):
        assert hasattr(kind, member) or member in kind.__annotations__
        if is_method:
            _, *parameters = inspect.signature(getattr(kind, member)).parameters.values()
            assert ",".join(spelled(each) for each in parameters if each.kind is not each.VAR_KEYWORD) == arguments[:-1]


def test_the_clients_errors_keep_their_bases():
    client = import_module("cubeyard.client")
    refusals = ("InvalidInput", "Unauthenticated", "Forbidden", "NotFound", "Conflict")
    bases = dict.fromkeys(refusals, client.RefusedError) | {"Unreachable": client.ServerError}
    bases |= dict.fromkeys(("Refused", "Server", "RunFailed", "WaitTimeout", "WorkloadFailed"), client.CubeyardError)
    bases["StudyFailed"] = bases["RolloutFailed"] = bases["OperationFailed"] = client.CubeyardError
    assert [name for name, base in bases.items() if not issubclass(getattr(client, f"{name}Error"), base)] == []
