"""The table files of an S3 bucket. `bucket_queries` runs SQL over them."""

import io
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from minio import Minio
from minio.error import MinioException, S3Error
from urllib3 import BaseHTTPResponse, PoolManager, Retry, Timeout
from urllib3.exceptions import HTTPError

from cubeyard.tables.options import ReadOptions, is_table_name
from myapp.bucket import parse_bucket_url
from myapp.data.sources.addresses import BucketAddress
from myapp.data.sources.connections.interface import Connection, Copied, Rows, SourceError, Table
from myapp.data.sources.connections.reaching import refusal, tls_context, unreachable
from myapp.data.sources.limits import BROWSE_SECONDS, CONNECT_SECONDS, SCANNED_OBJECTS
from myapp.data.sources.statements import Statement
from myapp.engine.diagnosis import excerpt
from myapp.errors import ForbiddenError, NotFoundError, RefusedError
from myapp.home import Installation
from myapp.storage.keys import identity_key

if TYPE_CHECKING:
    from myapp.data.sources.connections.bucket_queries import BucketQueries


class _StayingPool(PoolManager):
    """A redirect could lead to a host that no admin has allowed."""

    def urlopen(self, method: str, url: str, redirect: bool = True, **options: Any) -> BaseHTTPResponse:  # type: ignore[override]
        return super().urlopen(method, url, False, **options)


@contextmanager
def open_bucket(installation: Installation, address: BucketAddress, password: str) -> Iterator[Connection]:
    if address.username and not password:
        raise refusal("An access key needs its secret key.", "password")
    with ExitStack() as stack:
        pool = _StayingPool(
            timeout=Timeout(connect=CONNECT_SECONDS, read=BROWSE_SECONDS),
            retries=Retry(2, connect=0, read=1, backoff_factor=0.2, status_forcelist=(500, 502, 503, 504)),
            ssl_context=tls_context(address, verify=True),
        )
        bucket = Bucket(address, password, stack.enter_context(pool), stack)
        bucket.refuse_own(installation)
        yield bucket


class Bucket(Connection):
    server = "S3"

    def __init__(self, address: BucketAddress, password: str, pool: PoolManager, stack: ExitStack) -> None:
        self._address, self._stack, self._is_interrupted = address, stack, False
        self._queries: BucketQueries | None = None
        with self._explained():
            self._client = Minio(
                endpoint=address.endpoint.removesuffix(f":{address.default_port}"),
                access_key=address.username or None,
                secret_key=password or None,
                secure=address.tls != "off",
                region=address.region,
                http_client=pool,
            )

    def refuse_own(self, installation: Installation) -> None:
        """The platform's bucket holds a mark. One of the same name has to show that it lacks it."""
        if not (url := installation.settings.storage_url):
            return
        mark = identity_key(installation.cipher.sign(b"own bucket"))
        if not installation.storage.exists(mark):
            installation.storage.put_stream(mark, io.BytesIO(b"Marks the bucket of a Cubeyard installation.\n"))
        with self._explained():
            try:
                self._client.get_object(bucket_name=self._address.bucket, object_name=mark).close()
            except S3Error as error:
                is_namesake = self._address.bucket == parse_bucket_url(url).bucket
                if error.code != "AccessDenied" or not is_namesake:  # any other fault shows at the next request
                    return
        raise ForbiddenError(
            "This is Cubeyard's own bucket, or has its name and cannot be told from it. No source may read that, "
            "since it holds the files of all projects. Use another bucket."
        )

    def tables(self, search: str, limit: int) -> list[Table]:
        wanted = search.casefold()
        files = (file for file in islice(self.files(""), SCANNED_OBJECTS) if is_table_name(file.name))
        return list(islice((file for file in files if wanted in file.name.casefold()), limit))

    def require_table(self, reference: str) -> Table:
        if (first := next(self.files(reference), None)) is None or first.name != reference:
            raise NotFoundError(f"The source has no file {excerpt(reference)!r}. `cubeyard source tables` lists them.")
        return first

    def columns(self, table: Table) -> None:
        return None

    def files(self, start: str) -> Iterator[Table]:
        """All whose paths begin so. Only what a listing gives is ever fetched, so no path leaves the prefix."""
        prefix = self._address.prefix
        if ".." in start.split("/"):
            return
        with self._explained():
            for each in self._client.list_objects(
                bucket_name=self._address.bucket, prefix=prefix + start, recursive=True
            ):
                self.check()
                name = (each.object_name or "").removeprefix(prefix)
                if not {"", ".", ".."} & set(name.split("/")):
                    yield Table(None, name, "file", size=each.size or 0, tag=each.etag)

    def download(self, file: Table, target: Path) -> None:
        with self._explained(), target.open("wb") as stream:
            key = self._address.prefix + file.name
            with self._client.get_object(bucket_name=self._address.bucket, object_name=key) as response:
                for block in response.stream(1 << 20, decode_content=False):
                    self.check()
                    if stream.tell() + len(block) > (file.size or 0):
                        raise SourceError(f"{file.name!r} has changed while it was being read. Try again.")
                    stream.write(block)

    def prepare_queries(self, scratch: Path, options: ReadOptions | None, most_bytes: int | None) -> "BucketQueries":
        from myapp.data.sources.connections.bucket_queries import open_queries

        self._queries = self._stack.enter_context(open_queries(self, scratch, options, most_bytes))
        return self._queries

    def rows(self, statement: Statement) -> Rows:
        assert self._queries
        return self._queries.rows(statement)

    def write_parquet(self, statement: Statement, target: Path, progress: Callable[[int], None]) -> Copied:
        assert self._queries
        return self._queries.write_parquet(statement, target)

    def interrupt(self) -> None:
        self._is_interrupted = True
        if self._queries:
            self._queries.interrupt()

    def check(self) -> None:
        if self._is_interrupted:
            raise SourceError("The query was interrupted.")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except S3Error as error:
            raise _explain_refusal(self._address, error) from None
        except HTTPError as error:
            raise unreachable(self._address, "S3", str(getattr(error, "reason", None) or error)) from None
        except (MinioException, SyntaxError, ValueError) as error:  # the XML parser raises a SyntaxError
            # Not the answer itself, which may be a page that only the server can reach.
            raise unreachable(self._address, "S3", type(error).__name__) from None


def _explain_refusal(address: BucketAddress, error: S3Error) -> RefusedError:
    at = address.endpoint
    if error.code == "InvalidAccessKeyId":
        return refusal(f"{at} does not know the access key. Check it.", "address", "username")
    if error.code == "SignatureDoesNotMatch":
        return refusal(f"{at} refused the secret key. Check it.", "password")
    if error.code == "NoSuchBucket":
        return refusal(f"{at} has no bucket {address.bucket!r}. Check its name.", "address", "bucket")
    if error.code == "AccessDenied":
        message = f"{address.place} may not be listed or read with this key. Check its policy, and give the region."
        return refusal(message, "address", "username")
    return refusal(f"{at} refused the request ({error.code}: {excerpt(error.message or '', 300)}).", "address", "host")
