"""Fetches a user's address, but only from the hosts that an admin allowed."""

import asyncio
import ssl
from collections.abc import Sequence

import httpx

from myapp.engine.diagnosis import excerpt
from myapp.runs.unpacking import UnreadableError, too_large

MAX_REDIRECTS = 5
_DEFAULT_PORTS = {"http": 80, "https": 443}


def fetch(address: str, allowed: Sequence[str], limit: int, seconds: float) -> bytes:
    """Blocks. Only a deadline around the whole exchange stops a server that answers a byte at a time."""
    try:
        url = _permitted(httpx.URL(address), allowed)
        return asyncio.run(asyncio.wait_for(_follow(url, allowed, limit), seconds))
    except (httpx.InvalidURL, UnicodeError):
        raise UnreadableError("The source is not a valid address.") from None
    except TimeoutError:
        raise UnreadableError(f"The source did not arrive within {seconds:.0f} s.") from None
    except httpx.HTTPError as error:
        raise UnreadableError(f"The source could not be fetched: {str(error) or type(error).__name__}.") from None


def is_allowed(url: httpx.URL, allowed: Sequence[str]) -> bool:
    if (usual := _DEFAULT_PORTS.get(url.scheme)) is None:
        return False
    return is_listed(url.raw_host.decode("ascii"), usual if url.port is None else url.port, usual, allowed)


def is_listed(host: str, port: int, usual_port: int, allowed: Sequence[str]) -> bool:
    """An entry is `host`, `host:port` or `*.domain`. Without a port it covers only the usual one."""
    host = (f"[{host}]" if ":" in host else host).lower()
    names = [f"{host}:{port}", *([host] if port == usual_port else [])]
    return any(
        name.endswith(entry[1:]) if entry.startswith("*.") else name == entry for entry in allowed for name in names
    )


def _permitted(url: httpx.URL, allowed: Sequence[str], how: str = "lies on") -> httpx.URL:
    if not is_allowed(url, allowed):
        place = excerpt(url.netloc.decode("ascii"), 100) or "no host"
        raise UnreadableError(
            f"The source {how} {place}, from which this server may not fetch. "
            "Write the content inline, or ask an admin to add the host to CUBEYARD_FETCH_HOSTS."
        )
    return url


async def _follow(url: httpx.URL, allowed: Sequence[str], limit: int) -> bytes:
    headers = {"Accept-Encoding": "identity"}  # a server that compresses anyway is unpacked later, within the limit
    trusted = ssl.create_default_context()
    async with httpx.AsyncClient(headers=headers, timeout=None, trust_env=False, verify=trusted) as client:
        for _ in range(MAX_REDIRECTS + 1):
            async with client.stream("GET", url) as response:
                if response.next_request is None:
                    return await _body(response, limit)
                url = _permitted(response.next_request.url, allowed, "redirects to")
    raise UnreadableError(f"The source redirects more than {MAX_REDIRECTS} times.")


async def _body(response: httpx.Response, limit: int) -> bytes:
    if not response.is_success:
        raise UnreadableError(f"{response.url.host} answered with the status {response.status_code}.")
    body = bytearray()
    async for block in response.aiter_raw():
        body += block
        if len(body) > limit:
            raise too_large(limit)
    return bytes(body)
