"""What tasks get of this machine: folders and environment variables."""

import os
import sysconfig
from collections.abc import Iterable, Mapping

from myapp.compute.local.interpreter import Interpreter, find_interpreter
from myapp.compute.local.options import LocalOptions
from myapp.compute.local.runner.files import ancestors, is_within
from myapp.compute.local.runner.plan import PACKAGES_PATH, PACKAGES_VARIABLE, Host
from myapp.compute.local.scratch import SPARES
from myapp.compute.tasks import WORKSPACE_VARIABLES

_SYSTEM_FOLDERS = (
    *("/usr", "/etc", "/opt", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix", "/gnu", "/snap"),
    *("/run/current-system", "/run/opengl-driver", "/var/lib/sss", "/var/lib/ca-certificates", "/var/cache/fontconfig"),
    *("/Applications", "/Library", "/System"),
)
_IMAGE_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
_ALWAYS_PRIVATE = ("/", "/tmp", "/var", "/var/tmp", "/run", "/home", "/mnt", "/private/tmp")
_PATH_VARIABLES = (
    *("PATH", "LD_LIBRARY_PATH", "CUDA_HOME", "JAVA_HOME", "TZDIR", "LOCALE_ARCHIVE"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO"),
    *("PIP_CERT", "PIP_CLIENT_CERT", "PIP_CONFIG_FILE"),
)
_PROXY_VARIABLES = ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy")
_INDEX_VARIABLES = (
    *("PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_NO_INDEX", "PIP_FIND_LINKS", "PIP_TRUSTED_HOST", "PIP_PROXY"),
    *("PIP_TIMEOUT", "PIP_DEFAULT_TIMEOUT", "PIP_RETRIES"),
)
_HUB_VARIABLES = (  # never HF_TOKEN, which is one user's
    *("HF_ENDPOINT", "HF_HUB_OFFLINE", "HF_HUB_DOWNLOAD_TIMEOUT", "HF_HUB_ETAG_TIMEOUT", "HF_HUB_DISABLE_XET"),
    "HF_HUB_DISABLE_TELEMETRY",
)
_USER_VARIABLES = ("LANG", "LC_ALL", "LC_CTYPE", "TZ", "USER", "LOGNAME")
_PASSED_VARIABLES = (*_PATH_VARIABLES, *_PROXY_VARIABLES, *_INDEX_VARIABLES, *_HUB_VARIABLES, *_USER_VARIABLES)


def image_environment(options: LocalOptions) -> dict[str, str]:
    """Without those that name this machine's files, users or locales."""
    names = {*_PROXY_VARIABLES, *_INDEX_VARIABLES, *_HUB_VARIABLES}
    return _passed(options, names - {"PIP_FIND_LINKS", "PIP_NO_INDEX"})


def _passed(options: LocalOptions, names: Iterable[str]) -> dict[str, str]:
    variables = {"PYTHONUNBUFFERED": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    variables |= {name: os.environ[name] for name in (*names, *options.passed_environment) if name in os.environ}
    return variables | ({PACKAGES_VARIABLE: PACKAGES_PATH} if options.packages else {})


def base_environment(options: LocalOptions, python: Interpreter) -> dict[str, str]:
    variables = _passed(options, _PASSED_VARIABLES)
    folders = [*variables.get("PATH", "").split(":"), *_IMAGE_PATH, sysconfig.get_path("scripts")]
    if (programs := os.path.dirname(python.executable)) not in _IMAGE_PATH:
        folders.insert(0, programs)
    return variables | {"PATH": ":".join(dict.fromkeys(filter(os.path.isabs, folders)))}


def describe_host(options: LocalOptions, scratch: str, environment: Mapping[str, str], python: Interpreter) -> Host:
    home = os.path.abspath(os.path.expanduser("~"))
    own = (*options.hidden, options.scratch, options.volumes, options.workspaces, options.packages)
    hidden = _outermost(os.path.realpath(path) for path in own if path)
    links = {path: os.readlink(path) for path in _SYSTEM_FOLDERS if path.count("/") == 1 and os.path.islink(path)}
    listed = [path for name in _PATH_VARIABLES for path in environment.get(name, "").split(":")]
    listed += [*environment.get("PIP_FIND_LINKS", "").split(), *python.paths()]
    listed += find_interpreter(None).paths() if options.python else ()  # the built-in job templates run on it
    too_wide = {*_ALWAYS_PRIVATE, *hidden, home, *ancestors(home)}
    found = [*_SYSTEM_FOLDERS, *listed, *map(_installation, listed), _resolver_folder()]
    wanted = _with_targets(found) - too_wide
    wanted |= _with_targets(os.path.abspath(path) for path in options.visible) - {*_ALWAYS_PRIVATE, *hidden}
    wanted = {path for path in wanted if not any(is_within(path, link) for link in links)}
    # What lies in a hidden folder needs a mount of its own, even when the hidden folder lies in a shared one.
    masked = {path for path in wanted if any(is_within(path, folder) for folder in hidden)}
    return Host(
        isolation=options.isolation,
        spares=f"{scratch}/{SPARES}",
        shared=_outermost(wanted - masked) + _outermost(masked),
        links=links | {"/var/run": "../run"},
        hidden=hidden,
        home=home if home not in ("/", "/dev/null") else "/home",
        workspaces=WORKSPACE_VARIABLES | ({PACKAGES_PATH: PACKAGES_VARIABLE} if options.packages else {}),
        python=python.virtual_environment(),
    )


def _with_targets(paths: Iterable[str]) -> set[str]:
    existing = [path for path in set(paths) if os.path.isabs(path) and os.path.exists(path)]
    return {*map(os.path.normpath, existing), *map(os.path.realpath, existing)}


def _outermost(paths: Iterable[str]) -> list[str]:
    every = set(paths)
    return sorted(path for path in every if every.isdisjoint(ancestors(path)))


def _installation(folder: str) -> str:
    """Programs in a `bin` folder keep their libraries beside it."""
    parent, name = os.path.split(folder.rstrip("/"))
    return parent if name in ("bin", "sbin", "shims") and os.path.isdir(folder) else ""


def _resolver_folder() -> str:
    real = os.path.realpath("/etc/resolv.conf")
    return real if os.path.dirname(real) in _ALWAYS_PRIVATE else os.path.dirname(real)
