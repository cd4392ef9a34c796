"""`cubeyard image` and `cubeyard registry`"""

import json

from tests.builds.files import write
from tests.images.shells import ImageShell
from tests.images.stores import PULL, add_reader
from tests.terminals.shells import in_phase
from tools.testcluster.registry import serving


def listed(cli, *arguments):
    return json.loads(cli(*arguments, "--json", check=True).stdout)


def test_a_registry_is_added_checked_changed_and_removed(yard):
    with serving(login=("builder", "open sesame")) as registry:
        add_reader(registry)
        adding = ("registry", "add", "private", registry.host, "--plain-http", "--push-user", "builder")
        unasked = yard.cli(*adding, input="")
        assert (unasked.returncode, "CUBEYARD_PUSH_PASSWORD" in unasked.stderr) == (2, True)
        yard.cli(*adding, "--project", "default", "--no-check", input="wrong\n", check=True)
        assert yard.cli("registry", "check", "private").returncode == 1
        logins = {"CUBEYARD_PUSH_PASSWORD": "open sesame", "CUBEYARD_PULL_PASSWORD": PULL[1]}
        yard.cli("registry", "set", "private", "--push-user=builder", "--pull-user", PULL[0], env=logins, check=True)
        checked = yard.cli("registry", "check", "private")
        assert checked.returncode == 0, checked.stdout
    view = listed(yard.cli, "registry", "show", "private")
    assert (view["plain_http"], view["projects"], "sesame" in str(view)) == (True, ["default"], False)
    yard.server.cli("registry", "remove", "private", check=True)
    assert [each["name"] for each in listed(yard.cli, "registry", "list")] == ["main"]


def test_a_shell_is_saved_and_the_history_names_its_parent(yard, name, tmp_path):
    context = write(tmp_path, {"Dockerfile": f"FROM {yard.small}\nARG WORD\nLABEL word=$WORD\n"})
    number = yard.cli("image", "build", name, context, "--build-arg", "WORD=a=b", "-d", check=True).stdout.strip()
    first = yard.cli("image", "wait", number, check=True).stdout.strip()
    assert yard.config(first)["Labels"]["word"] == "a=b"

    shell = listed(yard.cli, "image", "shell", first, "--name", name)
    try:
        in_phase(yard.server.api, shell["id"], "Running")
        ImageShell(yard.server.api, shell["id"]).run("touch /kept /junk")
        assert "/kept" in yard.cli("image", "changes", name, check=True).stdout
        second = yard.cli("image", "save", name, f"{name}:2", "--exclude", "/junk", check=True).stdout.strip()
    finally:
        yard.client.request("DELETE", f"/workloads/{shell['id']}")
    assert yard.layer(second) == {"kept": b""}
    assert [each["reference"] for each in listed(yard.cli, "image", "history", name)] == [second, first]
    assert yard.cli("image", "remove", name).returncode == 2
    yard.server.cli("image", "remove", f"{name}:2", check=True)
    assert [each.reference for each in yard.client.images.list() if each.name == name] == [first]


def test_a_refused_recipe_exits_with_2_and_a_failed_build_with_1(yard, name):
    refused = yard.cli("image", "build", name, "-f", "-", input=f"FROM {yard.small}\nONBUILD RUN x")
    assert (refused.returncode, refused.stdout, "Dockerfile:2: error: ONBUILD" in refused.stderr) == (2, "", True)
    failed = yard.cli("image", "build", name, "-f", "-", input=f"FROM {yard.small}\nRUN printf '\\033[2J'; absent")
    assert (failed.returncode, failed.stdout, "A program was not found." in failed.stderr) == (1, "", True)
    assert "\x1b" not in failed.stderr


def test_the_catalogue_takes_images_made_elsewhere(yard, images):
    yard.cli("image", "add", yard.small, "--description", "tiny", check=True)
    image = images.add(yard.small, exist_ok=True)
    assert (image.description, image.build, image.history()) == ("tiny", None, [])
    assert images.get(yard.small).update(description="small").description == "small"
    image.remove()
    assert image not in images.list()
