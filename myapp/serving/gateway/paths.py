"""Which service a request names, and which of a server's paths callers may reach."""

import re
from urllib.parse import unquote

from myapp.errors import ForbiddenError, InvalidInputError

_DOTS = re.compile(r"(?:^|[/\\])\.\.?(?:[/\\;]|$)")
_MODEL = r"models/[^/]+(/(versions|labels)/[^/]+)?"
# What is allowed is listed, since each release of these servers adds routes that load code, read files or stop them.
_OPEN = {
    "triton": rf"v2|v2/health/(live|ready)|v2/{_MODEL}(/(ready|config|stats|infer|generate|generate_stream))?",
    "tensorflow-serving": rf"v1/{_MODEL}(/metadata)?",
    "torchserve": rf"ping|(predictions|explanations)/[^/]+(/[^/]+)?|v1/{_MODEL}|v2/{_MODEL}/(infer|explain)",
    "vllm": (
        r"health|ping|version|tokenize|detokenize|pooling|classify|score|(v[12]/)?rerank|v1/(models|chat/completions"
        r"|completions|embeddings|score|messages|responses|audio/(transcriptions|translations))"
    ),
}
_PATTERNS = {server: re.compile(rf"/({paths})/?") for server, paths in _OPEN.items()}


def split_path(raw_path: bytes) -> tuple[tuple[str, str], bytes, bytes]:
    """The names of the project and the service; the path up to the latter's end; and the rest, which is not decoded."""
    _, _, project, service, rest = [*raw_path.split(b"/", 4), b"", b"", b""][:5]
    return (unquote(project), unquote(service)), b"/serve/%s/%s" % (project, service), b"/" + rest


def check_is_confined(path: str) -> None:
    if _DOTS.search(path):
        raise InvalidInputError("The address holds a . or .. as a part. Give it without them.")


def is_open(server: str, path: str) -> bool:
    return server not in _PATTERNS or bool(_PATTERNS[server].fullmatch(path))


def check_is_open(server: str, path: str) -> None:
    if not is_open(server, path):
        raise ForbiddenError(f"The gateway passes only inference and metadata on to {server}, and {path!r} is neither.")
