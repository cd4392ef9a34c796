"""What never enters a layer."""

import re
from collections.abc import Iterable

_OF_THE_RUNTIME = (
    *(b"/proc", b"/sys", b"/dev", b"/.dockerenv", b"/run/.containerenv", b"/run/secrets", b"/var/run/secrets"),
    *(b"/etc/hosts", b"/etc/hostname", b"/etc/resolv.conf", b"/etc/mtab"),
    *(b"/run/nvidia-persistenced", b"/run/nvidia-fabricmanager"),
)
_PRIVATE = re.compile(
    rb"/(?:\.[a-z0-9_]+_history|\.local/share/fish/fish_history|\.ipython/[^/]+/history\.sqlite|\.lesshst|\.viminfo"
    rb"|\.netrc|\.git-credentials|\.pypirc|\.pgpass|\.vault-token|\.ssh/id_[^/]*|\.docker/config\.json"
    rb"|\.config/containers/auth\.json|\.kube/config|\.aws/(?:credentials|sso|cli)|\.azure|\.config/gcloud"
    rb"|\.config/gh/hosts\.yml|\.?huggingface/(?:token|stored_tokens)|\.cubeyard/keys)(?:/|\Z)"
)
_LIBRARY = re.compile(rb"/(lib[^/]+?\.so)(?:\.[\d.]+)?\Z")


def unseen_paths(mountinfo: bytes) -> list[bytes]:
    """What is mounted or managed from outside, such as volumes, workspaces and a GPU's driver."""
    points = (fields[4] for line in mountinfo.split(b"\n") if len(fields := line.split(b" ")) > 4)
    mounted = {re.sub(rb"\\([0-3][0-7]{2})", lambda code: bytes([int(code[1], 8)]), each) for each in points}
    paths = {*_OF_THE_RUNTIME, *(each for each in mounted if each.startswith(b"/") and each != b"/")}
    return sorted(path for path in paths if not path.startswith((b"/proc/", b"/sys/", b"/dev/")))


class Below:
    """Holds some paths, and all that lies below them."""

    def __init__(self, paths: Iterable[bytes]) -> None:
        self._prefixes = tuple(path + b"/" for path in paths)

    def __contains__(self, path: bytes) -> bool:
        return (path + b"/").startswith(self._prefixes)


def is_private(path: bytes) -> bool:
    """Histories, and the files in which well-known tools keep their logins."""
    return _PRIVATE.search(path) is not None


def library_of(path: bytes) -> bytes | None:
    """`/usr/lib/libcuda.so` for it and for `/usr/lib/libcuda.so.1`."""
    match = _LIBRARY.search(path)
    return match and path[: match.end(1)]
