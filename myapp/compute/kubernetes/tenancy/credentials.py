"""The Secrets with which a project's pods reach registries and the platform's bucket."""

import json
import logging
from collections.abc import Iterator, Sequence

from myapp.bucket import BucketAccess
from myapp.compute.kubernetes.manifests import artifacts
from myapp.compute.kubernetes.manifests.names import REGISTRIES, RESERVED_PREFIX, STORAGE
from myapp.compute.kubernetes.resources import CONFIG_MAPS, SECRETS, KubeObject
from myapp.compute.kubernetes.tenancy.objects import PULL_TYPES, encoded
from myapp.compute.kubernetes.tenancy.place import Place

_log = logging.getLogger(__name__)


def storage_objects(place: Place, bucket: BucketAccess, prefix: str) -> list[KubeObject]:
    keys = {artifacts.ACCESS_KEY: bucket.access_key.encode(), artifacts.SECRET_KEY: bucket.secret_key.encode()}
    repository = {artifacts.REPOSITORY_KEY: json.dumps(artifacts.repository(bucket, prefix))}
    return [
        SECRETS.new(place.metadata(STORAGE, "project"), type="Opaque", data=encoded(keys)),
        CONFIG_MAPS.new(place.metadata(STORAGE, "project"), data=repository),
    ]


def registries_secret(place: Place, docker_config: bytes) -> KubeObject:
    data = encoded({".dockerconfigjson": docker_config})
    return SECRETS.new(place.metadata(REGISTRIES, "project"), type=PULL_TYPES[0], data=data)


def pull_secret_copies(place: Place, addresses: Sequence[str]) -> Iterator[KubeObject]:
    """Only registry credentials are copied. A missing one stops no run, whose images may not need it."""
    for number, address in enumerate(addresses, 1):
        source = place.api.get(SECRETS, *address.split("/"))
        if source and source.get("type") in PULL_TYPES:
            metadata = place.metadata(f"{RESERVED_PREFIX}pull-{number}", "project")
            yield SECRETS.new(metadata, type=source["type"], data=source["data"])
        else:
            _log.warning("The pull secret %s %s.", address, "holds no registry's login" if source else "does not exist")
