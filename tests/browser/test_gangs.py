"""A gang on its run's page, and in a job template."""

import json
import re
from pathlib import Path

from playwright.sync_api import expect

from cubeyard.workflow.gangs import FRAMEWORKS
from tests.api.conftest import submit
from tests.api.workflows import shell, workflow
from tests.browser.studio import pick

KNOWN = Path(__file__).parents[2] / "frontend/src/gangs/frameworks.json"
MEMBER = """
echo "hello from $CUBEYARD_RANK"
echo "::event:: The data is loaded."
until [ "$CUBEYARD_RANK" = 1 ] && [ -e "$CUBEYARD_SHARED_WORKSPACE/go" ]; do sleep 0.1; done
echo "the shard is missing"; exit 3
"""


def test_the_studio_knows_the_roles_of_every_framework():
    known = {name: list(each["roles"].items()) for name, each in json.loads(KNOWN.read_text()).items()}
    assert known == {name: [(role, rule.least) for role, rule in roles.items()] for name, roles in FRAMEWORKS.items()}


def test_a_gang_is_followed_by_member_to_the_failure_of_one(studio):
    gang = {"cubeyard/gang": "indexed", "cubeyard/gang.worker.replicas": "2"}
    task = shell(MEMBER, annotations=gang)
    task["container"]["resources"] = {"requests": {"memory": "64Mi"}}
    run = submit(studio.api, workflow(task), project=studio.project)
    page = studio.open(f"{run}?task=main")
    expect(page.get_by_role("img", name="Indexed gang of 2 members")).to_be_visible()
    panel = page.get_by_role("complementary", name="Task")
    panel.get_by_role("tab", name="Log").click()
    log = panel.get_by_role("log")
    expect(log).to_contain_text("[rank 0 worker-0] hello from 0")
    expect(log).to_contain_text("[rank 1 worker-1] hello from 1")
    expect(log).to_contain_text("▸ The data is loaded.")
    assert len({label.get_attribute("style") for label in log.get_by_text(re.compile(r"^\[rank .*\]$")).all()}) == 2

    pick(panel.get_by_label("Member", exact=True), "worker-1")
    expect(log).to_contain_text(re.compile(r"hello from 1"))
    expect(log).not_to_contain_text("hello from 0")
    panel.get_by_role("tab", name="Usage").click()
    expect(panel.get_by_role("img", name=re.compile("Memory over time: .*Request 64 MiB"))).to_be_visible()
    pick(panel.get_by_label("Member", exact=True), "All members")
    expect(panel.get_by_role("img", name=re.compile("Memory over time: .*Request 128 MiB"))).to_be_visible()

    submit(studio.api, workflow(shell('touch "$CUBEYARD_SHARED_WORKSPACE/go"')), project=studio.project)
    panel.get_by_role("tab", name="Members").click()
    members = panel.get_by_role("list", name="Members").get_by_role("listitem")
    expect(members).to_have_text([re.compile("worker-0.*Stopped"), re.compile("worker-1.*Failed.*code 3")])


def test_a_copy_of_a_template_keeps_its_gang_through_a_renamed_argument(studio):
    page = studio.open("/templates/builtin/pytorch")
    page.get_by_role("button", name="Make a copy").click()
    replicas = page.get_by_label("Replicas of worker")
    expect(replicas).to_have_value("{workers}")
    page.get_by_role("button", name=re.compile("^workers")).click()
    page.get_by_role("group", name="Argument 1", exact=True).get_by_label("Name", exact=True).fill("nodes")
    expect(replicas).to_have_value("{nodes}")
    page.get_by_label("Memory of worker").fill("8Gi")
    page.get_by_role("button", name="Create template").click()
    page.wait_for_url(re.compile("/templates/project/"))
    stored = studio.api.get(f"/projects/{studio.project}/job-templates/project/{page.url.rpartition('/')[2]}").json()
    worker = stored["spec"]["gang"]["roles"]["worker"]
    assert (worker["replicas"], worker["memory"]) == ({"inputValue": "nodes"}, "8Gi")
