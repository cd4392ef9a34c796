"""The instructions of a Dockerfile that change files: RUN, COPY, ADD and WORKDIR."""

import re
from collections.abc import Callable

from myapp.images.building.configuring import shell_of
from myapp.images.building.scope import Scope, flags_of, title_of
from myapp.images.building.steps import Copy, MakeFolder, Mount, Run, Stage
from myapp.images.building.syntax import Instruction
from myapp.images.building.words import MAX_WORD_LENGTH, Mistake, expand_document

_REMOTE = re.compile(r"[a-z][a-z0-9+]*://|git@")
_SCRIPT = "/.cubeyard-script"
_SYNONYMS = {"dst": "target", "destination": "target", "src": "source", "readwrite": "rw", "readonly": "ro"}
_MOUNT_OPTIONS = {
    "bind": ("target", "source", "from", "rw", "ro"),
    "cache": ("target", "id", "sharing", "mode", "uid", "gid", "rw", "ro"),
    "tmpfs": ("target", "size"),
    "secret": ("target", "id", "env", "required", "mode", "uid", "gid"),
}


def _work_in(scope: Scope, instruction: Instruction) -> None:
    flags_of(instruction)
    config = scope.stage.config
    config["WorkingDir"] = scope.absolute(scope.expand(instruction.text, instruction))
    scope.stage.steps.append(MakeFolder(title_of(instruction), config["WorkingDir"], config.get("User") or ""))


def _run(scope: Scope, instruction: Instruction) -> None:
    if flags_of(instruction, "mount", "network").get("network", "default") != "default":
        raise Mistake("RUN --network is not supported.", "Remove it: every step has the workload's network.")
    title, documents = title_of(instruction), instruction.documents
    mounts = [_mount(scope, instruction, value or "") for name, value in instruction.flags if name == "mount"]
    command = instruction.as_list()
    if command is None:
        script = "\n".join([instruction.text, *(each.content + each.name for each in documents)])
        if documents and "".join(instruction.text.split()) == documents[0].word:
            script = documents[0].content
        command = [*shell_of(scope), script]
        if documents and script.startswith("#!"):
            program = Copy(title, (), _SCRIPT, documents=[(documents[0].name, script)], mode=0o755)
            command, mounts = [_SCRIPT], [*mounts, Mount(_SCRIPT, "files", files=program)]
    if not command:
        raise Mistake("RUN has no command.", "Give it one, or remove it.")
    if any(len(word.encode(errors="replace")) >= MAX_WORD_LENGTH for word in command):
        raise Mistake(f"The command is longer than {MAX_WORD_LENGTH:,} bytes.", "Copy it as a script, and run that.")
    user = scope.stage.config.get("User") or ""
    scope.stage.steps.append(Run(title, command, scope.variables(), scope.absolute("."), user, mounts))


def _mount(scope: Scope, instruction: Instruction, written: str) -> Mount:
    parts = (each.partition("=") for each in written.split(","))
    options = {_SYNONYMS.get(name, name): value if equals else "true" for name, equals, value in parts}
    origin = _origin(scope, options.get("from"))
    options = {name: scope.expand(value, instruction) for name, value in options.items()}
    if (kind := options.pop("type", "bind")) not in _MOUNT_OPTIONS:
        raise Mistake(f"A mount of the type {kind!r} is not supported.", f"Use one of {', '.join(_MOUNT_OPTIONS)}.")
    for name in sorted(options.keys() - _MOUNT_OPTIONS[kind]):
        raise Mistake(f"A {kind} mount has no option {name!r}.", f"It takes {', '.join(_MOUNT_OPTIONS[kind])}.")
    target = scope.absolute(options["target"]) if options.get("target") else None
    owner = f"{options.get('uid', 0)}:{options.get('gid', 0)}"
    if target == "/" or (target is None and kind != "secret"):
        raise Mistake(f"The {kind} mount needs a target below /.", "Add one, as in target=/mnt/files.")
    if kind == "secret":
        if not (name := options.get("id") or (target or "").rpartition("/")[2]):
            raise Mistake("The secret mount has no id.", "Add id= and the name of a secret of the project.")
        variable, is_required = options.get("env"), options.get("required", "false") != "false"
        if variable is not None and not re.fullmatch(r"[A-Za-z_]\w*", variable, re.ASCII):
            raise Mistake(f"{variable!r} cannot be a variable's name.", "Use letters, digits and underscores.")
        target = target or (None if variable else f"/run/secrets/{name}")
        return Mount(target, "secret", owner, _mode(options.get("mode", "400")), None, name, variable, is_required)
    if kind == "bind":
        files = Copy(title_of(instruction), [options.get("source", ".")], str(target), origin)
        return Mount(target, "files", files=files)
    return Mount(target, "folder", owner, _mode(options.get("mode", "1777" if kind == "tmpfs" else "755")))


def _copy(scope: Scope, instruction: Instruction) -> None:
    keyword = instruction.keyword
    flags = flags_of(instruction, "chown", "chmod", "link", *(["from"] if keyword == "COPY" else []))
    origin = _origin(scope, flags.get("from"))
    named = {each.word for each in instruction.documents}
    words = [scope.expand(word, instruction) for word in instruction.words() if word not in named]
    if not words or len(words) + len(named) < 2:
        raise Mistake(f"{keyword} needs a source and a destination.", f"Write {keyword} FILE... FOLDER/.")
    *sources, written = words
    if remote := next(filter(_REMOTE.match, sources), None):
        fix = "Fetch it with RUN and curl or git, or put it in the context."
        raise Mistake(f"{keyword} from the address {remote} is not supported.", fix)
    destination = scope.absolute(written)
    if written.rpartition("/")[2] in ("", ".", ".."):
        destination = f"{destination.rstrip('/')}/"
    elif len(sources) + len(named) > 1:
        raise Mistake(f"{keyword} has several sources, so {written!r} must be a folder.", f"Write {written}/.")
    documents = [
        (each.name, each.content if each.is_literal else expand_document(each.content, scope.lookup))
        for each in instruction.documents
    ]
    owner = scope.expand(flags["chown"], instruction) if "chown" in flags else None
    mode = _mode(scope.expand(flags["chmod"], instruction)) if "chmod" in flags else None
    step = Copy(title_of(instruction), sources, destination, origin, documents, owner, mode, unpacks=keyword == "ADD")
    scope.stage.steps.append(step)


def _origin(scope: Scope, name: str | None) -> Stage | None:
    if name is not None and "$" in name:
        raise Mistake("Variables are not replaced in `from`.", f"Add a stage FROM {name} AS other, and name that.")
    return None if name is None else scope.find_origin(name)


def _mode(text: str) -> int:
    if not re.fullmatch(r"0?[0-7]{1,4}", text):
        raise Mistake(f"The mode {text!r} is not supported.", "Write it in octal, such as 755.")
    return int(text, 8)


ACTIONS: dict[str, Callable[[Scope, Instruction], None]] = {
    "ADD": _copy,
    "COPY": _copy,
    "RUN": _run,
    "WORKDIR": _work_in,
}
