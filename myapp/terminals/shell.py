"""Puts a shell in the place of a task's program."""

import shlex
from collections.abc import Sequence

from cubeyard.dsl.literals import unescape
from cubeyard.workflow.models import Container, Volume
from myapp.compute.local.runner.plan import PYTHON_PATH, SCRIPT_PATH
from myapp.compute.workloads import literal
from myapp.workloads.kinds import Way
from myapp.workloads.shells import SHELL_SETTINGS

VOLUME = Volume(name="cubeyard-debug", emptyDir={})
_FOLDER = "/tmp/cubeyard-debug"
_LONGEST_WORD, _LONGEST_COMMAND = 200, 1200
# The task's command comes as arguments, so its `$(NAME)` and its paths are treated exactly as in the task, and nothing
# of it is read as shell text. Only builtins are used, since an image may have nothing but `sh`.
_PROGRAM = r"""
folder=$1 greeting=$2 lead=$3; shift 3
quote() {
  printf " '"; glue=
  for part in $1; do printf %s%s "$glue" "$part"; glue="'\\''"; done
  printf "'"
}
(
  set -f; IFS=\'
  { printf cd; quote "$PWD'"; printf ' && exec %s' "$lead"
    for word do quote "$word'"; done
    [ -n "$lead" ] || printf ' "$@"'; } >"$folder/rerun"
  { printf 'rerun() { /bin/sh'; quote "$folder/rerun'"; printf ' "$@"; }\n'
    printf '%s\n' "PS1='debug:\${PWD##*/}/ \$ '"; } >"$folder/rc"
)
printf '%s\n\n' "$greeting"
SETTINGS
command -v bash >/dev/null && exec bash --rcfile "$folder/rc" -i
ENV=$folder/rc exec /bin/sh -i
""".replace("SETTINGS", SHELL_SETTINGS)


def make_shell(container: Container, title: str, notes: Sequence[str], way: Way) -> None:
    """A script's path is appended by whoever starts it, as it is for the task."""
    command, arguments = container.get("command", []), container.pop("args", [])
    shown = [*command, *arguments, *([SCRIPT_PATH] if container.get("source") else [])]
    sets_path = any(each["name"] == "PATH" for each in container.get("env", []))
    if way == "process" and sets_path and command[:1] in (["python"], ["python3"]):  # as the local backend does
        command = [f"{PYTHON_PATH}/bin/python", *command[1:]]
    greeting = _greeting(title, shown, notes, has_program=bool(command))
    program = f"umask 0{_PROGRAM}" if way == "pod" else _PROGRAM  # as Argo starts a task
    own = ("/bin/sh", "-c", program, "debug", _FOLDER, greeting, "" if command else '"$@"')
    container["command"] = [*map(literal, own), *command, *arguments]
    container["volumeMounts"] = [*container.get("volumeMounts", []), {"name": VOLUME["name"], "mountPath": _FOLDER}]


def _greeting(title: str, words: Sequence[str], notes: Sequence[str], *, has_program: bool) -> str:
    command = _cut(" ".join(shlex.quote(_cut(unescape(word), _LONGEST_WORD)) for word in words), _LONGEST_COMMAND)
    if has_program:
        how = [f"Its command: {command}", "Type `rerun` to run that again, and `exit` to end this shell."]
    else:
        how = [f"It runs its image's entrypoint with: {command or 'no arguments'}", "`rerun PROGRAM` passes those on."]
    return "\n".join(map(_harmless, [f"This is the environment of {title}.", *notes, *how]))


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[:longest]}…"


def _harmless(line: str) -> str:
    """Users' text must not steer the terminal."""
    return "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in line)
