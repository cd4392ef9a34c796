"""A base image with lists of apt and pip packages. Their names are arguments of fixed scripts."""

import copy
import json
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NotRequired, TypedDict

from packaging.requirements import InvalidRequirement, Requirement

from cubeyard.dsl.runtime.packages import BAKED_VARIABLE
from cubeyard.workflow.problems import Problem
from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError
from myapp.images.building.steps import Copy, Mount, Run, Stage, Surroundings, set_variables, variables_of
from myapp.images.building.words import Mistake

MAX_LIST_LENGTH = 64 * 1024
_APT_NAME = re.compile(
    r"[a-z0-9][-a-z0-9+.]*[a-z0-9+](:[a-z0-9]+)?(=[0-9][-\w.+:~]*[\w*~]|/[a-z]+(-[a-z]+)?)?", re.ASCII
)
_ADDRESS = re.compile(r"(git\+)?https?://\S+")
_PASSWORD = re.compile(r"https?://[^/\s]*@")
_PIP_SWITCHES = ("--pre", "--no-deps", "--no-index", "--prefer-binary", "--no-build-isolation", "--upgrade", "-U")
_PIP_OPTIONS = (
    *("--index-url", "-i", "--extra-index-url", "--find-links", "-f", "--trusted-host"),
    *("--no-binary", "--only-binary"),
)

_NO_APT, _NO_PYTHON, _NO_PIP = 91, 92, 93
_CAUSES = {
    _NO_APT: ("The image has no apt-get.", "Choose a base that is made from Debian or Ubuntu, or write a Dockerfile."),
    _NO_PYTHON: ("The image has no Python.", "Choose a base such as python:3.12-slim, or add python3-pip to apt."),
    _NO_PIP: ("The image's Python has no pip.", "Choose a base that has it, or add python3-pip to apt."),
}
_SCRATCH = "/.cubeyard-packages"
_APT = f"""
command -v apt-get >/dev/null || exit {_NO_APT}
mkdir -p {_SCRATCH}/lists/partial {_SCRATCH}/archives/partial
export APT_CONFIG={_SCRATCH}/apt.conf
echo 'Dir::State::Lists "{_SCRATCH}/lists"; Dpkg::Use-Pty "0"; APT::Cmd::Pattern-Only "true";' >$APT_CONFIG
if [ -n "$APT_SOURCES" ]; then
  (umask 077; printf '%s\\n' "$APT_SOURCES" >{_SCRATCH}/sources.list)
  echo 'Dir::Etc::SourceList "{_SCRATCH}/sources.list"; Dir::Etc::SourceParts "/dev/null";' >>$APT_CONFIG
fi
apt-get -o Dir::Cache={_SCRATCH} update &&
  apt-get -o Dir::Cache={_SCRATCH} -o Dpkg::Options::=--force-confold install -y --no-install-recommends -- "$@"
"""
_FIND_PYTHON = f"python=$(command -v python3 || command -v python) || exit {_NO_PYTHON}"
_PIP = f"""
{_FIND_PYTHON}
"$python" -c 'import pip' 2>/dev/null || exit {_NO_PIP}
exec "$python" -m pip install --no-input --no-cache-dir --disable-pip-version-check --progress-bar off "$@"
"""
_MODULES = f"""
{_FIND_PYTHON}
site=$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))') &&
  mkdir -p "$site" && chmod -R a+rX {_SCRATCH} && cp -R {_SCRATCH}/. "$site"
"""
_QUIET = {
    "DEBIAN_FRONTEND": "noninteractive",
    "PIP_BREAK_SYSTEM_PACKAGES": "1",
    "PIP_ROOT_USER_ACTION": "ignore",
    "PYTHONDONTWRITEBYTECODE": "1",  # of pip itself; what it installs is compiled all the same
}


class PackagesRecipe(TypedDict):
    """Stored data."""

    base: str
    apt: list[str]
    pip: list[str]
    """Arguments of `pip install`."""
    modules: list[str]
    """The names at the top of the context, which goes among Python's packages."""
    function: NotRequired[str]


