"""A task's own process for its HTTP request or its downloads. The argument is the task's folder."""

import base64
import errno
import json
import os
import re
import signal
import sys

import httpx

from cubeyard.workflow.models import HTTP, Artifact
from myapp.compute.local.checkout import check_out
from myapp.compute.local.inputs import finish_input, missing_input, unreadable_input
from myapp.compute.local.outputs import MAX_PARAMETER_BYTES
from myapp.compute.local.runner.faults import TaskError
from myapp.compute.local.runner.plan import TRANSFER_REQUEST
from myapp.compute.local.transfers import ANSWER, Answer, Download, Request, Response, group_headers

_DEFAULT_CALL_SECONDS = 30
_DOWNLOAD_SILENCE_SECONDS = 120
_REQUEST_ERRORS = (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError)


class _OutOfTime(BaseException):
    """Not an `Exception`, so that no library on the way takes it for its own."""


def main(folder: str) -> int:
    with open(f"{folder}/{TRANSFER_REQUEST}", "rb") as file:
        request: Request = json.load(file)
    os.unlink(file.name)  # it holds secrets
    answer: Answer = {}
    try:
        for download in request["downloads"]:
            _download(download)
        if request["call"]:
            answer["response"] = _call(request["call"], request["headers"])
    except TaskError as error:
        answer["fault"] = error.fault
    with open(f"{folder}/{ANSWER}", "w") as output:
        json.dump(answer, output)
    return int("fault" in answer)


def _call(call: HTTP, headers: list[tuple[str, str]]) -> Response:
    def give_up(*_: object) -> None:
        raise _OutOfTime

    seconds = min(max(1, call.get("timeoutSeconds", _DEFAULT_CALL_SECONDS)), 2**31 - 1)
    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(seconds)  # httpx limits each read, but not the whole
    try:
        encoded = call.get("bodyFrom", {}).get("bytes")
        content = base64.b64decode(encoded) if encoded else call.get("body", "").encode()
        with (
            httpx.Client(verify=not call.get("insecureSkipVerify"), timeout=None, follow_redirects=True) as client,
            client.stream(call.get("method") or "GET", call["url"], headers=_encode(headers), content=content) as reply,
        ):
            return Response(
                statusCode=reply.status_code, headers=group_headers(reply.headers.multi_items()), body=_body(reply)
            )
    except _OutOfTime:
        cause = f"the server did not answer within {seconds} s"
        raise TaskError("HttpTimeout", cause, "Check the server, or raise `timeoutSeconds`.", phase="Failed") from None
    except _REQUEST_ERRORS as error:
        cause = f"its request could not be made: {_describe(error)}"
        raise TaskError(
            "HttpRequestFailed", cause, "Check the URL and that the server is up.", phase="Failed"
        ) from None
    finally:
        signal.alarm(0)


def _body(reply: httpx.Response) -> str:
    body = bytearray()
    for chunk in reply.iter_bytes():
        body += chunk
        if len(body) > MAX_PARAMETER_BYTES:
            raise TaskError(
                "OutputTooLarge",
                f"the server's answer is larger than the limit of {MAX_PARAMETER_BYTES:,} bytes",
                "Fetch it as an `http` input artifact of a container.",
            )
    return body.decode(errors="replace")


def _download(download: Download) -> None:
    artifact, fetched = download["artifact"], download["target"] + ".fetched"
    name, url = artifact["name"], artifact["git"]["repo"] if "git" in artifact else artifact["http"].get("url", "")
    shown = _without_secrets(url)
    try:
        if "git" in artifact:
            check_out(artifact["git"], fetched, download["credentials"], download["ssh_key"])
        elif not _fetch(download, fetched):
            if artifact.get("optional"):
                return
            advice = "Correct the URL, or mark the artifact `optional`."
            raise missing_input(name, f"{shown} answered with status 404", advice)
    except _REQUEST_ERRORS as error:
        problem = re.sub(r"""\w+://[^\s'"]+""", lambda found: _without_secrets(found[0]), _describe(error))
        raise unreadable_input(name, f"{shown}: {problem}", _download_advice(error, artifact)) from None
    try:
        finish_input(artifact, fetched, download["target"])
    except (OSError, ValueError) as error:
        raise unreadable_input(name, f"{shown}: {error}") from None


def _without_secrets(url: str) -> str:
    """Drop the credentials, query and fragment, also of a URL that cannot be parsed."""
    return re.split("[?#]", re.sub(r"\A(\w[\w+.-]*://)?(?:[^/?#]*@|[^/?#:\[]*:(?!//|\d*[/?#]).*@)", r"\1", url))[0]


def _download_advice(error: Exception, artifact: Artifact) -> str:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "Free some disk space, then retry the run."
    if "git" in artifact:
        return "Check the repository's address, the revision and the credentials, then retry the run."
    if isinstance(error, httpx.TransportError):
        return "Check the URL, and that its server is up and can be reached from this machine. Then retry the run."
    return "Check the URL, the artifact's `auth` and `headers`, and the server. Then retry the run."


def _fetch(download: Download, target: str) -> bool:
    source, credentials = download["artifact"]["http"], download["credentials"]
    # A server that labels a `.tgz` as gzip-encoded must not get it unpacked on the way.
    headers = [("Accept-Encoding", "identity")]
    headers += [(header["name"], header.get("value", "")) for header in source.get("headers", [])]
    with httpx.stream(
        "GET",
        source.get("url", ""),
        headers=_encode(headers),
        auth=(credentials[0], credentials[1]) if credentials else None,
        timeout=_DOWNLOAD_SILENCE_SECONDS,
        follow_redirects=True,
    ) as reply:
        if reply.status_code == httpx.codes.NOT_FOUND:
            return False
        if not reply.is_success:
            raise OSError(f"the server answered with status {reply.status_code}")
        with open(target, "wb") as file:
            file.writelines(reply.iter_raw())
    return True


def _encode(headers: list[tuple[str, str]]) -> list[tuple[bytes, bytes]]:
    return [(name.encode(), os.fsencode(value).strip()) for name, value in headers]


def _describe(error: Exception) -> str:
    if isinstance(error, httpx.LocalProtocolError):  # its text quotes the header, which may be a secret
        return "the method or a header holds characters that HTTP does not allow"
    return str(error) or type(error).__name__


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
