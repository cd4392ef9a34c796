"""`install`, which tasks carry as source: in local tasks, and in a bare Python as an image has it."""

import os
import shutil
import subprocess
import sys
import zipfile
from datetime import timedelta
from pathlib import Path

import pip
import psutil
import pytest

from cubeyard.dsl.runtime import packages
from myapp.cleanup.packages import KEPT_UNUSED, prune_packages
from myapp.database import utc_now
from myapp.home import Home
from tests.compute.harness import until
from tests.compute.wheels import build_wheel

SOURCE = Path(packages.__file__).read_text()
SHOW = "import tiny; tiny.main()"
EVERYWHERE = f"""{SHOW}
import subprocess
for command in ([sys.executable, "-c", {SHOW!r}], ["python3", "-c", {SHOW!r}], ["tiny"]):
    subprocess.check_call(command)
"""


def program(requirements, then=SHOW):
    return f"{SOURCE}\ninstall({requirements!r})\n{then}"


def task(requirements, then=SHOW):
    return {"script": {"command": ["python"], "source": program(requirements, then)}}


@pytest.fixture
def wheels(tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder := tmp_path / "wheels"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    for version in (1, 2):
        build_wheel(folder, version)
    return folder


class Image:
    """A Python that has pip and `tiny` 1."""

    def __init__(self, folder, wheels):
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "image"], check=True)
        self.python, self.site = folder / "image/bin/python", next(folder.glob("image/lib/*/site-packages"))
        (self.site / "pip").symlink_to(Path(pip.__file__).parent)
        with zipfile.ZipFile(wheels / "tiny-1-py3-none-any.whl") as archive:
            archive.extractall(self.site)
        self.home = Home(folder / "home")
        (cache := self.home.packages / "1").mkdir(parents=True)
        self.variables = {"TMPDIR": str(folder), "CUBEYARD_PACKAGE_CACHE": str(cache)}

    def start(self, requirements, then=SHOW, **variables):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [self.python, "-c", program(requirements, then)]
        return subprocess.Popen(command, env=os.environ | self.variables | variables, text=True, cwd="/", **pipes)

    def run(self, requirements, then=SHOW, **variables):
        return self.start(requirements, then, **variables).communicate()

    def entries(self):
        return list(self.home.packages.glob("*/*"))


@pytest.fixture
def image(tmp_path, wheels):
    return Image(tmp_path, wheels)


def test_tasks_of_a_project_install_once_and_other_projects_get_nothing(wheels, new_machine, tmp_path):
    machine = new_machine(tmp_path / "a home")
    ends = [machine.wait(each) for each in [machine.start(task(["tiny"], EVERYWHERE)) for _ in range(3)]]
    assert [end.outputs["result"] for end in ends] == ["\n".join(["tiny 2"] * 4)] * 3
    assert sum("Installing tiny" in machine.log(end) for end in ends) == 1

    for wheel in wheels.iterdir():
        wheel.unlink()
    hit = machine.run(task(["tiny"], f"{SHOW}; assert 'subprocess' not in sys.modules"))
    assert (hit.phase, machine.log(hit)) == ("Succeeded", "tiny 2\n")
    assert machine.run(task(["tiny"]), project_id=2).phase == "Failed"


@pytest.mark.parametrize("cache", [{}, {"CUBEYARD_PACKAGE_CACHE": ""}], ids=["cached", "container"])
def test_another_version_shadows_the_interpreters_and_leaves_it_alone(image, cache):
    assert image.run(["tiny==2"], EVERYWHERE, PIP_USER="1", **cache)[0] == "tiny 2\n" * 4
    assert image.run([]) == ("tiny 1\n", "")
    assert len(image.entries()) == (0 if cache else 1)


def test_what_the_interpreter_has_is_not_installed_again(image, wheels):
    assert image.run(["Tiny", "tiny == 1"]) == ("tiny 1\n", "")
    build_wheel(wheels, 1, "upper", needs=["tiny"], more={"upper.pth": "import sys; sys.marked = 'by a pth file'\n"})
    then = f"{SHOW}; print(sys.marked)"
    assert image.run(["upper"], then)[0] == "tiny 1\nby a pth file\n"

    shutil.rmtree(image.site / "tiny-1.dist-info")
    (image.site / "tiny.py").unlink()
    assert image.run(["upper"], then)[0] == "tiny 2\nby a pth file\n"


def test_a_python_without_pip_gets_one(image):
    (image.site / "pip").unlink()
    assert image.run(["tiny>1"], CUBEYARD_PACKAGE_CACHE="")[0] == "tiny 2\n"


def test_what_a_task_installs_later_stays_out_of_the_cache(image, wheels):
    build_wheel(wheels, 1, "later")
    then = "os.system('pip install --quiet later && later && tiny')"
    assert image.run(["tiny==2"], then)[0] == "later 1\ntiny 2\n"
    assert "No module named 'later'" in image.run(["tiny==2"], "import later")[1]


def test_a_failed_or_killed_install_is_begun_anew(image, wheels):
    failed = image.start(["tiny==3"])
    assert "The packages tiny==3 could not be installed: pip exited with code 1" in failed.communicate()[1]
    assert failed.returncode == 1

    build_wheel(wheels, 3)
    killed = image.start(["tiny==3"])
    until(psutil.Process(killed.pid).children)
    killed.kill()  # its pip goes on
    output, log = image.run(["tiny==3"])
    assert (output, "Successfully installed tiny-3" in log) == ("tiny 3\n", True)
    killed.communicate()


def test_a_new_revision_or_a_changed_file_is_installed_anew(image, wheels, tmp_path):
    assert image.run(["tiny>1"])[0] == "tiny 2\n"
    build_wheel(wheels, 3)
    assert image.run(["tiny>1"]) == ("tiny 2\n", "")
    assert image.run(["tiny>1"], CUBEYARD_PACKAGES_REVISION="2")[0] == "tiny 3\n"
    for version in (2, 3):
        (listing := tmp_path / "requirements.txt").write_text(f"tiny=={version}")
        assert image.run(["-r", str(listing)])[0] == f"tiny {version}\n"


def test_the_cleanup_prunes_only_what_is_long_unused(image, tmp_path):
    later = utc_now() + KEPT_UNUSED + timedelta(hours=1)
    user = image.start(["tiny==2"], f"{SHOW}; os.execvp('cat', ['cat'])")
    assert user.stdout.readline() == "tiny 2\n"
    until(lambda: psutil.Process(user.pid).name() == "cat")
    prune_packages(image.home, later)
    [entry] = image.entries()
    user.communicate()

    os.utime(entry / "used", (0, 0))
    assert image.run(["tiny==2"]) == ("tiny 2\n", "")
    prune_packages(image.home, later - timedelta(hours=2))
    assert image.entries() == [entry]

    (link := entry.with_name("link")).symlink_to(image.site)
    prune_packages(image.home, later)
    assert (image.entries(), (image.site / "used").exists()) == ([link], False)
