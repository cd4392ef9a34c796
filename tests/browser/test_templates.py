from playwright.sync_api import expect

from tests.dsl.components import COUNT_WORDS

BIG = "3544790567247868102"


def choose(page, select, option):
    select.click()
    page.get_by_role("option", name=option, exact=True).click()


def test_a_template_is_made_by_form_and_gets_a_second_version(studio):
    page = studio.open("/templates/new")
    stored = f"/projects/{studio.project}/job-templates/project/清洗-b-reviews"
    studio.expect_refusal(400)
    page.get_by_label("Title").fill("清洗 <b> reviews")
    page.get_by_role("textbox", name="Command").fill("python -c 'print(1)'")
    page.keyboard.press("Enter")

    page.get_by_role("button", name="Add argument").click()
    argument = page.get_by_role("group", name="Argument 1")
    argument.get_by_label("Name", exact=True).fill("sed")
    choose(page, argument.get_by_label("Type"), "Number")
    argument.get_by_label("Maximum").fill(BIG[:-1] + "1")
    argument.get_by_label("Default").fill(BIG)
    argument.get_by_role("button", name="Pass as --sed").click()
    argument.get_by_label("Name", exact=True).fill("seed")
    page.get_by_label("Part 4", exact=True).fill("--seed")

    page.get_by_role("button", name="Create template").click()
    expect(page.get_by_text("1 problem to mend")).to_be_visible()
    expect(argument.get_by_role("alert")).to_contain_text(f"must be at most {BIG[:-1]}1")
    expect(argument.get_by_label("Default")).to_have_value(BIG)
    argument.get_by_label("Maximum").fill(BIG)
    page.get_by_role("button", name="Create template").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("清洗 <b> reviews")
    spec = studio.api.get(stored).json()["spec"]
    assert spec["command"] == ["python", "-c", "print(1)", "--seed", {"inputValue": "seed"}]
    assert spec["arguments"][0]["default"] == BIG

    # Someone else saves while the form is open.
    page.get_by_role("button", name="New version").click()
    page.get_by_role("button", name="Remove seed").click()
    studio.api.post(f"{stored}/versions", json={"spec": spec | {"image": "python:3.12"}}).raise_for_status()
    studio.expect_refusal(409)
    page.get_by_role("button", name="Save as version 2").click()
    expect(page.get_by_text("admin saved version 2")).to_be_visible()
    page.get_by_role("button", name="Save mine after it").click()
    expect(page.get_by_role("list", name="Versions").get_by_role("link").first).to_contain_text("v3Removed seed")
    assert studio.api.get(stored).json()["spec"]["command"] == ["python", "-c", "print(1)"]


def test_each_control_hands_on_what_was_typed(studio):
    arguments = [{"name": type, "type": type} for type in ("text", "code", "number", "boolean", "list", "json", "path")]
    arguments.append({"name": "choice", "type": "choice", "choices": ["no", "1.10"]})
    command = ["run", *({"concat": ["|", {"inputValue": each["name"]}]} for each in arguments)]
    spec = {"name": "all", "image": "busybox", "command": command, "arguments": arguments}
    studio.api.post(f"/projects/{studio.project}/job-templates", json={"spec": spec}).raise_for_status()
    page = studio.open("/templates/project/all")
    form = page.get_by_role("group", name="Form preview")

    typed = {"text": 'echo "foo" \\\n$HOME', "code": "a = 010", "number": BIG, "json": f"[{BIG},1.10]", "path": "/a"}
    for name, text in typed.items():
        form.get_by_role("textbox", name=name, exact=True).fill(text)
    form.get_by_text("No", exact=True).click()
    form.get_by_role("button", name="Add item").click()
    page.keyboard.type("10:30\na,b\n")
    page.keyboard.press("Backspace")
    form.get_by_role("combobox", name="choice").click()
    page.get_by_title("1.10").click()

    values = typed | {"boolean": "false", "list": '["10:30","a,b"]', "choice": "1.10"}
    shown = page.get_by_label("Command", exact=True).locator("[data-from=value]")
    expect(shown).to_have_count(len(arguments))
    assert shown.all_text_contents() == [values[each["name"]] for each in arguments]
    form.get_by_role("textbox", name="number").fill("1,5")
    expect(form.get_by_role("alert")).to_contain_text("Write a number")


def test_a_component_is_imported_found_and_archived(studio):
    page = studio.open("/templates")
    studio.expect_refusal(400)
    page.get_by_role("button", name="Import component.yaml").click()
    dialog = page.get_by_role("dialog")
    source = dialog.get_by_role("textbox", name="component.yaml")
    source.fill("name: a\nimplementation: {container: {image: a, command: [{inputValue: b}]}}")
    expect(dialog.get_by_role("alert")).to_contain_text("Line 2 inputValue names 'b'")
    expect(dialog.get_by_role("button", name="Import", exact=True)).to_be_disabled()
    from_windows = COUNT_WORDS.replace("\n", "\r\n").encode("utf-16")
    dialog.locator("input[type=file]").set_input_files({"name": "c.yaml", "mimeType": "", "buffer": from_windows})
    expect(dialog.get_by_role("alert")).to_contain_text("This makes the template count-words")
    dialog.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("textbox", name="Least length")).to_have_value("010")

    page.get_by_role("button", name="Archive").click()
    page.get_by_role("tooltip").get_by_role("button", name="Archive").click()
    expect(page.get_by_role("button", name="Restore")).to_be_visible()
    page.get_by_role("main").get_by_role("link", name="Job templates").click()
    page.get_by_role("searchbox").fill("COUNTS words")
    expect(page.get_by_text("No template matches")).to_be_visible()
    page.get_by_text("Archived", exact=True).click()
    expect(page.get_by_role("link", name="Count words")).to_be_visible()
    assert "q=COUNTS+words" in page.url
