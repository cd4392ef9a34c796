"""Debugging an image in a pod, and saving it to a real registry."""

import base64
import json

from myapp.compute.kubernetes.resources import PODS, SECRETS
from tests.images.shells import shell_of, succeeded
from tests.images.stores import PULL, Store, add_reader, login


def test_a_pod_of_the_saved_image_sees_the_changes_and_a_second_save_uploads_only_its_layer(
    kubernetes, private_registry, registered, server
):
    api, store, push = server.api, Store(private_registry), (private_registry.username, private_registry.password)
    add_reader(private_registry)
    base = kubernetes.push_image(private_registry, "team/base:1")
    logins = {"push_login": login(push), "pull_login": login(PULL)}
    registry = {"name": "main", "host": store.host, "plain_http": True, "projects": ["default"], **logins}
    succeeded(api.post("/registries", json=registry))
    before = store.uploads()

    with shell_of(api, base, cluster="test") as shell:
        shell.run("echo added > /added; head -c 20000000 /dev/urandom > /large; rm /etc/os-release")
        written = shell.run("md5sum /large")
        first = shell.save("debugged")["reference"]
        assert store.last_layer(first) == ["added", "etc", "etc/.wh.os-release", "large"]
        shell.run("echo again > /again")
        second = shell.save("debugged")["reference"]
        assert store.last_layer(second) == ["again"]
        [pod] = kubernetes.api.list(PODS, registered.namespace)
        assert not [volume for volume in pod["spec"].get("volumes", ()) if "hostPath" in volume]

    with shell_of(api, second, cluster="test") as shell:
        assert shell.run("cat /added /again; [ -e /etc/os-release ] || echo deleted") == "added\nagain\ndeleted\n"
        assert shell.run("md5sum /large") == written
        shell.run("echo third > /third")
        third = shell.save("debugged")["reference"]

    manifests = [store.manifest(each) for each in (first, second, third)]
    assert [len(each["layers"]) for each in manifests] == [2, 3, 4]
    assert store.uploads() == before + [part["digest"] for it in manifests for part in (it["layers"][-1], it["config"])]
    secrets = kubernetes.api.list(SECRETS, registered.namespace)
    [pull] = [each["data"] for each in secrets if each["type"] == "kubernetes.io/dockerconfigjson"]
    auth = json.loads(base64.b64decode(pull[".dockerconfigjson"]))["auths"][store.host]["auth"]
    assert base64.b64decode(auth).decode() == ":".join(PULL)
