import json
import re
import shlex
import sys
import uuid
from contextlib import closing
from pathlib import Path

from playwright.sync_api import expect
from werkzeug.security import generate_password_hash

from myapp.accounts.models import User
from myapp.home import open_home
from myapp.serving.specs import Limits, ReplicaSpec, Rollout, Scaling
from myapp.settings import Settings
from tests.browser.serving import button, open_tab
from tests.platform.conftest import add_user
from tests.serving.rig import echo

MARKUP = "<img src=x onerror=alert(1)>名"


def live(page):
    return page.get_by_role("list", name="Live revisions").get_by_role("listitem")


def answers(served, text):
    served.until(lambda: served.call().text == text, f"the answer {text!r}")


def test_the_defaults_that_the_forms_show_are_the_servers():
    usual = json.loads((Path(__file__).parents[2] / "frontend/src/services/form/usual.json").read_text())
    spec = ReplicaSpec(server="plain", command=["x"]).model_dump()
    assert usual == {
        "spec": {name: spec[name] for name in ("ready_seconds", "drain_seconds", "device")},
        "batching": spec["batching"],
        "rollout": Rollout().model_dump() | {"percent": None},  # it depends on the mode
        "scaling": Scaling().model_dump(),
        "limits": Limits().model_dump(),
    }


def test_a_canary_is_deployed_adjusted_promoted_and_rolled_back_in_one_click(studio, rig):
    served = rig.serve("echo", **echo("old"))
    page = studio.open("/services")
    page.get_by_role("link", name="echo", exact=True).click()
    expect(button(page, "Roll back")).to_be_disabled()

    button(page, "Deploy").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("radio", name="Canary").check()
    dialog.get_by_role("spinbutton", name="Weight").fill("20")
    dialog.get_by_text("More settings").click()
    dialog.get_by_label(f"Value of variable {list(served.revision(1)['spec']['environment']).index('WORD') + 1}").fill(
        "new"
    )
    button(dialog, "Deploy").click()
    expect(live(page)).to_have_text([re.compile("^80%.*Stable", re.S), re.compile("^20%.*Canary", re.S)])
    assert served.revision(2)["spec"]["command"] == echo()["command"]

    button(page, "Adjust").click()
    dialog.get_by_role("spinbutton", name="Weight").fill("50")
    button(dialog, "Save").click()
    expect(live(page)).to_have_text([re.compile("^50%")] * 2)

    button(page, "Promote").click()
    button(page.get_by_role("tooltip"), "Promote").click()
    expect(live(page)).to_have_text([re.compile("^100%#2.*Stable", re.S)])
    answers(served, "new")

    button(page, "Roll back").click()
    expect(live(page)).to_have_text([re.compile("^100%#3.*Stable", re.S)])
    answers(served, "old")
    open_tab(page, "Revisions")
    expect(page.get_by_role("row").filter(has_text="Restores #1")).to_contain_text("Serving")


def test_a_failed_rollout_shows_its_cause_and_log_as_text_while_the_old_revision_serves(studio, rig):
    served = rig.serve("echo", **echo("old"), description=MARKUP)
    page = studio.open("/services/echo")
    expect(page.get_by_text(MARKUP)).to_be_visible()

    button(page, "Deploy").click()
    page.get_by_label("Command", exact=True).fill(
        shlex.join([sys.executable, "-S", "-c", f"print({MARKUP!r}); raise SystemExit(7)"])
    )
    button(page.get_by_role("dialog"), "Deploy").click()
    banner = page.get_by_role("region", name="Failed rollout")
    expect(banner).to_contain_text(re.compile(r"\b7\b"))
    expect(banner).to_contain_text(served.view()["failed_rollout"]["cause"].replace("`", ""))
    expect(page.get_by_role("status", name="State")).to_have_text("Ready")
    answers(served, "old")

    button(banner, "Show the log").click()
    expect(page.locator("section", has=page.get_by_role("heading", name="Log of"))).to_contain_text(MARKUP)
    open_tab(page, "Timeline")
    timeline = page.get_by_role("list", name="Timeline").get_by_role("listitem")
    page.get_by_label("Only warnings and errors").click()
    problems = [each["message"].replace("`", "") for each in served.events() if each["level"] != "info"]
    assert problems
    expect(timeline).to_contain_text(problems[::-1])
    expect(timeline.filter(has_text=served.events()[0]["message"].replace("`", ""))).to_have_count(0)
    expect(page.locator("img[src=x]")).to_have_count(0)

    page.get_by_role("main").get_by_role("link", name="Services").click()
    row = page.get_by_role("row").filter(has_text=MARKUP)
    expect(row).to_contain_text(served.view()["failed_rollout"]["message"].replace("`", ""))


def test_keys_and_settings_are_changed_by_a_developer_and_only_read_by_a_viewer(studio, rig, new_window):
    served = rig.serve("echo", **echo("hi"))
    page = studio.open("/services/echo?tab=keys")

    button(page, "New key").click()
    page.get_by_role("dialog").get_by_label("Name").fill("billing")
    page.keyboard.press("Enter")
    key = page.get_by_role("dialog", name="is ready").locator("code").first.text_content()
    button(page, "Done").click()
    signed = {"Authorization": f"Bearer {key}"}
    served.until(lambda: served.call(headers=signed).text == "hi", "the key to work")
    button(page.get_by_role("row").filter(has_text="billing"), "Revoke").click()
    button(page.get_by_role("tooltip"), "Revoke").click()
    served.until(lambda: served.call(headers=signed).status_code == 401, "the key to be refused")

    open_tab(page, "Settings")
    studio.expect_refusal(400)
    page.get_by_label("Timeout").fill("-1")
    page.get_by_label("Maximum replicas").fill("3")
    button(page, "Save").click()
    expect(page.get_by_label("Timeout")).to_have_attribute("aria-invalid", "true")
    page.get_by_label("Timeout").fill("90")
    button(page, "Save").click()
    expect(page.get_by_text("The settings are saved.")).to_be_visible()
    assert (served.view()["scaling"]["max_replicas"], served.view()["limits"]["timeout_seconds"]) == (3, 90)

    name = f"viewer-{uuid.uuid4().hex[:8]}"
    with closing(open_home(Settings(home=studio.server.cli.home))) as home, home.database.write() as session:
        session.get(User, add_user(session, name).id).password = generate_password_hash("looking only")
    rig.do("PUT", f"/members/{name}", json={"role": "viewer"})
    viewer = new_window()
    viewer.sign_in(name, "looking only")
    page = viewer.open("/services/echo?tab=settings")
    expect(page.get_by_label("Timeout")).to_have_value("90")
    expect(page.get_by_label("Timeout")).to_be_disabled()
    for tab, names in {"Playground": ["Send", "Deploy", "More"], "API keys": ["New key", "Revoke"]}.items():
        open_tab(page, tab)
        for each in names:
            expect(button(page, each)).to_be_disabled()
    open_tab(page, "Replicas and logs")
    expect(page.get_by_text("listening", exact=True)).to_be_visible()
    page.close()
