"""Lists of packages, and tasks' functions, with real pip and apt."""

import json
import runpy

import pytest

from cubeyard import dsl
from cubeyard.client import BuildFailedError
from cubeyard.dsl.runtime.packages import BAKED_VARIABLE
from tests.builds.conftest import INDEX_PASSWORD
from tests.builds.files import write
from tests.sdk.documented import DOCS, python_blocks

TASKS = """
from cubeyard import dsl

@dsl.task(image={base!r}, packages=["greeter>=1"])
def greet(name: str) -> str:
    import wording
    return wording.sentence(name)
"""
MODULES = {
    "wording.py": "import greeter\nfrom marks import END\ndef sentence(name): return f'{greeter.WORD} {name}{END}'",
    "marks/__init__.py": "END = '!'",
    "greeter/data.csv": "a folder that only has the library's name",
    "unused.py": "",
}


def test_packages_are_installed_without_caches_or_settings(yard, name):
    done = yard.cli(
        "image", "build", f"{name}:1", "--base", yard.full, "--apt", "shout", "-r", "/dev/stdin", input="greeter"
    )
    assert done.returncode == 0, done.stderr
    image = done.stdout.strip()
    assert image.endswith(f"/{name}:1")
    assert "Successfully installed greeter-1.2" in done.stderr
    assert yard.shell(image, "shout; python -c 'import greeter; print(greeter.WORD)'") == "HEY\nhello"
    files = yard.layer(image)
    assert not [path for path in files if path.startswith(("root/", "tmp/", "var/cache", "var/lib/apt/lists", "."))]
    assert not [path for path in files if "/pip/" in path]
    for setting in (INDEX_PASSWORD, "127.0.0.1"):
        assert setting not in json.dumps(yard.config(image)["Env"]) + repr(files)
    assert INDEX_PASSWORD not in done.stderr


@pytest.mark.parametrize(("field", "told"), [("apt", "The image has no apt-get."), ("pip", "The image has no Python.")])
def test_an_image_without_the_installer_gets_that_cause(yard, images, name, field, told):
    with pytest.raises(BuildFailedError, match=f"Installing the {field} packages failed. {told}"):
        images.build(name, base=yard.small, **{field: ["greeter"]})


def test_a_task_starts_in_the_image_of_its_function_with_nothing_to_install(yard, images, name, tmp_path):
    write(tmp_path, MODULES | {"tasks.py": TASKS.format(base=yard.full)})
    greet = runpy.run_path(str(tmp_path / "tasks.py"))["greet"]
    image = images.build(name, function=greet)
    assert (image.build.method, image.build.recipe["modules"]) == ("function", ["marks", "wording.py"])

    @dsl.pipeline
    def greeting() -> str:
        return greet("you").set(image=image).output

    run = yard.client.run(greeting).wait(progress=False)
    assert run.output == "hello you!"
    assert "Installing" not in run.logs()
    again = yard.cli("image", "build", name, "--function", tmp_path / "tasks.py")
    assert (again.stdout.strip(), "made this image already" in again.stderr) == (image.reference, True)


def test_an_image_whose_packages_have_changed_no_longer_lists_them_as_built_in(yard, images, name):
    def lists_them(image):
        return f"{BAKED_VARIABLE}=[]" in yard.config(image)["Env"]

    first = images.build(name, dockerfile=f"FROM {yard.small}\nENV {BAKED_VARIABLE}=[]\nRUN mkdir /a-1.dist-info")
    second = images.build(name, dockerfile=f"FROM {first}\nRUN touch /plain")
    third = images.build(name, dockerfile=f"FROM {second}\nRUN mv /a-1.dist-info /a-2.dist-info")
    assert list(map(lists_them, (first, second, third))) == [True, True, False]


def test_the_manuals_examples_run(yard, tmp_path, monkeypatch):
    page = DOCS / "building-images.md"
    dockerfile = page.read_text().partition("```dockerfile\n")[2].partition("```")[0]
    script = "\n".join(python_blocks(page))

    def here(text):
        return text.replace("python:3.12-slim", yard.full).replace("cowsay", "greeter").replace('"git"', '"shout"')

    write(tmp_path, {"manual.py": here(script), "app/Dockerfile": here(dockerfile), "app/main.py": "print('served')"})
    for variable, value in yard.server.client_env.items():
        monkeypatch.setenv(variable, value)
    monkeypatch.chdir(tmp_path)
    left = runpy.run_path("manual.py")
    assert left["run"].output == "greeter"
    assert yard.podman.output(left["app"]) == "served"
    assert left["client"].images.get("tools") == left["tools"]
