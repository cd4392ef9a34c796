"""Requests to one registry. Its login goes to it and to the token service that it names, and nowhere else."""

import json
import re
import ssl
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager

import httpx

from myapp.registries.client.failures import BrokenAnswerError, refusal, unreachable
from myapp.registries.logins import Access
from myapp.registries.references import DOCKER_HUB

Body = Callable[[], Iterable[bytes]]
"""Called anew if a request has to be sent again."""

_TIMEOUT = httpx.Timeout(30, connect=10)
_UPLOAD_TIMEOUT = httpx.Timeout(120, connect=10, read=900)  # a registry may copy a whole blob before it answers
_MOST_REDIRECTS = 5
_MOST_ERROR_BYTES, _MOST_TOKEN_BYTES = 16 * 1024, 256 * 1024
_PARAMETER = re.compile(r'(\w+)=(?:"([^"]*)"|([^\s,]+))')
_TOKEN = re.compile(r"[!-~]+")
_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")


class Connection:
    """For one thread."""

    def __init__(self, access: Access) -> None:
        self.access = access
        host = "registry-1.docker.io" if access.host == DOCKER_HUB else access.host
        self._root = httpx.URL(f"{'http' if access.plain_http else 'https'}://{host}/v2/")
        trust = ssl.create_default_context()
        if access.ca_certificate:
            trust.load_verify_locations(cadata=access.ca_certificate)
        self._client = httpx.Client(
            verify=trust,
            timeout=_TIMEOUT,
            headers={"User-Agent": "cubeyard", "Accept-Encoding": "identity"},
            trust_env=not _LOOPBACK.fullmatch(self._root.host),
        )
        self._proofs: dict[tuple[str, ...], str] = {}

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def request(
        self,
        method: str,
        address: str | httpx.URL,
        scopes: tuple[str, ...],
        doing: str,
        *,
        expect: Container[int] = (200,),
        headers: Mapping[str, str] | None = None,
        body: Body | None = None,
    ) -> Iterator[httpx.Response]:
        """`address` is a path below /v2/, or one from `location`. The answer's body is not read yet."""
        url, has_signed_in = self._root.join(address), False
        try:
            for _ in range(_MOST_REDIRECTS + 2):
                is_own = _origin(url) == _origin(self._root)
                proof = {"Authorization": self._proofs[scopes]} if is_own and scopes in self._proofs else {}
                with closing(self._send(method, url, {**(headers or {}), **proof}, body)) as response:
                    if response.status_code in expect:
                        yield response
                        return
                    if response.has_redirect_location and (method in ("GET", "HEAD") or response.status_code > 303):
                        url = self.location(response)
                    elif response.status_code == 401 and is_own and not has_signed_in:
                        self._sign_in(response.headers.get("www-authenticate", ""), scopes, doing)
                        has_signed_in = True
                    else:  # what another host says is not passed on to users
                        said = first_bytes(response, _MOST_ERROR_BYTES) if is_own else b""
                        raise refusal(self.access, doing, response.status_code, said)
        except httpx.HTTPError as error:
            raise unreachable(self.access, url, error) from None
        raise BrokenAnswerError(self.access.host, f"redirects more than {_MOST_REDIRECTS} times")

    def location(self, response: httpx.Response) -> httpx.URL:
        return self._named(response.url, response.headers.get("location", ""))

    def _send(self, method: str, url: httpx.URL, headers: dict[str, str], body: Body | None) -> httpx.Response:
        self._client.cookies.clear()  # Harbor takes a request with its cookie for a browser's, and refuses it
        content, timeout = (body(), _UPLOAD_TIMEOUT) if body else (None, _TIMEOUT)
        request = self._client.build_request(method, url, headers=headers, content=content, timeout=timeout)
        return self._client.send(request, stream=True)

    def _sign_in(self, challenge: str, scopes: tuple[str, ...], doing: str) -> None:
        basic = self.access.basic and f"Basic {self.access.basic}"
        if challenge.lower().startswith("bearer"):
            terms = {name.lower(): quoted or bare for name, quoted, bare in _PARAMETER.findall(challenge)}
            self._proofs[scopes] = f"Bearer {self._fetch_token(terms, scopes, basic, doing)}"
        elif basic:
            self._proofs[scopes] = basic

    def _fetch_token(self, terms: Mapping[str, str], scopes: tuple[str, ...], basic: str | None, doing: str) -> str:
        """For the scopes that we need, whichever the challenge names."""
        realm = self._named(self._root, terms.get("realm", ""))
        service = {"service": terms["service"]} if "service" in terms else {}
        url = realm.copy_merge_params({**service, "scope": list(scopes)})
        try:
            with closing(self._send("GET", url, {"Authorization": basic} if basic else {}, None)) as response:
                answer = first_bytes(response, _MOST_TOKEN_BYTES)
        except httpx.HTTPError as error:
            raise unreachable(self.access, url, error) from None
        if response.status_code != 200:
            raise refusal(self.access, doing, response.status_code, b"")
        try:
            given = json.loads(answer)
            token = given.get("token") or given.get("access_token")
        except (ValueError, AttributeError, RecursionError):
            token = None
        if not isinstance(token, str) or not _TOKEN.fullmatch(token):
            raise BrokenAnswerError(self.access.host, "names a token service that gives no token")
        return token

    def _named(self, by: httpx.URL, address: str) -> httpx.URL:
        try:
            url = by.join(address)
        except (httpx.InvalidURL, ValueError):
            url = None
        if not address or url is None or url.scheme not in ("http", "https") or not url.host:
            raise BrokenAnswerError(self.access.host, "names an address that is not valid")
        if url.scheme == "http" and not self.access.plain_http:
            raise BrokenAnswerError(self.access.host, f"names http://{url.host}, to which nothing is sent without TLS")
        return url


def first_bytes(response: httpx.Response, limit: int) -> bytes:
    data = bytearray()
    for block in response.iter_raw():
        data += block
        if len(data) >= limit:
            break
    return bytes(data[:limit])


def _origin(url: httpx.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port
