"""Reading and writing one repository. Whatever is read is checked against its digest."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress

import httpx
from pydantic import ValidationError

from myapp.errors import RefusedError
from myapp.registries.client.connection import Body, Connection, first_bytes
from myapp.registries.client.failures import BrokenAnswerError, DeniedError
from myapp.registries.client.manifests import ACCEPTED, Descriptor, Manifest, digest_of
from myapp.registries.references import DIGEST

MOST_DOCUMENT_BYTES = 4 * 2**20


class Repository:
    def __init__(self, connection: Connection, name: str, *, to_push: bool = False) -> None:
        self.host, self.name = connection.access.host, name
        self._connection, self._path = connection, f"/v2/{name}"
        self._scopes: tuple[str, ...] = (f"repository:{name}:{'pull,push' if to_push else 'pull'}",)
        self._doing = f"{'push to' if to_push else 'give'} {name}"

    def manifest(self, version: str) -> tuple[str, Manifest] | None:
        """With its digest."""
        with self._connection.request(
            "GET",
            f"{self._path}/manifests/{version}",
            self._scopes,
            self._doing,
            expect=(200, 404),
            headers={"Accept": ACCEPTED},
        ) as response:
            if response.status_code == 404:
                return None
            data = first_bytes(response, MOST_DOCUMENT_BYTES)
        if DIGEST.fullmatch(version) and digest_of(data) != version:
            raise BrokenAnswerError(self.host, f"sent a manifest that does not have the digest {version}")
        try:
            return digest_of(data), Manifest.model_validate_json(data)
        except ValidationError:
            raise BrokenAnswerError(self.host, f"sent a manifest of {self.name} that cannot be read") from None

    def blocks(self, blob: Descriptor) -> Iterator[bytes]:
        """A blob that is not what it should be raises before its last block."""
        hashed, size, held = hashlib.sha256(), 0, b""
        with self._connection.request("GET", f"{self._path}/blobs/{blob.digest}", self._scopes, self._doing) as answer:
            for block in answer.iter_raw(2**20):
                hashed.update(block)
                if (size := size + len(block)) > blob.size:
                    break
                yield held
                held = block
        if (f"sha256:{hashed.hexdigest()}", size) != (blob.digest, blob.size):
            raise BrokenAnswerError(self.host, f"sent a blob that does not have the digest {blob.digest}")
        yield held

    def has(self, blob: Descriptor) -> bool:
        address = f"{self._path}/blobs/{blob.digest}"
        with self._connection.request("HEAD", address, self._scopes, self._doing, expect=(200, 404)) as response:
            return response.status_code == 200

    def mount(self, blob: Descriptor, source: str) -> bool:
        """Whether the registry took the blob from that repository of its own."""
        address = httpx.URL(f"{self._path}/blobs/uploads/", params={"mount": blob.digest, "from": source})
        scopes = (*self._scopes, f"repository:{source}:pull")
        try:
            with self._connection.request("POST", address, scopes, self._doing, expect=(201, 202)) as response:
                begun = self._connection.location(response) if response.status_code == 202 else None
        except DeniedError:  # the push login may not read the source, which the pull login may
            return False
        if begun is not None:
            self.abandon(begun)
        return begun is None

    def begin_upload(self) -> httpx.URL:
        address = f"{self._path}/blobs/uploads/"
        with self._connection.request("POST", address, self._scopes, self._doing, expect=(202,)) as response:
            return self._connection.location(response)

    def abandon(self, upload: httpx.URL) -> None:
        with suppress(RefusedError), self._connection.request("DELETE", upload, self._scopes, "", expect=(204,)):
            pass

    def upload(self, blob: Descriptor, body: Body) -> None:
        begun = self.begin_upload()
        # Appended by hand, since a signed address does not survive being encoded anew.
        address = begun.copy_with(query=b"&".join(filter(None, (begun.query, f"digest={blob.digest}".encode()))))
        self._put(address, "application/octet-stream", blob.size, body)

    def put_manifest(self, tag: str, media_type: str, data: bytes) -> None:
        self._put(f"{self._path}/manifests/{tag}", media_type, len(data), lambda: [data])

    def _put(self, address: str | httpx.URL, media_type: str, size: int, body: Body) -> None:
        headers, made = {"Content-Type": media_type, "Content-Length": str(size)}, (200, 201, 204)
        with self._connection.request(
            "PUT", address, self._scopes, self._doing, expect=made, headers=headers, body=body
        ):
            pass
