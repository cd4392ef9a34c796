import json
import re
import sys

import pytest
from playwright.sync_api import expect

from tests.browser.serving import button, curl_line, open_tab, run_curl_line, shown_json
from tests.browser.studio import pick
from tests.serving.rig import echo
from tests.serving.samples import infer_body, linear_onnx

MARKUP = "<img src=x onerror=alert(1)> it's $HOME `id` 名"
# It says how many messages it got, and ends the answer only once it has had a GET.
TALKER = """
import json, os, threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

go_on = threading.Event()

class Talker(BaseHTTPRequestHandler):
    def do_GET(self):
        go_on.set()
        self.send_response(204)
        self.end_headers()

    def do_POST(self):
        messages = json.loads(self.rfile.read(int(self.headers["content-length"])))["messages"]
        is_refused = messages[-1]["content"] == "too long"
        self.send_response(400 if is_refused else 200)
        self.send_header("content-type", "application/json" if is_refused else "text/event-stream")
        self.end_headers()
        if is_refused:
            return self.wfile.write(b'{"error": {"message": "The prompt does not fit."}}')
        self.say(f"{len(messages)}: ", None)
        go_on.wait()
        self.say(messages[-1]["content"], "stop")

    def say(self, content, reason):
        chunk = {"choices": [{"delta": {"content": content}, "finish_reason": reason}]}
        self.wfile.write(f"data: {json.dumps(chunk)}\\n\\n".encode())

ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Talker).serve_forever()
"""


def send(page, status):
    """Gives the editor that holds the answer."""
    with page.expect_response(lambda response: "/serve/" in response.url and response.status == status):
        button(page, "Send").click()
    expect(page.get_by_role("status", name="Outcome")).to_contain_text(re.compile(rf"^{status}\D.*\d m?s"))
    return page.get_by_label("Body of the answer")


def test_a_version_is_deployed_in_one_click_and_predicts_in_the_playground(studio, rig, tmp_path):
    rig.register("double", linear_onnx(tmp_path / "model.onnx", factor=2))
    page = studio.open("/models/double/versions/1")

    button(page, "Deploy double@1").click()
    button(page.get_by_role("dialog"), "Deploy").click()
    key = page.get_by_role("dialog", name="is starting").locator("code").first.text_content()
    button(page, "Done").click()
    expect(page.get_by_role("status", name="State")).to_have_text("Ready", timeout=120_000)

    open_tab(page, "Playground")
    body = page.get_by_label("Body of the request")
    expect(body).to_contain_text('"name": "x"')
    [sent] = shown_json(body, "inputs")
    [output] = shown_json(send(page, 200), "outputs")
    assert (output["name"], output["shape"]) == ("y", [1, 4])
    assert output["data"] == pytest.approx([2 * value for value in sent["data"]])
    assert json.loads(run_curl_line(page, key))["outputs"] == [output]
    assert key not in curl_line(page).text_content()

    studio.expect_refusal(400)
    body.fill(json.dumps(infer_body([[1, 2, 3]])))
    complaint = shown_json(send(page, 400), "error")
    assert "[-1, 4]" in complaint
    expect(page.get_by_role("alert")).to_have_text(complaint.replace("`", ""))

    open_tab(page, "Overview")
    totals = page.get_by_role("row").filter(has_text="double@1").get_by_role("cell")
    expect(totals.nth(1)).to_have_text("3")
    expect(totals.nth(3)).to_have_text("1")
    for chart in ("Requests a second", "Latency", "Error rate"):
        expect(page.get_by_role("img", name=chart, exact=True)).to_be_visible()

    open_tab(page, "Playground")
    expect(body).to_contain_text("[[1, 2, 3]]")
    button(page, "Fill from the signature").click()
    expect(body).not_to_contain_text("[[1, 2, 3]]")
    assert shown_json(body, "inputs") == [sent]


def test_a_plain_service_takes_any_request_at_a_chosen_revision(studio, rig):
    served = rig.serve("echo", **echo("stable "))
    header = {"name": "x-variant", "value": "it's"}
    served.rolled_out(served.deploy(**echo("canary "), rollout={"mode": "canary", "percent": 0, "header": header}))
    served.until(lambda: served.call(headers={"x-variant": "it's"}).text == "canary ", "the gateway to know both")
    page = studio.open("/services/echo?tab=playground")
    # The first ticket is one that has expired.
    page.route("**/tickets", lambda route: route.fulfill(json={"key": "ticket.1.old"}), times=1)
    studio.expect_refusal(401)
    expect(send(page, 401)).to_contain_text("expired")

    pick(page.get_by_label("Method"), "POST")
    page.get_by_label("Body of the request").fill(MARKUP)
    expect(send(page, 200)).to_have_text(f"stable {MARKUP}")
    assert run_curl_line(page, served.key) == f"stable {MARKUP}"

    pick(page.get_by_label("Revision to ask"), "Canary")
    expect(curl_line(page)).to_contain_text("x-variant")
    expect(send(page, 200)).to_have_text(f"canary {MARKUP}")
    expect(page.get_by_role("status", name="Outcome")).to_contain_text("#2")
    assert run_curl_line(page, served.key) == f"canary {MARKUP}"
    expect(page.locator("img[src=x]")).to_have_count(0)

    page.get_by_label("Path").fill("../../../api/v1/me")
    expect(page.get_by_role("alert")).to_contain_text("leads out of the service")
    expect(button(page, "Send")).to_be_disabled()


def test_a_chat_shows_its_answer_as_it_comes(studio, rig):
    served = rig.serve("talker", command=[sys.executable, "-S", "-c", TALKER])
    served.until(lambda: served.call("PUT").status_code == 501, "the gateway to reach it")
    # A real language model cannot be held in the middle of an answer, so the page is told that this program is one.
    view = served.view()
    view["current"] |= {"protocol": "openai", "predict_path": "v1/chat/completions"}
    studio.page.route("**/api/v1/**/services/talker", lambda route: route.fulfill(json=view))
    studio.page.route("**/services/talker/stream*", lambda route: route.fulfill(content_type="text/event-stream"))
    page = studio.open("/services/talker?tab=playground")
    message, answers = page.get_by_label("Message"), page.get_by_role("article", name="The model").locator("p")

    message.fill("first")
    message.press("Enter")
    expect(answers).to_have_text(["1:"])
    button(page, "Stop").click()
    message.fill(MARKUP)
    button(page, "Send").click()
    expect(answers).to_have_text(["1:", "3:"])
    assert served.call().status_code == 204
    expect(answers).to_have_text(["1:", f"3: {MARKUP}"])
    expect(button(page, "Send")).to_be_visible()
    expect(page.locator("img[src=x]")).to_have_count(0)
    events = [json.loads(line.removeprefix("data:")) for line in run_curl_line(page, served.key).split("\n") if line]
    assert [event["choices"][0]["delta"]["content"] for event in events] == ["3: ", MARKUP]

    studio.expect_refusal(400)
    message.fill("too long")
    message.press("Enter")
    expect(page.get_by_role("alert").get_by_text("The prompt does not fit.", exact=True)).to_be_visible()
    expect(message).to_have_value("too long")
    expect(answers).to_have_count(2)
