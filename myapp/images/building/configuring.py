"""The instructions of a Dockerfile that only change the image's configuration, or the build's variables."""

import re
import signal
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta

from cubeyard.workflow.expressions import ExpressionError, parse_duration
from myapp.images.building.scope import Scope, flags_of
from myapp.images.building.syntax import Instruction
from myapp.images.building.words import Mistake, raw_words

_MAX_PORTS = 1024
_PORTS = re.compile(r"([0-9]{1,5})(?:-([0-9]{1,5}))?(?:/(tcp|udp|sctp))?")
_SIGNAL = re.compile(r"[0-9]{1,2}|(SIG)?(RTM(IN|AX)([-+][0-9]{1,2})?|PWR|STKFLT)")
_PERIODS = {
    "interval": "Interval",
    "timeout": "Timeout",
    "start-period": "StartPeriod",
    "start-interval": "StartInterval",
}


def shell_of(scope: Scope) -> list[str]:
    return list(scope.stage.config.get("Shell") or ("/bin/sh", "-c"))


def declared_arguments(instruction: Instruction) -> list[tuple[str, str | None]]:
    """The names of an ARG, and their defaults as written."""
    parts = [word.partition("=") for word in raw_words(instruction.text, instruction.escape)]
    if not all(name for name, _, _ in parts):
        raise Mistake("An ARG has no name before its =.", "Write ARG NAME=value, with no blanks around the =.")
    return [(name, default if equals else None) for name, equals, default in parts]


def _argument(scope: Scope, instruction: Instruction) -> None:
    for name, default in declared_arguments(instruction):
        if name in scope.given:
            scope.arguments[name] = scope.given[name]
        elif default is not None:
            scope.arguments[name] = scope.expand(default, instruction)
        elif name in scope.offered:
            scope.arguments[name] = scope.offered[name]


def _pairs(scope: Scope, instruction: Instruction) -> dict[str, str]:
    words, keyword = raw_words(instruction.text, instruction.escape), instruction.keyword
    if "=" not in words[0] and len(words) > 1 and not words[1].startswith("="):
        parts = [(words[0], "=", instruction.text.removeprefix(words[0]).strip())]
    else:
        parts = [word.partition("=") for word in words]
    pairs = {}
    for name, equals, value in parts:
        if not equals or not (expanded := scope.expand(name, instruction)):
            fix = f'Write {keyword} NAME="value", with no blanks around the =.'
            raise Mistake(f"{name + equals + value!r} is not a name with a value.", fix)
        pairs[expanded] = scope.expand(value, instruction)
    return pairs


def _variables(scope: Scope, instruction: Instruction) -> None:
    scope.set_variables(_pairs(scope, instruction))


def _add(scope: Scope, section: str, entries: dict[str, object]) -> None:
    scope.stage.config[section] = {**(scope.stage.config.get(section) or {}), **entries}


def _labels(scope: Scope, instruction: Instruction) -> None:
    _add(scope, "Labels", {**_pairs(scope, instruction)})


def _maintainer(scope: Scope, instruction: Instruction) -> None:
    _add(scope, "Labels", {"org.opencontainers.image.authors": instruction.text})


def _ports(scope: Scope, instruction: Instruction) -> None:
    ports: list[str] = []
    for word in " ".join(scope.expand(each, instruction) for each in instruction.text.split()).lower().split():
        found = _PORTS.fullmatch(word)
        if not found or not 0 < int(found[1]) <= int(found[2] or found[1]) < 2**16:
            raise Mistake(f"{word!r} is no port.", "Write one such as 8080, 53/udp or 7000-7010.")
        numbers = range(int(found[1]), int(found[2] or found[1]) + 1)
        if len(ports) + len(numbers) > _MAX_PORTS:
            raise Mistake(f"EXPOSE names more than {_MAX_PORTS:,} ports.", "Leave it out: no port needs it to be used.")
        ports += (f"{number}/{found[3] or 'tcp'}" for number in numbers)
    _add(scope, "ExposedPorts", {port: {} for port in ports})


def _volumes(scope: Scope, instruction: Instruction) -> None:
    paths = [scope.expand(word, instruction) for word in instruction.words()]
    if not paths or not all(paths):
        raise Mistake("A VOLUME has no path.", "Name a folder, such as /data.")
    _add(scope, "Volumes", {path: {} for path in paths})


def _one_word(scope: Scope, instruction: Instruction) -> str:
    if len(raw_words(instruction.text, instruction.escape)) > 1:
        raise Mistake(f"{instruction.keyword} takes one word.", "Put a comment on a line of its own.")
    return scope.expand(instruction.text, instruction)


def _user(scope: Scope, instruction: Instruction) -> None:
    scope.stage.config["User"] = _one_word(scope, instruction)


def _stop_signal(scope: Scope, instruction: Instruction) -> None:
    name = _one_word(scope, instruction)
    if not _SIGNAL.fullmatch(name.upper()) and f"SIG{name.upper().removeprefix('SIG')}" not in dir(signal.Signals):
        raise Mistake(f"{name!r} is no signal.", "Write one such as SIGTERM or 15.")
    scope.stage.config["StopSignal"] = name


def _shell(scope: Scope, instruction: Instruction) -> None:
    if not (words := instruction.as_list()):
        raise Mistake("SHELL takes a list in JSON.", 'Write SHELL ["/bin/bash", "-c"].')
    scope.stage.config["Shell"] = words


def _command_in(scope: Scope, instruction: Instruction) -> list[str]:
    words = instruction.as_list()
    return [*shell_of(scope), instruction.text] if words is None else words


def _command(scope: Scope, instruction: Instruction) -> None:
    scope.stage.config["Cmd"], scope.has_command = _command_in(scope, instruction), True


def _entrypoint(scope: Scope, instruction: Instruction) -> None:
    scope.stage.config["Entrypoint"] = _command_in(scope, instruction)
    if not scope.has_command:  # the base's was meant for another entrypoint
        scope.stage.config.pop("Cmd", None)


def set_health_check(scope: Scope, instruction: Instruction) -> None:
    flags = flags_of(instruction, *_PERIODS, "retries")
    kind, command = [*instruction.text.split(maxsplit=1), ""][:2]
    check: dict[str, object] = {"Test": ["NONE"]}
    if kind.upper() == "CMD" and command:
        words = replace(instruction, text=command).as_list()
        check["Test"] = ["CMD-SHELL", command] if words is None else ["CMD", *words]
    elif instruction.text.upper() != "NONE":
        raise Mistake("HEALTHCHECK has no command.", "Write HEALTHCHECK CMD and a command, or HEALTHCHECK NONE.")
    for name, value in flags.items():
        try:
            if name == "retries":
                check["Retries"] = int(value)
            else:
                check[_PERIODS[name]] = parse_duration(value) // timedelta(microseconds=1) * 1000
        except (ExpressionError, ValueError):
            fix = "Write a period such as 30s, and retries as a number."
            raise Mistake(f"--{name} cannot be {value!r}.", fix) from None
    scope.stage.config["Healthcheck"] = check


SETTINGS: dict[str, Callable[[Scope, Instruction], None]] = {
    "ARG": _argument,
    "CMD": _command,
    "ENTRYPOINT": _entrypoint,
    "ENV": _variables,
    "EXPOSE": _ports,
    "LABEL": _labels,
    "MAINTAINER": _maintainer,
    "SHELL": _shell,
    "STOPSIGNAL": _stop_signal,
    "USER": _user,
    "VOLUME": _volumes,
}
"""None of these takes a flag."""
