"""Calls a task's function in its container: reads the arguments, checks the types, and writes the results.

It is run as `python3 -c THIS SPEC SOURCE... [--FORM:NAME WORD]...`, so it must hold nothing that Argo or Kubernetes
would replace. A type is "str", "int", "float", "bool", "none", "any", or a list such as ["list", "int"].
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

ITEM_SEPARATOR = ",\n"
"""Only between the items of the outermost list. A loop splits there, since Argo would round the numbers it parsed."""
VALUE_SEPARATOR = "\n---\n"
_SCALARS: dict[str, Any] = {"none": type(None), "bool": bool, "int": int, "float": float, "str": str}
_CONTAINERS: dict[str, Any] = {"list": (list, tuple), "dict": dict}
_PLAIN_ARRAYS = ("bool", "int", "uint", "float", "<U", "torch.")
MAX_RESULT_BYTES = 1 << 20
_UNSAFE = "[$\x7f-\x9f\ud800-\udfff\U00010000-\U0010ffff]|(?<=[{])[{]"


class _Scanning:
    """For the scanner in `json`'s core, since importing `json` takes as long as starting Python."""

    strict, object_hook, object_pairs_hook = True, None, None
    parse_int, parse_float, parse_constant = int, float, float


def _read_json(text: str) -> Any:
    try:
        value, end = __import__("_json").make_scanner(_Scanning)(text, 0)
        if end == len(text):
            return value
    except Exception:  # the module itself decides whatever is unusual
        pass
    return __import__("json").loads(text)


def _write_json(value: Any) -> str:
    try:
        core = __import__("_json")
        return "".join(
            core.make_encoder(None, None, core.encode_basestring, None, ":", ",", False, False, True)(value, 0)
        )
    except Exception:
        return str(__import__("json").dumps(value, ensure_ascii=False, separators=(",", ":")))


class MismatchError(Exception):
    """A value is not what was declared."""


def describe(kind: Any) -> str:
    if isinstance(kind, str):
        return {"none": "None", "any": "Any", "file": "a file"}.get(kind, kind)
    head, *members = kind
    if head == "literal":
        return "one of " + ", ".join(map(repr, members))
    if head == "union":
        return " | ".join(map(describe, members))
    if members[0] == "file":
        return "a list of files"
    return str(head) if members[0] == "any" else f"{head}[{'str, ' * (head == 'dict')}{describe(members[0])}]"


def conform(value: Any, kind: Any, name: str) -> Any:
    """The value as JSON's data of that type. An int may stand for a float, and a NumPy value for its like."""
    if type(value).__module__ in ("numpy", "torch") and str(getattr(value, "dtype", "x")).startswith(_PLAIN_ARRAYS):
        value = value.tolist()
    head, *members = [kind] if isinstance(kind, str) else kind
    found = next((each for each, classes in {**_SCALARS, **_CONTAINERS}.items() if isinstance(value, classes)), None)
    if head == "any" and found:
        head, members = found, ["any"]
    if head == "union":
        for member in sorted(members, key=lambda each: each == "float"):
            try:
                return conform(value, member, name)
            except MismatchError:
                continue
    elif head == "literal":
        if any(value == member and type(value) is type(member) for member in members):
            return value
    elif head == found == "list":
        return [conform(item, members[0], f"{name}[{index}]") for index, item in enumerate(value)]
    elif head == found == "dict":
        for key in value:
            conform(key, "str", f"a key of {name}")
        fields: Any = members[1] if len(members) > 1 else ()
        for key, _, is_required in fields:
            if is_required and key not in value:
                raise MismatchError(f"{name} lacks the key {key!r}")
        kinds = {key: each for key, each, _ in fields}
        return {key: conform(item, kinds.get(key, members[0]), f"{name}[{key!r}]") for key, item in value.items()}
    elif head == found:
        return value
    elif head == "float" and found == "int" and abs(value) <= sys.float_info.max:
        return float(value)
    wanted = "a str, int, float, bool, None, list or dict" if head == "any" else describe(kind)
    raise MismatchError(f"{name} must be {wanted}, but is the {type(value).__name__} {_excerpt(value)}")


def encode(value: Any) -> str:
    """JSON in which neither Argo nor Kubernetes finds anything to replace or to choke on."""
    if isinstance(value, list):
        return "[" + ITEM_SEPARATOR.join(map(encode_line, value)) + "]"
    return encode_line(value)


def encode_line(value: Any) -> str:
    text = _write_json(value)
    if text.isascii() and not any(special in text for special in ("$", "{" * 2, "\x7f")):
        return text
    import re

    return re.sub(_UNSAFE, lambda match: _spelled_out(match[0]), text)


