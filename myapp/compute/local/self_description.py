"""What an interpreter says of itself. Others than Cubeyard's own run this file's text, so it suits Python 3.7."""

from __future__ import annotations

import json
import os
import site
import sys
import sysconfig
from typing import Any


def describe() -> dict[str, Any]:
    real = os.path.realpath(sys.executable)
    sites = [*site.getsitepackages(), site.getusersitepackages()]
    return {
        "executable": sys.executable,
        "home": getattr(sys, "_home", None) or os.path.dirname(real),
        "version": f"{sys.version_info[0]}.{sys.version_info[1]}",
        "library": os.path.basename(sysconfig.get_path("stdlib")),
        "prefixes": [sys.prefix, sys.base_prefix],
        "search_path": [path for path in sys.path if os.path.isabs(path)],
        "sites": [path for path in sys.path if path in sites],
    }


if __name__ == "__main__":
    print("\n" + json.dumps(describe()))
