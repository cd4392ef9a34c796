"""The real Hera manages templates and cron workflows."""

import pytest

from tests.harness import eventually

GREETING = "shell(text + ' {{workflow.parameters.who}}', name=project, arguments={'who': 'you'}, **fields)"
EVERY_YEAR = "dict(kind=CronWorkflow, name='nightly', schedules=['0 3 1 1 *'], timezone='Asia/Shanghai')"


def submitted_log(site, kind, name):
    options = {"parameters": ["who=a=b"], "labels": "from=test", "generate_name": "sent-"}
    request = "m.WorkflowSubmitRequest(resource_kind=kind, resource_name=name, submit_options=m.SubmitOpts(**options))"
    about = site(f"service.submit_workflow({request}).metadata", kind=kind, name=name, options=options)
    assert (about["name"][:5], about["labels"]["from"], name in about["labels"].values()) == ("sent-", "test", True)
    return site("service.workflow_logs(name, follow=True).content", name=about["name"])


@pytest.mark.parametrize(
    ("kind", "noun"),
    [("WorkflowTemplate", "workflow_template"), ("ClusterWorkflowTemplate", "cluster_workflow_template")],
)
def test_a_template_is_kept_updated_used_and_deleted(argo_site, kind, noun):
    name, is_shared = argo_site.project, kind != "WorkflowTemplate"
    argo_site(f"""
        fields = dict(kind={kind}, labels={{"of": project}}, annotations={{"run.cubeyard/experiment": "greetings"}})
        global_config.namespace = None if {is_shared} else project  # or Hera refuses to make it
        def greeting(text):
            return {GREETING}
    """)
    listed = f"names(service.list_{noun}s(label_selector=f'of={{project}}'))"
    argo_site("greeting('echo hello').lint()")
    assert "nothing" in argo_site.refusal("greeting('{{inputs.parameters.nothing}}').lint()")[1]
    assert argo_site(listed) == []

    first = argo_site("(stale := greeting('echo hello').update())")["metadata"]  # which creates it
    assert argo_site.refusal("greeting('echo hello').create()")[0] == "AlreadyExists"
    second = argo_site("greeting('echo bye').update()")["metadata"]
    assert (first["uid"] == second["uid"], first["resourceVersion"] == second["resourceVersion"]) == (True, False)
    update = f"service.update_{noun}(project, m.{kind}UpdateRequest(template=stale))"
    assert "has changed since you read it" in argo_site.refusal(update)[1]
    assert "needs metadata.resourceVersion" in argo_site.refusal(f"stale.metadata.resource_version = None; {update}")[1]
    assert argo_site(listed) == [name]
    assert "echo bye" in str(argo_site.own("GET", f"~/objects/{kind}/{name}"))

    assert submitted_log(argo_site, kind, name) == "bye a=b"
    assert argo_site.own("GET", "~/experiments/greetings")["last_run"]["name"].startswith("sent-")
    reference = f"m.WorkflowTemplateRef(name=project, cluster_scope={is_shared})"
    argo_site(f"Workflow(name='uses', namespace=project, workflow_template_ref={reference}).create()")
    assert argo_site("service.workflow_logs('uses', follow=True).content") == "bye you"

    argo_site(f"service.delete_{noun}(project)")
    assert argo_site.refusal(f"service.get_{noun}(project)")[0] == "NotFound"
    assert (
        argo_site.error(
            f"service.submit_workflow(m.WorkflowSubmitRequest(resource_kind='{kind}', resource_name=project))"
        ).kind
        == "NotFound"
    )


def test_templates_come_in_pages(argo_site):
    argo_site("[shell(kind=WorkflowTemplate, generate_name=f'{each}-').create() for each in ('a', 'b', 'a')]")
    first = argo_site("names(page := service.list_workflow_templates(limit='2'))")
    rest = argo_site("names(service.list_workflow_templates(continue_=page.metadata.continue_))")
    assert [name[:2] for name in first + rest] == ["a-", "b-", "a-"]
    assert argo_site("names(service.list_workflow_templates(name_pattern='a-'))") == [first[0], *rest]
    assert argo_site("names(service.list_workflow_templates(field_selector=f'metadata.name={n}'))", n=rest[0]) == rest


def test_a_cron_workflow_fires_as_a_schedule_and_leaves_its_runs_behind(argo_site):
    argo_site("""
        shell("echo tick", kind=WorkflowTemplate, name="ticking").create()
        reference = m.WorkflowTemplateRef(name="ticking")
        timing = {"schedules": ["@every 1s"], "concurrency_policy": "Forbid"}
        CronWorkflow(name="often", workflow_template_ref=reference, **timing).create()
    """)
    eventually(lambda: argo_site("service.get_cron_workflow('often').status.succeeded"), "a slot's success")
    paused = argo_site("service.suspend_cron_workflow('often', m.CronWorkflowSuspendRequest())")
    assert (paused["spec"]["suspend"], paused["spec"]["schedules"]) == (True, ["@every 1s"])
    assert paused["status"]["lastScheduledTime"]
    [schedule] = argo_site.own("GET", "~/schedules")["items"]
    assert (schedule["name"], schedule["state"], schedule["max_active_runs"]) == ("often", "paused", 1)
    link = argo_site.http.get(argo_site("service.get_cron_workflow_link('often')"))
    assert link.headers["location"] == f"/projects/{argo_site.project}/schedules/{schedule['id']}"

    argo_site("service.delete_cron_workflow('often')")
    assert argo_site.own("GET", "~/schedules")["items"] == argo_site.own("GET", "~/pipelines")["items"] == []
    runs = argo_site("names(service.list_workflows(label_selector='workflows.argoproj.io/cron-workflow=often'))")
    assert argo_site("service.workflow_logs(name).content", name=runs[-1]) == "tick"


