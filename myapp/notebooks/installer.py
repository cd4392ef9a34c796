"""The process that runs pip. The program's folder appears whole or not at all."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

_NEARLY_FULL_BYTES = 16 * 1024 * 1024
_CAUSES = {
    r"No space left on device|Disk quota exceeded": "The server's disk is full. Free some space, and try again.",
    r"CERTIFICATE_VERIFY_FAILED": "The package index's certificate is not trusted. Check PIP_CERT for the server.",
    r"Retrying \(|ConnectionError|ProxyError|Read timed out": (
        "The package index does not answer. Check the server's network, PIP_INDEX_URL and HTTPS_PROXY."
    ),
    r"No matching distribution|ResolutionImpossible": (
        "The package index has no version of it, or of a package that it needs, for this Python. Check PIP_INDEX_URL."
    ),
    r"(?m)^(ERROR|error):": "pip could not install it. Its log says why.",
}


def verdict_of(log: str, programs: Path) -> str:
    """Why an attempt that has ended left no program."""
    if shutil.disk_usage(programs).free < _NEARLY_FULL_BYTES:  # the log may then be cut short
        return next(iter(_CAUSES.values()))
    found = (cause for pattern, cause in _CAUSES.items() if re.search(pattern, log))
    return next(found, "The installation was interrupted, or its folder has been removed. Try again.")


def install(requirement: str, folder: Path, python: str) -> None:
    draft = folder.with_name(f".{folder.name}.partial")
    shutil.rmtree(draft, ignore_errors=True)
    pip = [sys.executable, "-u", "-P", "-m", "pip", *(() if python == sys.executable else ("--python", python))]
    options = ["--no-input", "--disable-pip-version-check", "--no-warn-conflicts", "--root-user-action=ignore"]
    try:
        if subprocess.call([*pip, "install", *options, "--progress-bar=off", "--target", draft, requirement]) == 0:
            draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


if __name__ == "__main__":
    install(sys.argv[1], Path(sys.argv[2]), sys.argv[3])
