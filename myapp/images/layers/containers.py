"""Asks a container for its files, in the ways that BusyBox and GNU have in common."""

import re
import time
from collections.abc import Iterator, Sequence
from typing import Protocol

from myapp.engine.diagnosis import excerpt
from myapp.errors import ConflictError
from myapp.images.layers.files import END, STAT_FORMAT, File, read_listing
from myapp.images.layers.omissions import Below, unseen_paths

TOOLS = ("cat", "find", "head", "stat", "tar", "uname", "xargs")

_SETTINGS = 'export LC_ALL=C TZ=UTC0 PATH="/usr/bin:/bin:/usr/sbin:/sbin:$PATH"; unset TAR_OPTIONS; cd /'
_SURVEY = f"""lacking=
for tool in {" ".join(TOOLS)}; do command -v $tool >/dev/null || lacking="$lacking $tool"; done
echo $lacking
[ -n "$lacking" ] || {{ uname -m && cat /proc/self/mountinfo; }}"""
# Its argument is a length, since older clusters cannot tell a command that its input has ended.
_ARCHIVE = """options=
if tar --xattrs --no-recursion -cf /dev/null -T /dev/null 2>/dev/null; then
  options='--no-recursion --no-unquote --hard-dereference --xattrs --xattrs-include=security.capability'
fi
head -c "$1" | xargs -0 tar -cf - $options"""
_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64", "i686": "386", "armv7l": "arm/v7", "armv6l": "arm/v6"}
_MOST_SURVEY_BYTES = 4 * 2**20
_HARMLESS = re.compile(r"No such file|Permission denied")


class Command(Protocol):
    """Its results are known once its output has ended."""

    exit_code: int | None

    @property
    def errors(self) -> str: ...

    def output(self) -> Iterator[bytes]: ...


class Shell(Protocol):
    def __call__(self, command: Sequence[str], given: bytes = b"") -> Command: ...


class Container:
    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        lacking, machine, mountinfo = self._survey()
        if lacking:
            raise ConflictError(
                f"The image lacks {excerpt(', '.join(lacking.split()))}, without which its changes cannot be saved. "
                "Use an image that has BusyBox, or GNU's coreutils, findutils and tar."
            )
        self.architecture = architecture_of(machine)
        self.unseen = unseen_paths(mountinfo)
        self.met_closed_folder = False

    def files(self) -> Iterator[File]:
        """Once this ends, any further change will show in the next listing."""
        pruned = [word for path in self.unseen if path.isascii() for word in ("-path", _literal(path), "-prune", "-o")]
        script = f"find / -xdev \"$@\" -exec stat -c '{STAT_FORMAT}' {{}} +; code=$?; echo {END}; exit $code"
        command, unseen, is_timed_finely = self._run(script, *pruned), Below(self.unseen), False
        for file in read_listing(command.output()):
            is_timed_finely = is_timed_finely or file.is_timed_finely
            if file.path not in unseen:
                yield file
        # What a listing lacks counts as deleted, so only a file that went or a closed folder may have troubled it.
        if command.exit_code != 0 and ("signal" in command.errors or not _HARMLESS.search(command.errors)):
            raise failure("list its files", command)
        self.met_closed_folder = "Permission denied" in command.errors
        time.sleep(0.02 if is_timed_finely else 1.02)  # until the clock that stamps the files has moved on

    def archive(self, paths: Sequence[bytes]) -> Command:
        """Its output is one or more tar archives, end to end."""
        names = b"".join(b"." + path + b"\0" for path in paths)
        return self._run(_ARCHIVE, str(len(names)), given=names)

    def _survey(self) -> tuple[str, str, bytes]:
        command, said = self._run(_SURVEY), b""
        for block in command.output():
            if len(said := said + block) > _MOST_SURVEY_BYTES:
                break
        if command.exit_code != 0:
            raise failure("run /bin/sh", command)
        lacking, machine, mountinfo = (*said.split(b"\n", 2), b"", b"")[:3]
        return lacking.decode(errors="replace"), excerpt(machine.decode(errors="replace"), 32), mountinfo

    def _run(self, script: str, *arguments: str, given: bytes = b"") -> Command:
        return self._shell(["/bin/sh", "-c", f"{_SETTINGS}\n{script}", "sh", *arguments], given)


def architecture_of(machine: str) -> str:
    """As images name what `uname -m` gives."""
    return _ARCHITECTURES.get(machine, machine)


def failure(doing: str, command: Command) -> ConflictError:
    said = " ".join(command.errors.split())[-300:] or f"exit code {command.exit_code}"
    return ConflictError(f"The container could not {doing}: {said}")


def _literal(path: bytes) -> str:
    return re.sub(r"([*?\[\\])", r"\\\1", path.decode())
