"""Which files of a folder belong to the context of a build, by its `.dockerignore`. Internal."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator

IGNORE_FILE = ".dockerignore"
MAX_RULES = 1000
_TOKEN = re.compile(r"\*\*/?|\*|\?|\[\^?(?:\\.|[^\]\\])+\]|\\?.", re.DOTALL)
_MEANINGS = {"**/": "(.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}

Children = Callable[[str], Iterable[tuple[str, bool]]]
"""The names in the folder at a path, and whether each is a folder. A link is not."""


def decoded(data: bytes) -> str:
    """Raises UnicodeDecodeError. Windows' PowerShell writes UTF-16."""
    return data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig")


def has_wildcards(pattern: str) -> bool:
    return any(each in pattern for each in "*?[")


def matcher(pattern: str, *, with_contents: bool = False) -> Callable[[str], bool]:
    """Raises ValueError."""
    import re2  # type: ignore[import-untyped]  # an idle server does not need it

    def meaning(token: str) -> str:
        return token if token.startswith("[") else _MEANINGS.get(token) or re2.escape(token[-1])

    options = re2.Options()
    options.log_errors, options.dot_nl = False, True
    try:
        compiled = re2.compile("".join(map(meaning, _TOKEN.findall(pattern))) + "(/.*)?" * with_contents, options)
    except (re2.error, UnicodeEncodeError):
        raise ValueError(f"{pattern!r} is not a valid pattern") from None
    return lambda path: bool(compiled.fullmatch(path.encode(errors="replace").decode()))


class Ignored:
    """The last line that matches a path, or a folder above it, decides. Raises ValueError."""

    def __init__(self, text: str) -> None:
        self._rules: list[tuple[Callable[[str], bool], bool]] = []
        self._excepted: list[str] = []
        for number, line in enumerate(text.splitlines(), 1):
            if line.startswith("#") or not line.strip():
                continue
            if len(self._rules) >= MAX_RULES:
                raise ValueError(f"it has more than {MAX_RULES:,} patterns")
            is_exception = line.lstrip().startswith("!")
            pattern = posixpath.normpath(line.strip().removeprefix("!").strip()).lstrip("/")
            try:
                self._rules.insert(0, (matcher(pattern, with_contents=True), is_exception))
            except ValueError as error:
                raise ValueError(f"in line {number}, {error}") from None
            if is_exception:
                self._excepted.append(re.split(r"[*?[\\]", pattern)[0])

    def walk(self, children: Children) -> Iterator[str]:
        """The paths that are not ignored, in order, each folder before what it holds."""
        pending = sorted(children(""), reverse=True)
        while pending:
            path, is_folder = pending.pop()
            if is_kept := next((is_exception for matches, is_exception in self._rules if matches(path)), True):
                yield path
            if is_folder and (is_kept or self._may_hold_exceptions(f"{path}/")):
                pending += sorted(((f"{path}/{name}", kind) for name, kind in children(path)), reverse=True)

    def _may_hold_exceptions(self, folder: str) -> bool:
        return any(start.startswith(folder) or folder.startswith(start) for start in self._excepted)
