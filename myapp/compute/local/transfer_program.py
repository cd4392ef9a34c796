"""A task's own process for its HTTP request or its downloads. The argument is the task's folder."""

import base64
import json
import os
import signal
import sys

import httpx

from cubeyard.workflow.models import HTTP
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
    try:
        if "git" in artifact:
            check_out(artifact["git"], fetched, download["credentials"], download["ssh_key"])
        elif not _fetch(download, fetched):
            if artifact.get("optional"):
                return
            raise missing_input(artifact["name"], "the server answered with status 404")
        finish_input(artifact, fetched, download["target"])
    except _REQUEST_ERRORS as error:
        raise unreadable_input(artifact["name"], _describe(error)) from None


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
