"""The users of an image, and how a command becomes one with the programs that the image has."""

import shlex
from dataclasses import dataclass

from myapp.images.building.sandbox import Sandbox
from myapp.images.building.words import Mistake

_BY_PYTHON = (
    "import os, sys; user, group, groups, *command = sys.argv[1:]; os.setgroups(list(map(int, groups.split(',')))); "
    "os.setgid(int(group)); os.setuid(int(user)); os.execvp(command[0], command)"
)


@dataclass(frozen=True)
class Identity:
    user: int = 0
    group: int = 0
    groups: tuple[int, ...] = ()
    home: str = "/"

    @property
    def owner(self) -> str:
        return f"{self.user}:{self.group}"


class Users:
    """Each look costs a command in the workload, so it is kept until `forget`."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._tables: tuple[list[list[str]], list[list[str]]] | None = None
        self._ways: dict[Identity, list[str]] = {}

    def forget(self) -> None:
        self._tables = None

    def identify(self, written: str, *, as_owner: bool = False) -> Identity:
        """`written` is USER or USER:GROUP. An owner's group is by default the user's number, as `--chown` has it."""
        if not written:
            return Identity(home="/root")
        name, _, group_name = written.partition(":")
        if as_owner and _is_number(name) and _is_number(group_name or name):
            return Identity(int(name), int(group_name or name))
        if self._tables is None:
            users, _, groups = self._sandbox.ask(r"cat /etc/passwd; printf '\0'; cat /etc/group; true").partition("\0")
            self._tables = _rows(users, 7), _rows(groups, 4)
        return _identity(name or "0", group_name, *self._tables)

    def becoming(self, identity: Identity) -> list[str]:
        """What goes before a command."""
        if (identity.user, identity.group) != (0, 0) and identity not in self._ways:
            self._ways[identity] = self._find_way(identity)
        return self._ways.get(identity, [])

    def _find_way(self, identity: Identity) -> list[str]:
        user, group = str(identity.user), str(identity.group)
        groups = ",".join(map(str, {identity.group, *identity.groups}))
        ways = [
            ["setpriv", f"--reuid={user}", f"--regid={group}", f"--groups={groups}", "--"],
            ["chroot", f"--userspec={identity.owner}", f"--groups={groups}", "--skip-chdir", "/"],
            ["python3", "-I", "-S", "-c", _BY_PYTHON, user, group, groups],
            ["nsenter", "-S", user, "-G", group, "--"],  # busybox's, which leaves the further groups out
        ]
        tries = (f"{shlex.join(way)} /bin/sh -c : && command -v {way[0]} && exit" for way in ways)
        program = self._sandbox.ask("\n".join([*tries, "true"])).strip()
        for name, *words in ways:
            if program.rpartition("/")[2] == name:
                return [program, *words]
        fix = "Put USER after the last RUN, or install setpriv from util-linux before it."
        raise Mistake(f"Nothing in the image can run a command as the user {user}.", fix)


def _identity(name: str, group_name: str, users: list[list[str]], groups: list[list[str]]) -> Identity:
    row = _row(users, name)
    if row is None and not _is_number(name) and name != "root":
        raise Mistake(f"The image has no user {name!r}.", "Add it with RUN useradd before, or give its number.")
    user = int(row[2]) if row else int(name) if _is_number(name) else 0
    home = row[5] if row else "/" if user else "/root"
    if _is_number(group_name):
        return Identity(user, int(group_name), (), home)
    if group_name:
        if (found := _row(groups, group_name)) is None and group_name != "root":
            raise Mistake(f"The image has no group {group_name!r}.", "Add it with RUN groupadd, or give its number.")
        return Identity(user, int(found[2]) if found else 0, (), home)
    further = tuple(int(each[2]) for each in groups if row and row[0] in each[3].split(","))
    return Identity(user, int(row[3]) if row and _is_number(row[3]) else 0, further, home)


def _rows(text: str, length: int) -> list[list[str]]:
    rows = (line.split(":") for line in text.splitlines())
    return [row for row in rows if len(row) == length and _is_number(row[2])]


def _row(rows: list[list[str]], name: str) -> list[str] | None:
    return next((row for row in rows if name == row[2 if _is_number(name) else 0]), None)


def _is_number(text: str) -> bool:
    return text.isascii() and text.isdecimal() and len(text) <= 10 and int(text) < 2**32 - 1
