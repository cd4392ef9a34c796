"""Base images and package repositories, made of this machine's files."""

import hashlib
import shutil
import subprocess
import threading
import zipfile
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pip

from tools.testcluster import roots

PASSWD = "root:x:0:0:root:/root:/bin/sh\nada:x:1200:1300::/home/ada:/bin/sh\n"
GROUP = "root:x:0:\nstaff:x:1300:\nguests:x:1400:ada\n"


def make_small(root):
    """Busybox, with the user ada."""
    roots.add_busybox(root)
    (root / "etc/passwd").write_text(PASSWD)
    (root / "etc/group").write_text(GROUP)


def make_full(root):
    """With Python, pip, apt, and the GNU tar and setpriv of a Debian."""
    make_small(root)
    roots.add_python(root)
    [site] = root.glob("opt/venv/lib/*/site-packages")
    shutil.copytree(Path(pip.__file__).parent, site / "pip", ignore=shutil.ignore_patterns("*.exe"))
    (root / "opt/venv/bin/pip").write_text('#!/bin/sh\nexec python -m pip "$@"\n')
    (root / "opt/venv/bin/pip").chmod(0o755)
    for name in ("apt-get", "dpkg", "dpkg-deb", "dpkg-split", "tar", "setpriv"):
        roots.add_program(root, Path(shutil.which(name)))
    for folder in ("usr/lib/apt/methods", "etc/apt/apt.conf.d", "etc/apt/preferences.d", "var/log/apt", "var/lib/apt"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    for method in ("http", "store", "copy", "gpgv"):
        roots.add_program(root, Path("/usr/lib/apt/methods", method))
        (root / "bin" / method).rename(root / "usr/lib/apt/methods" / method)
    for name, program in (("dpkg", "dpkg"), ("ldconfig", "true"), ("start-stop-daemon", "true")):
        (root / "usr/bin" / name).symlink_to(f"/bin/{program}")
    shutil.copytree("/usr/share/dpkg", root / "usr/share/dpkg")
    for folder in ("info", "updates"):
        (root / "var/lib/dpkg" / folder).mkdir(parents=True)
    (root / "var/lib/dpkg/status").touch()


def add_wheel(folder, name, version, source):
    (folder := folder / "simple" / name).mkdir(parents=True, exist_ok=True)
    facts = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", source)
        wheel.writestr(f"{facts}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        wheel.writestr(f"{facts}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{facts}/RECORD", "")


def add_deb(folder, name, script):
    control = f"Package: {name}\nVersion: 1.0\nArchitecture: all\nMaintainer: tests\nDescription: a program\n"
    (tree := folder / name / "DEBIAN").mkdir(parents=True)
    (tree / "control").write_text(control)
    (program := folder / name / "usr/bin" / name).parent.mkdir(parents=True)
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    package = folder / f"{name}.deb"
    subprocess.run(["dpkg-deb", "-Zgzip", "--build", tree.parent, package], check=True, capture_output=True)
    data = package.read_bytes()
    with (folder / "Packages").open("a") as index:
        index.write(
            f"{control}Filename: {package.name}\nSize: {len(data)}\nSHA256: {hashlib.sha256(data).hexdigest()}\n\n"
        )


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def serving_folder(folder):
    """Gives its host and port."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()