def read_packages(base: str, apt: Sequence[str], pip: Sequence[str]) -> PackagesRecipe:
    """Each entry may be several lines of a requirements file."""
    problems: list[Problem] = []

    def read(field: str, entries: Sequence[str], words_of: Callable[[str], list[str]]) -> list[str]:
        words = []
        for line in _lines(entries):
            try:
                words += words_of(line)
            except Mistake as mistake:
                problems.append(Problem(str(mistake), mistake.fix, path=("body", "packages", field)))
        if len(json.dumps(words)) > MAX_LIST_LENGTH:
            problems.append(
                Problem(f"{field} has more than {MAX_LIST_LENGTH:,} characters.", path=("body", "packages", field))
            )
        return words

    recipe = PackagesRecipe(base=base, apt=read("apt", apt, _apt_words), pip=read("pip", pip, _pip_words), modules=[])
    if not problems and recipe["pip"][-1:] and recipe["pip"][-1] in _PIP_OPTIONS:
        problems.append(Problem(f"pip's option {recipe['pip'][-1]} has no value.", path=("body", "packages", "pip")))
    if problems:
        raise InvalidInputError(" ".join(f"{each.message} {each.fix}".strip() for each in problems[:5]), problems)
    return recipe


def plan_packages(recipe: PackagesRecipe, surroundings: Surroundings) -> Stage:
    """They are installed as root, whichever user the image runs as."""
    stage = Stage("0", recipe["base"], copy.deepcopy(surroundings.describe(recipe["base"])))
    variables = variables_of(stage.config)

    def add(title: str, script: str, words: Sequence[str], *mounts: Mount) -> None:
        command = ["/bin/sh", "-c", script, "sh", *words]
        stage.steps.append(Run(title, command, variables | _QUIET, mounts=mounts, causes=_CAUSES))

    if recipe["apt"]:
        add("Installing the apt packages", _APT, recipe["apt"], Mount(_SCRATCH, "folder"))
    if recipe["pip"]:
        add("Installing the pip packages", _PIP, recipe["pip"])
        set_variables(stage.config, {BAKED_VARIABLE: json.dumps(recipe["pip"])})
    if recipe["modules"]:
        title = "Adding the modules"
        add(title, _MODULES, (), Mount(_SCRATCH, "files", files=Copy(title, ["."], _SCRATCH)))
    return stage


def _lines(entries: Sequence[str]) -> Iterator[str]:
    for entry in entries:
        for line in re.sub(r"\\\r?\n", " ", entry.removeprefix("\ufeff")).splitlines():
            if line := re.split(r"(?:^|\s)#", line)[0].strip():
                yield line


def _apt_words(line: str) -> list[str]:
    for word in line.split():
        if not _APT_NAME.fullmatch(word):
            raise Mistake(f"{excerpt(word)!r} is no apt package.", "Write a name such as libgl1, or git=1:2.39.5-0.")
    return line.split()


def _pip_words(line: str) -> list[str]:
    if _PASSWORD.search(line):
        fix = "Members see recipes, so put the index's address in a secret of the project named PIP_INDEX_URL."
        raise Mistake("An address among the pip packages holds a user or a password.", fix)
    if not line.isprintable() and not line.replace("\t", " ").isprintable():
        raise Mistake(f"{excerpt(line)!r} holds a character that cannot be seen.", "Type it again.")
    if line.startswith("-"):
        with suppress(ValueError):
            return _options(shlex.split(line))
    elif _ADDRESS.fullmatch(line) or re.fullmatch(r":(all|none):|[\w.-]+:\d+", line):  # or the value of an option
        return [line]
    else:
        with suppress(InvalidRequirement, RecursionError):
            Requirement(line)
            return [line]
    fix = "Give one a line, such as pandas==2.2.3, torch>=2 or name @ https://host/name.whl."
    if "--hash" in line:
        fix = "Hashes need a file: copy it in a Dockerfile, and RUN pip install -r there."
    raise Mistake(f"{excerpt(line)!r} is no pip requirement.", fix)


def _options(words: list[str]) -> list[str]:
    remaining = iter(words)
    for word in remaining:
        if word in _PIP_OPTIONS:
            next(remaining, None)
        elif word not in _PIP_SWITCHES and word.partition("=")[0] not in _PIP_OPTIONS:
            fix = f"Write a Dockerfile for anything but {', '.join((*_PIP_OPTIONS, *_PIP_SWITCHES))}."
            raise Mistake(f"pip's option {excerpt(word)!r} is not supported in a list.", fix)
    return words