def parse(text: str, kind: Any, name: str) -> Any:
    """Of text that a person or another program wrote: a str is itself, and all else is JSON or near it."""
    members = [kind] if isinstance(kind, str) or kind[0] != "union" else kind[1:]
    if "none" in members and not text:
        return None
    if is_text(kind):
        return conform(text, kind, name)
    return conform(_loads(text), kind, name)


def is_text(kind: Any) -> bool:
    if isinstance(kind, str):
        return kind == "str"
    if kind[0] == "literal":
        return all(isinstance(member, str) for member in kind[1:])
    return kind[0] == "union" and all(member == "none" or is_text(member) for member in kind[1:])


def _loads(text: str) -> Any:
    for read in (_read_json, int, float, {"true": True, "false": False}.__getitem__):
        try:
            return read(text if read is _read_json else text.strip().lower())
        except (ValueError, KeyError):
            continue
    return text


def _spelled_out(character: str) -> str:
    units = character.encode("utf-16-be", "surrogatepass").hex()
    return "".join(f"\\u{units[at : at + 4]}" for at in range(0, len(units), 4))


def _excerpt(value: Any) -> str:
    text = repr(value)
    return text if len(text) <= 80 else text[:77] + "..."


def _arguments(spec: dict[str, Any], given: dict[str, list[str]]) -> dict[str, Any]:
    texts: list[str] = []
    if "--values" in given:
        with open(given["--values"][0], encoding="utf-8", newline="") as file:
            texts = file.read().split(VALUE_SEPARATOR)
    if len(texts) != len(spec["values"]):
        raise MismatchError("one of its arguments is not JSON")
    arguments = dict(spec["defaults"])
    for index, (name, how) in enumerate(spec["values"].items()):
        value, label = _loads(texts[index]), f"the argument {name}"
        if how.get("untyped"):
            value = _from_untyped(value, how["type"], label)
        for key in how.get("path", ()):
            try:
                value = value[key]
            except (LookupError, TypeError):
                raise MismatchError(f"{label} is [{key!r}] of {_excerpt(value)}, which has none") from None
        arguments[name] = conform(value, how["type"], label)
    for flag, words in given.items():
        form, _, name = flag.partition(":")
        if form == "--text":
            arguments[name] = parse(words[0], spec["texts"][name], f"the argument {name}")
        elif form in ("--input", "--inputs", "--numbered", "--output"):
            arguments[name] = _paths(form, words)
    arguments.update((name, _paths("--input", [arguments[name]])) for name in spec["paths"] if arguments[name])
    return arguments


def _from_untyped(value: Any, kind: Any, name: str) -> Any:
    """A container's output is text, which means what its reader takes it for."""
    if kind == "any":
        return value
    if isinstance(value, list):
        return [_from_untyped(item, kind[1], name) for item in value] if kind[0] == "list" else value
    return parse(value, kind, name)


def _paths(form: str, words: list[str]) -> Any:
    from pathlib import Path

    if form == "--numbered":
        return sorted(Path(words[0]).iterdir(), key=lambda entry: int(entry.name))
    if form == "--output":
        os.makedirs(os.path.dirname(words[0]), exist_ok=True)
    return list(map(Path, words)) if form == "--inputs" else Path(words[0])


def _write_results(spec: dict[str, Any], returned: Any, given: dict[str, list[str]]) -> None:
    results = spec["results"]
    if not spec["named"]:
        returned = dict.fromkeys(results, returned)
    elif isinstance(returned, tuple) and len(returned) == len(results):
        returned = {name: returned[index] for index, name in enumerate(getattr(returned, "_fields", results))}
    if not isinstance(returned, dict) or returned.keys() != results.keys():
        raise MismatchError(f"it must return {', '.join(results)}, but returned {_excerpt(returned)}")
    for name, kind in results.items():
        value = conform(returned[name], kind, f"the result {name}" if spec["named"] else "its result")
        as_text = "texts" in spec and isinstance(value, str) and is_text(kind)
        text = value if as_text else encode(value)
        if len(text.encode(errors="replace")) > MAX_RESULT_BYTES:
            raise MismatchError(f"the result {name} is larger than 1 MiB, so write it to an OutputPath instead")
        _write(given[f"--result:{name}"][0], text)


def _finish_files(arguments: dict[str, Any], given: dict[str, list[str]]) -> None:
    for flag, words in given.items():
        form, _, name = flag.partition(":")
        if form == "--output" and not os.path.exists(words[0]):
            raise MismatchError(f"it wrote no file or folder at its OutputPath {name}")
        if form == "--digest":
            paths = arguments[name] or []
            _write(words[0], encode(_digest(paths if isinstance(paths, list) else [paths])))


