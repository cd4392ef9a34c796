"""Everything an operator can set, read from `CUBEYARD_*` environment variables."""

import os
import re
import shutil
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from cubeyard.workflow.quantities import parse_quantity
from myapp.bucket import is_endpoint, parse_bucket_url
from myapp.errors import InvalidInputError

PREFIX = "CUBEYARD_"
_YEAR_SECONDS = 366 * 86_400
MAIL_ADDRESS = r"[\w.!#$%&'*+/=?^`{|}~-]+@[\w-]+(\.[\w-]+)*"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    home: Path = Path("~/.cubeyard")
    url: str | None = None
    token: SecretStr | None = None
    admin_password: SecretStr | None = None
    database_url: str | None = Field(default=None, repr=False)
    broker_url: str | None = Field(default=None, repr=False)
    online_store_url: str | None = Field(default=None, repr=False)
    storage_url: str | None = Field(default=None, repr=False)
    storage_pod_keys: Literal["project", "shared", "none"] = "project"
    storage_pod_endpoint: str | None = None
    encryption_key: SecretStr | None = None
    session_key: SecretStr | None = None
    metrics_token: SecretStr | None = None
    lease_seconds: float = Field(default=10, ge=1, le=3600, allow_inf_nan=False)

    fetch_hosts: Annotated[tuple[str, ...], NoDecode] = ()
    source_hosts: Annotated[tuple[str, ...], NoDecode] = ()

    public_url: str | None = None
    internal_url: str | None = None
    gateway_url: str | None = None
    workload_domain: str | None = None
    alert_hosts: Annotated[tuple[str, ...], NoDecode] = ()
    alert_chat_services: bool = True
    smtp_url: str | None = Field(default=None, repr=False)
    smtp_from: str | None = Field(default=None, validate_default=True)

    local_cluster: bool = True
    local_isolation: Literal["auto", "namespaces", "rewrite"] = "auto"
    local_containers: Literal["off", "podman", "docker"] = "off"
    local_cpus: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    local_memory: str | None = None
    local_gpus: int | None = Field(default=None, ge=0)
    local_max_tasks: int = Field(default=256, gt=0)
    local_environment: Annotated[tuple[str, ...], NoDecode] = ()
    local_visible_paths: Annotated[tuple[Path, ...], NoDecode] = ()
    local_python: Path | None = None
    missing_object_grace_seconds: float = Field(default=15, ge=0, allow_inf_nan=False)

    code_server: Path | None = None
    notebook_image: str | None = None
    notebook_idle_seconds: int = Field(default=7200, ge=1, le=_YEAR_SECONDS)
    tensorboard_idle_seconds: int = Field(default=1800, ge=1, le=_YEAR_SECONDS)
    max_idle_seconds: int | None = Field(default=None, ge=1, le=_YEAR_SECONDS)
    idle_warning_seconds: int = Field(default=600, ge=1, le=_YEAR_SECONDS)

    @property
    def code_server_program(self) -> Path | None:
        """Without links. None if it is neither where the setting says nor, without that, on PATH."""
        found = shutil.which(self.code_server.expanduser() if self.code_server else "code-server")
        return Path(os.path.realpath(found)) if found else None

    @field_validator("home")
    @classmethod
    def _absolute_home(cls, home: Path) -> Path:
        return _absolute(home)

    @field_validator("url", "public_url", "internal_url", "gateway_url")
    @classmethod
    def _http_url(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("it must be an address such as http://127.0.0.1:8080")
        return url.rstrip("/")

    @field_validator("workload_domain")
    @classmethod
    def _domain(cls, domain: str | None, info: ValidationInfo) -> str | None:
        if domain is None:
            return None
        domain = domain.strip().lower()
        if not re.fullmatch(r"([a-z0-9-]+\.)*[a-z][a-z0-9-]*", domain):
            raise ValueError(
                "it must be a domain name without a scheme, a star or a port, such as workloads.example.net"
            )
        if info.data.get("public_url", "invalid") is None:
            raise ValueError(f"it needs {PREFIX}PUBLIC_URL, the address at which browsers sign in")
        return domain

    @field_validator("database_url", "broker_url")
    @classmethod
    def _has_scheme(cls, url: str | None) -> str | None:
        if url is not None and not re.match(r"[a-z][a-z0-9+]*://", url):
            raise ValueError("it must be a URL such as scheme://user:password@host/name")
        return url

    @field_validator("online_store_url")
    @classmethod
    def _redis_url(cls, url: str | None) -> str | None:
        """The client would take the start of such a password for the port, and quote it to whoever looks up."""
        if url is not None and not re.fullmatch(r"rediss?://([^/?#\[\]]*@)?[^@]*", url):
            raise ValueError("it must be like redis://:PASSWORD@HOST:6379/1, with special characters percent-encoded")
        return url

    @field_validator("encryption_key", "session_key", "metrics_token")
    @classmethod
    def _hard_to_guess(cls, secret: SecretStr | None, info: ValidationInfo) -> SecretStr | None:
        if secret is None:
            return None
        text = secret.get_secret_value().strip()  # one that was read from a file ends with a line break
        if len(text) < (least := 16 if info.field_name == "metrics_token" else 32):
            raise ValueError(f"it must have at least {least} characters, such as `openssl rand -hex 32` prints")
        return SecretStr(text)

    @field_validator("storage_url")
    @classmethod
    def _bucket_url(cls, url: str | None) -> str | None:
        if url is not None:
            parse_bucket_url(url)
        return url

    @field_validator("storage_pod_endpoint")
    @classmethod
    def _endpoint(cls, endpoint: str | None) -> str | None:
        if endpoint is not None and not is_endpoint(endpoint):
            raise ValueError("it must be a host and a port without a scheme, such as minio.example.org:9000")
        return endpoint

    @field_validator("fetch_hosts", "source_hosts", "alert_hosts", mode="before")
    @classmethod
    def _split_hosts(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        hosts = value.lower().replace(",", " ").split()
        if not all(re.fullmatch(r"((\*\.)?[a-z0-9_.-]+|\[[0-9a-f:.]+\])(:[0-9]{1,5})?", host) for host in hosts):
            raise ValueError("it must list hosts without a scheme or path, such as data.example.org,*.example.com:8443")
        return hosts

    @field_validator("smtp_url")
    @classmethod
    def _mail_server(cls, url: str | None) -> str | None:
        if url is None:
            return None
        url = url.strip()
        form = re.fullmatch(r"(?P<scheme>smtps?)://([^/?#\[\]\s]*@)?(?P<host>[^/?#@]+)/?(\?(?P<options>.*))?", url)
        if not (form and url.isascii() and is_endpoint(form["host"])):
            raise ValueError(
                "it must be a URL such as smtp://user:password@host:587, with special characters percent-encoded"
            )
        if form["options"] and (form["scheme"], form["options"]) != ("smtp", "secure=false"):
            raise ValueError("its only option is secure=false, for smtp:// without STARTTLS")
        return url

    @field_validator("smtp_from")
    @classmethod
    def _sender(cls, address: str | None, info: ValidationInfo) -> str | None:
        if (address or info.data.get("smtp_url")) and not re.fullmatch(MAIL_ADDRESS, address or ""):
            raise ValueError("mail needs the address that it is sent from, such as cubeyard@example.org")
        return address

    @field_validator("local_memory")
    @classmethod
    def _quantity(cls, text: str | None) -> str | None:
        if text is not None and parse_quantity(text) <= 0:
            raise ValueError("it must be a quantity above zero, such as 512Mi or 8Gi")
        return text

    @field_validator("local_python")
    @classmethod
    def _interpreter(cls, path: Path | None) -> Path | None:
        if path is None:
            return None
        path = Path(os.path.abspath(os.path.expanduser(path)))  # following its link would leave a virtual environment
        for program in (path, path / "bin/python", path / "bin/python3"):
            if os.path.isfile(program) and os.access(program, os.X_OK):
                return program
        raise ValueError(
            "it must be the path of a virtual environment or of a Python interpreter, and neither is there"
        )

    @field_validator("local_environment", mode="before")
    @classmethod
    def _split_names(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        if "=" in value:
            raise ValueError("it must list the names of variables without their values, such as HF_HOME,HTTPS_PROXY")
        return value.replace(",", " ").split()

    @field_validator("local_visible_paths", mode="before")
    @classmethod
    def _split_paths(cls, value: object) -> object:
        return [_absolute(Path(part)) for part in value.split(os.pathsep) if part] if isinstance(value, str) else value


def _absolute(path: Path) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        raise explain_bad_settings(error) from None


def explain_bad_settings(error: ValidationError) -> InvalidInputError:
    """Names every bad variable, but not its value, which may hold a password."""
    lines = [
        f"{PREFIX}{str(found['loc'][0]).upper()} is not valid: {found['msg'].removeprefix('Value error, ')}."
        for found in error.errors()
    ]
    return InvalidInputError("\n".join(lines))
