"""A Dockerfile is built in pods, and pushed to a real registry."""

import hashlib
import random

from cubeyard import Client
from myapp.compute.kubernetes.resources import PODS
from tests.builds.files import write
from tests.harness import eventually
from tests.images.shells import shell_of, succeeded

DOCKERFILE = """
FROM {base} AS maker
COPY large /out/large
RUN --mount=type=secret,id=KEY,env=KEY echo "$KEY" && echo "${{#KEY}}" >/out/length && ! test -e /workspaces

FROM {base}
COPY --from=maker --chown=1000 /out /app
USER 1000
RUN id -u >/app/user
"""


def test_stages_run_in_pods_that_are_gone_afterwards(kubernetes, registry, registered, server, tmp_path):
    client, base = Client(server.url, server.token), kubernetes.push_image(registry, "team/base:1")
    login = {"username": "builder", "password": "any password"}
    body = {"name": "main", "host": registry.host, "plain_http": True, "all_projects": True, "push_login": login}
    succeeded(server.api.post("/registries", json=body))
    succeeded(server.api.put("/projects/default/secrets/KEY", json={"value": "open sesame"}))
    large = random.Random(1).randbytes(8_000_000)
    context = write(tmp_path / "context", {"Dockerfile": DOCKERFILE.format(base=base), "large": large})

    image = client.images.build("built", context=context, cluster="test")

    assert "\n***\n" in image.build.logs()
    eventually(lambda: not list(kubernetes.api.list(PODS, registered.namespace)), "the end of the pods")
    with shell_of(server.api, image.reference, cluster="test") as shell:
        seen = shell.run("cat /app/length /app/user; sha256sum </app/large")
    assert seen.split() == ["11", "1000", hashlib.sha256(large).hexdigest(), "-"]
