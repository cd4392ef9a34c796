"""Fetches the uv program for `make`, with the standard library alone: Debian's Python has neither pip nor ensurepip."""

import hashlib
import io
import os
import platform
import re
import subprocess
import sys
import zipfile
from html import unescape
from pathlib import Path
from urllib.error import URLError
from urllib.parse import urljoin
from urllib.request import urlopen

VERSION = "0.13.15"


def index_url() -> str:
    """The index that pip or uv is set to use."""
    for name in ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL"):
        if url := os.environ.get(name):
            return url
    asked = subprocess.run([sys.executable, "-m", "pip", "config", "get", "global.index-url"], capture_output=True)
    return asked.stdout.decode().strip() or "https://pypi.org/simple"


def wheel_pattern() -> str:
    if sys.platform == "darwin":
        system = "macosx"
    else:
        system = "manylinux" if platform.libc_ver()[0] == "glibc" else "musllinux"
    name = rf"uv-{re.escape(VERSION)}-py3-none-[^\"/]*{system}[^\"/]*_{platform.machine()}[^\"/]*\.whl"
    return rf'href="([^"]*{name})#sha256=(\w+)"'


def fetch(target: Path) -> None:
    with urlopen(f"{index_url().rstrip('/')}/uv/", timeout=60) as page:
        link, base = re.search(wheel_pattern(), page.read().decode()), page.url
    if link is None:
        sys.exit(f"The package index has no uv {VERSION} for this machine. Install uv, then run make again.")
    with urlopen(urljoin(base, unescape(link[1])), timeout=60) as download:
        wheel = download.read()
    if hashlib.sha256(wheel).hexdigest() != link[2]:
        sys.exit("The download of uv is damaged. Run make again.")
    target.parent.mkdir(exist_ok=True)
    partial = target.with_suffix(".partial")
    partial.write_bytes(zipfile.ZipFile(io.BytesIO(wheel)).read(f"uv-{VERSION}.data/scripts/uv"))
    partial.chmod(0o755)
    partial.rename(target)


if __name__ == "__main__":
    try:
        fetch(Path(sys.argv[1]))
    except URLError as error:
        sys.exit(f"uv could not be downloaded: {error.reason}. Check the network, or install uv yourself.")