def _digest(paths: list[str]) -> str:
    """Of the names and contents of all that lies at these paths."""
    import hashlib

    whole = hashlib.sha256()
    for path in paths:
        if os.path.isdir(path):
            names = sorted(os.listdir(path))
            whole.update(repr([(name, _digest([os.path.join(path, name)])) for name in names]).encode())
        elif os.path.isfile(path):
            content = hashlib.sha256()
            with open(path, "rb") as file:
                while block := file.read(1 << 20):
                    content.update(block)
            whole.update(content.digest())
        whole.update(b"/")
    return whole.hexdigest()


def _write(path: str, text: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "w", encoding="utf-8", newline="") as file:
        file.write(text)


def _module(name: str, source: str = "") -> ModuleType:
    module = sys.modules[name] = type(sys)(name)
    exec(compile(source, f"<{name}>", "exec", dont_inherit=True), vars(module))
    return module


def _prepare(spec: dict[str, Any], sources: dict[str, str], given: dict[str, list[str]]) -> None:
    if "packages" in sources:
        _module("cubeyard_packages", sources["packages"]).install(spec["packages"])
    if "reporting" in sources:
        from importlib.util import find_spec

        for variable, empty in (("METRICS", "metrics"), ("VISUALIZATIONS", "outputs")):
            os.environ[f"CUBEYARD_{variable}_PATH"] = path = given[f"--report:{empty}"][0]
            if "texts" in spec:  # a component has no optional outputs
                _write(path, encode({empty: []}))
        helpers = _module("cubeyard_reporting", sources["reporting"])
        if not find_spec("cubeyard"):
            vars(_module("cubeyard")).update(dsl=helpers, __path__=[])
            sys.modules["cubeyard.dsl"] = helpers


def _make_importable(spec: dict[str, Any], code: list[tuple[str, int, str]], reporting: str) -> None:
    """A process that `multiprocessing` spawns imports the module of the function that it is to call."""
    import tempfile

    sys.path.append(folder := tempfile.mkdtemp())
    future = "from __future__ import annotations\n" if spec["flags"] else ""
    _write(f"{folder}/cubeyard_task.py", future + "\n".join(source for _, _, source in code))
    _write(f"{folder}/cubeyard_reporting.py", reporting)


def _call(spec: dict[str, Any], code: list[tuple[str, int, str]], arguments: dict[str, Any]) -> Any:
    """Tracebacks name the user's file and line."""
    scope = vars(_module("cubeyard_task"))
    try:
        for file, line, source in code:
            exec(compile("\n" * (line - 1) + source, file, "exec", spec["flags"], dont_inherit=True), scope)
        returned = scope[spec["function"]](**arguments)
        return __import__("asyncio").run(returned) if spec["async"] else returned
    except SystemExit as leaving:
        if leaving.code or not spec["results"]:
            raise
        raise MismatchError("it called exit() instead of returning its result") from None
    except Exception as error:
        import linecache
        import traceback

        known: dict[str, dict[int, str]] = {}
        for file, line, source in code:
            known.setdefault(file, {}).update(enumerate(source.split("\n"), line))
        for file, lines in known.items():
            linecache.cache[file] = (0, None, [lines.get(n + 1, "") + "\n" for n in range(max(lines))], file)
        traceback.print_exception(type(error), error, error.__traceback__ and error.__traceback__.tb_next)
        sys.exit(1)


def main() -> None:
    spec, words = _read_json(sys.argv[1]), sys.argv[2:]
    del sys.argv[1:]
    sources = {name: _read_json(words.pop(0)) if encoded else words.pop(0) for name, encoded in spec["sources"].items()}
    given: dict[str, list[str]] = {}
    for index in range(0, len(words), 2):
        given.setdefault(words[index], []).append(words[index + 1])
    origins = _read_json(os.environ.get("CUBEYARD_SOURCE_LINES", "{}"))
    own = [name for name in sources if name not in ("packages", "reporting")]
    code: list[Any] = [(*origins.get(name, (f"<{name}>", 1)), sources[name]) for name in own]
    try:
        arguments = _arguments(spec, given)
        _prepare(spec, sources, given)
        if "included-1" in sources:
            _make_importable(spec, code, sources.get("reporting", ""))
        _write_results(spec, _call(spec, code, arguments), given)
        _finish_files(arguments, given)
    except MismatchError as error:
        sys.exit(f"{code[-1][0]}:{code[-1][1]}: {spec['function']}: {error}.")


if __name__ == "__main__":
    main()
