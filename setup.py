"""Puts into the wheel what lies outside the packages in a checkout. All else is in pyproject.toml."""

import runpy
import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

studio = runpy.run_path("install/build_studio.py")
_CARRIED = {"migrations": "myapp/migrations", "myapp/web/bundle": "myapp/web/bundle"}


class BuildWithStudioAndMigrations(build_py):
    def run(self) -> None:
        super().run()
        studio["build"]()
        if self.editable_mode:
            return
        for source, place in _CARRIED.items():
            target = Path(self.build_lib, place)
            shutil.rmtree(target, ignore_errors=True)  # an earlier build may have left a file that has since gone
            shutil.copytree(source, target, ignore=shutil.ignore_patterns("__pycache__"))


setup(
    cmdclass={"build_py": BuildWithStudioAndMigrations},
    setup_requires=[] if studio["has_node"]() else [studio["NODE_REQUIREMENT"]],
)
