import json
import re

from playwright.sync_api import expect

from tests.harness import eventually

BIG_NUMBER = "3544790567247868102"


def submit(studio, tasks, templates, **spec):
    spec = {"entrypoint": "main", "templates": [{"name": "main", "dag": {"tasks": tasks}}, *templates], **spec}
    workflow = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Workflow", "metadata": {"name": "page"}, "spec": spec}
    answer = studio.api.post("/runs", json={"workflow": json.dumps(workflow), "project": studio.project})
    assert answer.is_success, answer.text
    return answer.json()["run"]["id"]


def script(name, source, **more):
    return {"name": name, "script": {"image": "python", "command": ["sh"], "source": source}, **more}


def put_shared_file(studio, name):
    """By a run of its own, which sees the same shared workspace."""
    submit(studio, [{"name": "put", "template": "put"}], [script("put", f"touch $CUBEYARD_SHARED_WORKSPACE/{name}")])


def step(page, name, state):
    return page.get_by_role("region", name="Graph of the run").get_by_role("button", name=f"{name}: {state}")


def run_state(page):
    return page.get_by_role("status", name="State of the run")


def test_a_run_is_followed_to_its_failure_and_retried(studio):
    train = r"""
        seq -f 'line %g' 250000
        printf '\033[31m<img src=x>\033[0m\n 10%%\r100%% done\n'
        until test -e $CUBEYARD_SHARED_WORKSPACE/go; do sleep 0.05; done
        test -e $CUBEYARD_SHARED_WORKSPACE/fixed || { echo boom; exit 1; }
        echo mended
    """
    table = {"artifacts": [{"name": "table", "path": "/tmp/table.csv"}]}
    run = submit(
        studio,
        [
            {"name": "shard", "template": "shard", "withSequence": {"count": 30}, "when": "{{item}} > 27"},
            {"name": "train", "template": "train"},
            {"name": "publish", "template": "nested", "depends": "train && shard"},
        ],
        [
            script("train", train),
            script("shard", r"printf 'city,rain\nOslo,763\n' > /tmp/table.csv", outputs=table),
            {"name": "nested", "steps": [[{"name": "inner", "template": "shard"}]]},
        ],
    )
    page = studio.page
    page.goto(f"/runs/{run[:8]}")
    step(page, "train", "Running").click()
    expect(page).to_have_url(re.compile(f"/projects/{studio.project}/runs/{run}\\?task="))
    expect(step(page, "inner", "Not started")).to_be_attached()

    log, panel = page.get_by_role("log"), page.get_by_role("complementary", name="Task")
    expect(log.locator(".cm-line", has_text="100% done")).to_have_text("100% done")
    expect(log.get_by_text("<img src=x>")).to_have_attribute("style", re.compile("ansi-red"))
    put_shared_file(studio, "go")
    expect(log.get_by_text("boom")).to_be_in_viewport()
    cause = page.get_by_role("region", name="Current cause")
    expect(cause).to_contain_text("train failed: it exited with code 1.")
    expect(cause.get_by_role("figure")).to_contain_text("boom")

    put_shared_file(studio, "fixed")
    newest = f"/runs/{studio.project}:page"
    eventually(lambda: studio.api.get(newest).json()["phase"] == "Succeeded")
    page.get_by_role("button", name="Retry from the failure").click()
    expect(run_state(page)).to_have_text("Succeeded")
    expect(cause).to_be_hidden()
    expect(log.get_by_text("mended")).to_be_in_viewport()

    panel.get_by_role("combobox", name="Attempt").click()
    page.get_by_text("before the run was retried").click()
    expect(log.get_by_text("boom")).to_be_in_viewport()
    expect(log).to_have_attribute("data-lines", "200000")
    panel.get_by_role("button", name="Load earlier").click()
    expect(log).to_have_attribute("data-lines", "250003")
    panel.get_by_role("searchbox").fill("LINE 1234")
    expect(panel.get_by_text("/111")).to_be_visible()
    panel.get_by_role("searchbox").fill("line 249999")
    expect(log.locator("mark[aria-current]")).to_be_in_viewport()

    step(page, "shard", "Succeeded").click()
    panel.get_by_text("Succeeded 2").click()
    panel.get_by_role("button", name="shard(29:29)").click()
    expect(step(page, "shard(29:29)", "Succeeded")).to_have_attribute("aria-pressed", "true")
    expect(page.get_by_text("25–30 of 30")).to_be_visible()
    panel.get_by_role("tab", name="Inputs and outputs").click()
    panel.get_by_role("button", name="Preview table").click()
    expect(panel).to_contain_text("Oslo")

    page.get_by_role("tab", name="Gantt").click()
    expect(page.get_by_role("list", name="Gantt").get_by_role("button", name="train: Succeeded")).to_be_attached()
    page.get_by_role("tab", name="Timeline").click()
    page.get_by_text("Errors", exact=True).click()
    page.reload()
    events = page.get_by_role("list", name="Timeline").get_by_role("listitem")
    expect(events).to_have_text([re.compile("train failed"), re.compile("The run ended as Failed")])
    expect(panel.get_by_role("heading", name="shard(29:29)")).to_be_visible()


def test_a_run_is_approved_cloned_with_every_digit_and_rejected(studio):
    target = {"name": "target", "enum": ["staging", "production"], "valueFrom": {"supplied": {}}}
    chosen = {"parameters": [{"name": "target", "value": "{{tasks.ask.outputs.parameters.target}}"}]}
    says = "echo {{inputs.parameters.target}} {{workflow.parameters.seed}} {{workflow.parameters.code}}"
    run = submit(
        studio,
        [
            {"name": "ask", "template": "ask"},
            {"name": "deploy", "template": "deploy", "depends": "ask", "arguments": chosen},
        ],
        [
            {"name": "ask", "suspend": {}, "outputs": {"parameters": [target]}},
            script("deploy", says, inputs={"parameters": [{"name": "target"}]}),
        ],
        arguments={"parameters": [{"name": "seed", "value": "1"}, {"name": "code", "value": "0148"}]},
    )
    page = studio.open(f"/runs/{run}")
    dialog = page.get_by_role("dialog")

    page.get_by_role("button", name="Approve").click()
    dialog.get_by_role("button", name="Reject and stop").click()
    expect(run_state(page)).to_have_text("Failed")
    expect(step(page, "deploy", "Succeeded")).to_have_count(0)

    page.get_by_role("button", name="Clone").click()
    dialog.get_by_label("seed").fill(BIG_NUMBER)
    dialog.get_by_role("button", name="Start the run").click()
    expect(page.get_by_role("link", name=f"Clone of {run[:8]}")).to_be_visible()
    page.get_by_role("button", name="Approve").click()
    dialog.get_by_role("button", name="Approve").click()
    expect(dialog).to_contain_text("Give a value")
    dialog.get_by_label("target").click()
    page.get_by_title("production").click()
    dialog.get_by_role("button", name="Approve").click()
    step(page, "deploy", "Succeeded").click()
    expect(page.get_by_role("log")).to_contain_text(f"production {BIG_NUMBER} 0148")

    page.get_by_role("tab", name="Parameters and outputs").click()
    expect(page.get_by_role("definition").filter(has_text=BIG_NUMBER)).to_be_visible()
    page.get_by_role("button", name="Compare").click()
    dialog.get_by_role("checkbox").check()
    dialog.get_by_role("button", name="Compare").click()
    expect(page).to_have_url(re.compile(f"/runs/compare\\?run=.+&run={run}"))
