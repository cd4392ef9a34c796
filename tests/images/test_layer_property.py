"""Whatever is done to the files, the saved image has them as the shell does, when a real runtime unpacks it."""

import random

import pytest

from tests.images.shells import shell_of

NAMES = [
    *(b"old", b"a", b"b", b"deep", b"c", b"kept", b"-rf", b"with space", b"line\nbreak", b"ends\n", b"back\\tslash"),
    *("训练".encode(), b"\xff\xfe", b"quote'\"$(x)", b"*?[x]", b"pipe|1|2", b".hidden", b"long" * 50),
]
ACTIONS = (
    "echo {n} > {a}",
    "mkdir -p {a} && echo {n} > {a}/{name}",
    "mkdir -p {a}",
    "rm -rf {a}",
    "rm -rf {a}; mkdir {a}",
    "rm -rf {a}; echo {n} > {a}",
    "rm -rf {a}; ln -s {name} {a}",
    "rm -rf {a}; ln -s /nowhere/{name} {a}",
    "echo {n} > {a}; ln -f {a} {b}",
    "ln -s {name} {a}; ln -n {a} {b}",
    "mv {a} {b}",
    "[ -L {a} ] || chmod {mode} {a}",
    "chown -h {n}:{n} {a}",
    "head -c {n} /dev/urandom > {a}",
    "true > {a}",
    # The same size and time of modification, and other contents.
    "touch -r {a} /dev/shm/t && tr 0-9 1-90 < {a} > /dev/shm/c && cat /dev/shm/c > {a} && touch -r /dev/shm/t {a}",
    "mkfifo /opt/pipe-{n}",
)
DUMP = """cd /opt; {
busybox find . -type d -exec busybox stat -c '%n %f %u %g' {} +
busybox find . -type l -exec busybox stat -c '%N %u %g' {} +
busybox find . ! -type d ! -type l -exec busybox stat -c '%n %f %u %g %s %h %Y' {} +
busybox find . -type f -exec busybox md5sum {} +
} | busybox sort | busybox cat -v"""


def quoted(name):
    return b"'" + name.replace(b"'", b"'\\''") + b"'"


def script(chance):
    def path():
        parts = [
            chance.choice(NAMES[:6] if chance.random() < 0.5 else NAMES) for _ in range(chance.choice((1, 1, 2, 3)))
        ]
        return quoted(b"/".join((b"/opt", *parts)))

    lines = []
    for _ in range(150):
        line = chance.choice(ACTIONS).encode()
        mode = chance.choice((b"700", b"4755", b"1777", b"2750", b"0"))
        values = {"a": path(), "b": path(), "name": quoted(chance.choice(NAMES)), "mode": mode}
        for key, value in (values | {"n": b"%d" % chance.randrange(1, 60_000)}).items():
            line = line.replace(b"{%s}" % key.encode(), value)
        lines.append(line)
    return b"exec 2>/dev/null\n" + b"\n".join(lines) + b"\necho ran to its end\n"


@pytest.mark.parametrize(("base", "seed"), [("busybox", 1), ("gnu", 2)])
def test_the_layers_turn_the_base_into_what_the_shell_has(workshop, base, seed):
    chance, shared = random.Random(seed), workshop.installation.home.workspaces / "shared/1"
    with shell_of(workshop.api, getattr(workshop, base)) as shell:
        (shared / "dump.sh").write_text(DUMP)
        for _ in range(2):
            (shared / "change.sh").write_bytes(script(chance))
            said = shell.run('cd "$CUBEYARD_SHARED_WORKSPACE"; sh change.sh; sh dump.sh > dump.txt')
            assert said == "ran to its end\n"
            saved = shell.save(f"random-{base}")["reference"]
            expected = (shared / "dump.txt").read_text().strip()
            assert len(expected.splitlines()) > 20
            assert workshop.output(saved, DUMP).splitlines() == expected.splitlines()
