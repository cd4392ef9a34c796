"""Where a source lies. Nothing else of a user's reaches a driver, so there are no options to smuggle in."""

import ipaddress
import re
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, TypeAdapter, field_validator

from myapp.rest import Input

_Line = Annotated[str, Field(pattern=r"^[^\x00-\x1f]*$", max_length=1024)]
_Name = Annotated[_Line, Field(min_length=1, max_length=256)]


class ServerAddress(Input):
    usual_port: ClassVar[int]

    host: str = Field(max_length=253)
    """A name or an IP address, which an admin has allowed."""
    port: int | None = Field(default=None, ge=1, le=65535)
    """The usual one unless given."""
    ca_certificate: str | None = Field(default=None, max_length=500_000)
    """In PEM, for `tls: verify` where the system does not know the server's authority."""

    @field_validator("host")
    @classmethod
    def _one_host(cls, host: str) -> str:
        """To libpq, a slash or an @ would mean a socket, and a comma several hosts."""
        host = host.strip().lower()
        if re.fullmatch(r"[a-z0-9][a-z0-9_.-]*", host):
            return host
        try:
            return str(ipaddress.IPv6Address(host.removeprefix("[").removesuffix("]").replace("%", "/")))
        except ValueError:
            raise ValueError("it must be one name or IP address, without a scheme, a port or a path") from None

    @field_validator("ca_certificate")
    @classmethod
    def _certificate(cls, text: str | None) -> str | None:
        import ssl

        if not (text := (text or "").strip()):
            return None
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=text)
        except (ssl.SSLError, ValueError, TypeError):
            raise ValueError("it must be a certificate in PEM, from -----BEGIN CERTIFICATE----- on") from None
        return text

    @property
    def default_port(self) -> int:
        return self.usual_port

    @property
    def real_port(self) -> int:
        return self.port or self.default_port

    @property
    def endpoint(self) -> str:
        return f"[{self.host}]:{self.real_port}" if ":" in self.host else f"{self.host}:{self.real_port}"


class DatabaseAddress(ServerAddress):
    database: _Name
    username: _Name
    tls: Literal["prefer", "require", "verify", "off"] = "prefer"
    """`prefer` encrypts if the server can. Only `verify` checks the server's certificate and name."""

    @property
    def place(self) -> str:
        return f"{self.endpoint}/{self.database}"


class PostgresqlAddress(DatabaseAddress):
    usual_port = 5432

    kind: Literal["postgresql"]


class MysqlAddress(DatabaseAddress):
    """Of MySQL or MariaDB."""

    usual_port = 3306

    kind: Literal["mysql"]


class BucketAddress(ServerAddress):
    usual_port = 443

    kind: Literal["s3"]
    bucket: str = Field(pattern=r"^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$")
    prefix: _Line = ""
    """The folder to which the source is confined."""
    region: str | None = Field(default=None, pattern=r"^[A-Za-z0-9_-]{1,64}$")
    username: Annotated[str, Field(pattern=r"^[!-~]{0,256}$")] = ""
    """The access key, whose secret key is the password. A public bucket needs neither."""
    tls: Literal["verify", "off"] = "verify"

    @field_validator("prefix")
    @classmethod
    def _folder(cls, prefix: str) -> str:
        names = [name for name in prefix.split("/") if name]
        if {".", ".."} & set(names):
            raise ValueError("it cannot hold . or .. as a name")
        return "".join(f"{name}/" for name in names)

    @property
    def default_port(self) -> int:
        return 80 if self.tls == "off" else self.usual_port

    @property
    def place(self) -> str:
        return f"{self.endpoint}/{self.bucket}/{self.prefix}".rstrip("/")


class SqliteAddress(Input):
    kind: Literal["sqlite"]
    path: Annotated[_Line, Field(min_length=1)]
    """Of a file in the project's shared workspace."""

    @property
    def place(self) -> str:
        return self.path


Address = Annotated[PostgresqlAddress | MysqlAddress | BucketAddress | SqliteAddress, Field(discriminator="kind")]
_ADDRESS: TypeAdapter[Address] = TypeAdapter(Address)


def parse_address(stored: dict[str, Any]) -> Address:
    return _ADDRESS.validate_python(stored)
