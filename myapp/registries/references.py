"""The names of images, as container runtimes read them."""

import re
from dataclasses import dataclass

from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError

DOCKER_HUB = "docker.io"
LONGEST_NAME = 255

_LABEL = r"[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?"
_COMPONENT = r"[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*"
HOST = re.compile(rf"(?:{_LABEL}(?:\.{_LABEL})*|\[[0-9a-f:]+\])(?::(?P<port>[0-9]{{1,5}}))?")
REPOSITORY = re.compile(rf"{_COMPONENT}(?:/{_COMPONENT})*")
TAG = re.compile(r"\w[\w.-]{0,127}", re.ASCII)
DIGEST = re.compile(r"sha256:[0-9a-f]{64}")


@dataclass(frozen=True)
class Reference:
    host: str
    repository: str
    tag: str | None = None
    digest: str | None = None

    @property
    def version(self) -> str:
        """What a registry is asked for."""
        return self.digest or self.tag or "latest"

    def __str__(self) -> str:
        tag, digest = f":{self.tag}" if self.tag else "", f"@{self.digest}" if self.digest else ""
        return f"{self.host}/{self.repository}{tag}{digest}"


def is_host(text: str) -> bool:
    """A bare word is not, since runtimes take it for the start of a repository on Docker Hub."""
    return text == "localhost" or "." in text or ":" in text


def canonical_host(host: str) -> str:
    host = host.lower()
    return DOCKER_HUB if host in ("index.docker.io", "registry-1.docker.io") else host


def parse_reference(text: str) -> Reference:
    rest, at, digest = text.partition("@")
    first, slash, after = rest.partition("/")
    host, rest = (canonical_host(first), after) if slash and is_host(first) else (DOCKER_HUB, rest)
    repository, colon, tag = rest.partition(":")
    if len(host) + len(repository) >= LONGEST_NAME:
        fault = f"it has more than {LONGEST_NAME} characters before its tag"
    elif not HOST.fullmatch(host):
        fault = "it must begin with a registry's host or with a repository, and not with a scheme"
    elif not REPOSITORY.fullmatch(repository):
        fault = "a repository has only small letters and digits, with `.`, `_`, `-` or `/` between them"
    elif colon and not TAG.fullmatch(tag):
        fault = "a tag has up to 128 letters, digits, `_`, `.` and `-`"
    elif at and not DIGEST.fullmatch(digest):
        fault = "a digest is `sha256:` and 64 hexadecimal digits"
    else:
        official = "library/" if host == DOCKER_HUB and "/" not in repository else ""
        return Reference(host, official + repository, tag or None, digest or None)
    raise InvalidInputError(f"{excerpt(text)!r} is not the name of an image, such as python:3.12-slim: {fault}.")
