"""The documents of an image, in Docker's format and in OCI's."""

import hashlib
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict, Field

from myapp.registries.references import DIGEST


@dataclass(frozen=True)
class Format:
    index: str
    manifest: str
    config: str
    layer: str


OCI = Format(
    "application/vnd.oci.image.index.v1+json",
    "application/vnd.oci.image.manifest.v1+json",
    "application/vnd.oci.image.config.v1+json",
    "application/vnd.oci.image.layer.v1.tar+gzip",
)
DOCKER = Format(
    "application/vnd.docker.distribution.manifest.list.v2+json",
    "application/vnd.docker.distribution.manifest.v2+json",
    "application/vnd.docker.container.image.v1+json",
    "application/vnd.docker.image.rootfs.diff.tar.gzip",
)
ACCEPTED = ", ".join(kind for each in (OCI, DOCKER) for kind in (each.index, each.manifest))


class Platform(BaseModel):
    os: str = ""
    architecture: str = ""
    variant: str = ""

    def __str__(self) -> str:
        return "/".join(filter(None, (self.os, self.architecture, self.variant)))


class Descriptor(BaseModel):
    model_config = ConfigDict(extra="allow")

    mediaType: str
    digest: str = Field(pattern=f"^{DIGEST.pattern}$")
    size: int = Field(ge=0, lt=2**50)
    platform: Platform | None = None
    urls: list[str] | None = None
    """Of a layer that registries need not hold."""


class Manifest(BaseModel):
    """Either an index, which has `manifests`, or an image."""

    manifests: list[Descriptor] | None = None
    config: Descriptor | None = None
    layers: list[Descriptor] = Field(default=[], max_length=1000)

    @property
    def format(self) -> Format | None:
        """None for what is no image, such as a Helm chart."""
        return next((each for each in (OCI, DOCKER) if self.config and self.config.mediaType == each.config), None)

    def for_linux(self) -> list[tuple[Platform, Descriptor]]:
        """Without the attestations that an index also lists."""
        return [(each.platform, each) for each in self.manifests or () if each.platform and each.platform.os == "linux"]


def digest_of(data: bytes) -> str:
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def described(media_type: str, data: bytes) -> Descriptor:
    return Descriptor(mediaType=media_type, digest=digest_of(data), size=len(data))
