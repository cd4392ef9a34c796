"""Takes the steps of one stage in its workload."""

import os
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from myapp.images.building import copying
from myapp.images.building.sandbox import Sandbox, Sink, StepError
from myapp.images.building.sources import Source, unpacked_if_archive, written_source
from myapp.images.building.steps import Copy, MakeFolder, Mount, Run, Stage, Step
from myapp.images.building.users import Users
from myapp.images.building.words import Mistake

_TAIL_LENGTH = 2000
_HEARD_BYTES = 64 * 1024  # so that a secret which reaches into the tail is whole, and found
_TAIL_LINES = 10
_EXIT_MEANINGS = {
    126: "A program could not be executed.",
    127: "A program was not found.",
    137: "It was killed, most likely for lack of memory. Give the build more.",
}
# The outer shell's own variables are the workload's, of which a step is to see none. So the step's are set by `env`,
# and the secret ones by the inner shell, from standard input. That one also finds the program by the step's PATH.
# A container's runtime may end that input unread, and a shell without input would succeed at doing nothing.
_NO_INPUT, _INPUT_TRIES = "no input", 3
_RUN = f"""
read -r line || {{ printf '{_NO_INPUT}' >&2; exit 1; }}
mkdir -p "$1" && cd "$1" && shift && exec env -i "$@" 2>&1
"""
_SET_ASIDE = r"""
for path; do
  made=$path; while [ -n "${made%/*}" ] && [ ! -e "${made%/*}" ]; do made=${made%/*}; done
  mkdir -p "${path%/*}/" && printf '%s\0' "$made" || exit
  if [ -e "$path" ] || [ -L "$path" ]; then mv "$path" "$path.cubeyard-aside" || exit; fi
done
"""
_PUT_BACK = """
while [ $# -gt 0 ]; do
  rm -rf "$1" || exit
  if [ -e "$1.cubeyard-aside" ] || [ -L "$1.cubeyard-aside" ]; then mv "$1.cubeyard-aside" "$1" || exit; fi
  path=$1; while [ "$path" != "$2" ]; do path=${path%/*}; rmdir "$path" 2>/dev/null || break; done
  shift 2
done
"""


@dataclass(frozen=True)
class Performer:
    sandbox: Sandbox
    users: Users
    find: Callable[[Stage | None, str], list[Source]]
    """What a pattern matches in a stage, or in the context."""
    log: Sink
    masked: Callable[[str], str]
    settings: Mapping[str, str]
    """Of indexes and proxies. They may hold passwords."""
    secrets: Mapping[str, bytes]

    def perform(self, step: Step) -> None:
        """Raises a StepError or a Mistake."""
        if isinstance(step, MakeFolder):
            copying.make_folder(self.sandbox, step.path, self.users.identify(step.user))
        elif isinstance(step, Copy):
            self._copy(step)
        else:
            with self._mounted(step.mounts):
                self._run(step)
        self.users.forget()  # a COPY may replace /etc/passwd too

    def _copy(self, step: Copy) -> None:
        sources = [source for pattern in step.sources for source in self.find(step.origin, pattern)]
        sources = list(map(unpacked_if_archive, sources)) if step.unpacks else sources
        sources += [written_source(name, content.encode()) for name, content in step.documents]
        if not sources:
            self.log(b"No file matches, so nothing is copied.\n")
            return
        owner = self.users.identify(step.owner, as_owner=True) if step.owner else None
        copying.put(self.sandbox, sources, step.destination, owner, step.mode)

    def _run(self, step: Run) -> None:
        identity, tail = self.users.identify(step.user), bytearray()
        variables = {"HOME": identity.home, **step.variables}
        hidden = {name: value for name, value in self.settings.items() if name not in variables} | {
            mount.variable: os.fsdecode(self.secrets[mount.secret])
            for mount in step.mounts
            if mount.variable and mount.secret in self.secrets
        }
        exports = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in hidden.items())

        def hear(data: bytes) -> None:
            tail[:] = (tail + data)[-_HEARD_BYTES:]
            self.log(data)

        words = [step.folder, *(f"{name}={value}" for name, value in variables.items())]
        words += ["/bin/sh", "-s", "--", *self.users.becoming(identity), *step.command]
        code = self._launch(words, os.fsencode(f'{exports}exec "$@" </dev/null\n'), hear)
        if tail and not tail.endswith(b"\n"):
            self.log(b"\n")
        if code in step.causes:
            raise Mistake(*step.causes[code])
        if code:
            lines = self.masked(tail.decode(errors="replace"))[-_TAIL_LENGTH:].rstrip().splitlines()
            said = " ".join(filter(None, (f"It exited with code {code}.", _EXIT_MEANINGS.get(code))))
            raise StepError("\n".join([f"{said} Its last lines:" if lines else said, *lines[-_TAIL_LINES:]]))

    def _launch(self, words: Sequence[str], script: bytes, hear: Sink) -> int:
        """Only the outer shell writes to standard error, so a step that has begun is never repeated."""
        for _ in range(_INPUT_TRIES):
            said = bytearray()
            code = self.sandbox.script(_RUN, *words, feed=[b"\n" + script], output=hear, errors=said.extend)
            if not (code and said == _NO_INPUT.encode()):
                hear(bytes(said))
                return code
        raise StepError("The container's runtime passed no input to it. Try the build again.")

    @contextmanager
    def _mounted(self, mounts: Sequence[Mount]) -> Iterator[None]:
        """A real mount needs privileges. So what is at the path is moved aside, and put back unless the step fails."""
        placed: dict[str, Mount] = {}
        for mount in sorted(mounts, key=lambda each: each.target or ""):
            if mount.kind == "secret" and mount.secret not in self.secrets:
                check_secret(mount, self.secrets)
                self.log(f"The project has no secret {mount.secret}, so the step goes without.\n".encode())
            elif mount.target:
                placed[mount.target] = mount
        outermost = [path for path in placed if not any(path.startswith(f"{other}/") for other in placed)]
        made = self.sandbox.ask(_SET_ASIDE, *outermost).split("\0")[:-1] if placed else []
        for target, mount in placed.items():
            self._fill(mount, target)
        yield
        if placed:
            pairs = reversed(list(zip(outermost, made, strict=True)))
            self.sandbox.ask(_PUT_BACK, *(path for pair in pairs for path in pair))

    def _fill(self, mount: Mount, target: str) -> None:
        if mount.files:
            self._copy(mount.files)
        elif mount.kind == "secret":
            source = written_source(mount.secret, self.secrets[mount.secret])
            copying.put(self.sandbox, [source], target, self.users.identify(mount.owner, as_owner=True), mount.mode)
        else:
            self.sandbox.ask(
                'mkdir -p "$1" && chown "$2" "$1" && chmod "$3" "$1"', target, mount.owner, f"{mount.mode:o}"
            )


def check_secret(mount: Mount, names: Mapping[str, object] | set[str]) -> None:
    if mount.is_required and mount.secret not in names:
        raise Mistake(f"The project has no secret {mount.secret!r}.", "Add it in the project's settings.")