def test_a_cron_workflow_and_the_studio_see_each_others_changes(argo_site):
    argo_site(f"""
        def nightly(text, **more):
            return shell(text + " {{{{workflow.parameters.who}}}}", arguments={{"who": "you"}}, **{EVERY_YEAR} | more)
    """)
    assert "nothing like `when`" in argo_site.refusal("nightly('echo', when='true').lint()")[1]
    warned = argo_site("nightly('echo', successful_jobs_history_limit=1).lint().status.conditions")
    assert "`successfulJobsHistoryLimit` is not used" in warned[0]["message"]
    assert argo_site("names(service.list_cron_workflows())") == []

    argo_site("stale = nightly('echo hello', starting_deadline_seconds=500, cron_suspend=True).update()")
    assert argo_site.refusal("nightly('echo').create()")[0] == "AlreadyExists"
    [made] = argo_site.own("GET", "~/schedules")["items"]
    assert (made["timezone"], made["state"], made["grace_seconds"]) == ("Asia/Shanghai", "paused", 500)
    path, pipeline = f"~/schedules/{made['id']}", made["pipeline"]["id"]
    edit = {"name": "nightly", "pipeline": pipeline, "cron": "0 4 1 1 *", "retries": 2, "parameters": {"who": "me"}}
    argo_site.own("PUT", path, json=edit | {"grace_seconds": 500})
    spec = argo_site("service.resume_cron_workflow('nightly', m.CronWorkflowResumeRequest()).spec")
    shown = [spec[name] for name in ("schedules", "timezone", "concurrencyPolicy", "suspend")]
    assert shown == [["0 4 1 1 *"], "UTC", "Forbid", False]
    update = "service.update_cron_workflow('nightly', m.UpdateCronWorkflowRequest(cron_workflow=stale))"
    assert "has changed since you read it" in argo_site.refusal(update)[1]

    argo_site("nightly('echo bye', concurrency_policy='Replace', cron_suspend=True).update()")
    now = argo_site.own("GET", path)
    assert [now[name] for name in ("cron", "policy", "state", "grace_seconds")] == [
        "0 3 1 1 *",
        "replace",
        "paused",
        60,
    ]
    assert (now["retries"], now["parameters"]) == (2, {"who": "me"})
    assert argo_site.own("GET", f"~/pipelines/{pipeline}")["latest"]["number"] == 2
    assert submitted_log(argo_site, "CronWorkflow", "nightly") == "bye a=b"


def test_a_cron_workflow_neither_changes_nor_deletes_a_pipeline_that_others_use(argo_site):
    argo_site(f"shell('echo one', **{EVERY_YEAR}).create()")
    [pipeline] = argo_site.own("GET", "~/pipelines")["items"]
    argo_site.own("POST", "~/schedules", json={"name": "other", "pipeline": pipeline["id"], "cron": "@yearly"})
    argo_site(f"shell('echo two', **{EVERY_YEAR}).update()")
    commands = (
        "[each.spec.workflow_spec.templates[0].container.command[2] for each in service.list_cron_workflows().items]"
    )
    assert argo_site(commands) == ["echo two", "echo one"]
    argo_site("service.delete_cron_workflow('nightly')")
    assert [each["latest"] for each in argo_site.own("GET", "~/pipelines")["items"]] == [pipeline["latest"]]


@pytest.mark.parametrize(
    ("noun", "fields"), [("workflow_templates", "dict(kind=WorkflowTemplate)"), ("cron_workflows", EVERY_YEAR)]
)
def test_an_empty_namespace_lists_all_projects_in_pages(argo_site, noun, fields):
    argo_site.own("POST", "/projects", json={"name": (other := f"{argo_site.project}-2")})
    argo_site.own("PUT", f"/clusters/local/projects/{other}")
    pages = argo_site(
        f"""
        for name, namespace in zip("abc", (project, other, project)):
            shell(**{fields} | dict(name=name, namespace=namespace, labels={{"of": project}})).create()
        options = dict(namespace="", label_selector=f"of={{project}}", limit="2")
        first = service.list_{noun}(**options)
        [names(first), names(service.list_{noun}(continue_=first.metadata.continue_, **options))]
        """,
        other=other,
    )
    assert pages == [["a", "b"], ["c"]]
