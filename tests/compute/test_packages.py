import subprocess
import sys
import zipfile
from pathlib import Path

import pip
import pytest

from myapp.errors import InvalidInputError
from myapp.settings import load_settings
from tests.compute.harness import sh
from tests.compute.wheels import build_wheel


@pytest.fixture
def wheels(tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "wheels"))
    return [build_wheel(tmp_path / "wheels", version) for version in (1, 2)]


@pytest.mark.parametrize("install", ["python3 -m pip install", "pip install --user"])
def test_what_a_task_installs_is_its_own(wheels, new_machine, install):
    machine = new_machine()
    script = f"{install} --quiet --no-index pyyaml tiny; tiny; python -c 'import tiny, yaml; tiny.main()'"
    assert machine.result({"container": sh(script)}) == "tiny 2\ntiny 2"
    later = machine.run({"container": sh("! command -v tiny; python -c 'import tiny'")})
    assert "No module named 'tiny'" in machine.log(later)
    assert "CUBEYARD_LOCAL_PYTHON" in later.diagnosis.next_step


def test_a_chosen_environment_is_used_and_survives_an_upgrade(wheels, new_machine, tmp_path, monkeypatch):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", chosen := tmp_path / "chosen"], check=True)
    packages = next(chosen.glob("lib/*/site-packages"))
    (packages / "pip").symlink_to(Path(pip.__file__).parent)
    with zipfile.ZipFile(wheels[0]) as archive:
        archive.extractall(packages)
    monkeypatch.setenv("CUBEYARD_LOCAL_PYTHON", str(chosen))
    machine = new_machine(python=load_settings().local_python, visible=[Path(pip.__file__).parent])
    show = "python -c 'import tiny; tiny.main()'"
    script = f"! python -c 'import yaml' || exit 1; {show}; pip3 install --quiet --no-index tiny==2; {show}"
    assert machine.result({"container": sh(script)}) == "tiny 1\ntiny 2"
    own_path = {"command": ["python", "-c", "import tiny; tiny.main()"], "env": [{"name": "PATH", "value": "/bin"}]}
    assert machine.result({"container": own_path}) == "tiny 1"


def test_a_task_that_damages_its_environment_leaves_the_next_one_alone(new_machine):
    machine = new_machine()
    machine.result({"container": sh("for file in /argo/python/lib/*/*/*.pth; do : > $file; done")})
    assert machine.result({"container": sh("python -c 'import yaml; print(1)'")}) == "1"


def test_a_python_that_is_none_is_named(new_machine, tmp_path, monkeypatch):
    monkeypatch.setenv("CUBEYARD_LOCAL_PYTHON", str(tmp_path))
    with pytest.raises(InvalidInputError, match=r"CUBEYARD_LOCAL_PYTHON .* virtual environment"):
        load_settings()
    (program := tmp_path / "program").write_text("#!/bin/sh\necho 1")
    program.chmod(0o755)
    ended = new_machine(python=program).run({"container": sh("true")})
    assert (ended.phase, f"CUBEYARD_LOCAL_PYTHON names {program}" in ended.diagnosis.cause) == ("Error", True)
