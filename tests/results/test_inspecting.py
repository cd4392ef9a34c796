"""Looking into artifacts, manifests and the Workflow."""

import gzip
import io

import pytest
import yaml

from myapp.errors import NotFoundError
from myapp.results.artifact_files import download_member, preview_artifact
from tests.api.conftest import finished, submit
from tests.api.workflows import shell, steps, with_artifacts, workflow
from tests.results.samples import tgz, zipped

FILES = {"out/表.csv": b"a,b\n1,2\n", "out/inner.zip": zipped({"x": b"1"})}


def test_artifacts_are_previewed_unpacked_and_folders_listed(api):
    run = submit(api, with_artifacts())
    finished(api, run)

    def get(path, **query):
        return api.get(f"{run}/nodes/make/artifacts/{path}", params=query)

    packed = get("packed/preview").json()
    assert (packed["name"], packed["text"], packed["packed"]) == ("b", "bee", True)
    assert get("packed/file", member="b").content == b"bee"
    assert get("given/preview", direction="inputs").json()["text"] == "raw é"
    assert [each["name"] for each in get("folder/preview").json()["entries"]] == ["deep/b", '训"练.html']
    assert get("folder/preview", member="deep/b").json()["text"] == "bee"
    page = get("folder/file", member='训"练.html')
    assert (page.content, page.headers["content-disposition"][:11]) == (b"<script>", "attachment;")
    for member in ("../packed.tgz", "deep", "", "/deep/b"):
        assert get("folder/file", member=member).status_code == 404
    assert get("absent/preview").status_code == 404


@pytest.mark.parametrize("pack", [tgz, zipped, lambda files: gzip.decompress(tgz(files))])
def test_a_member_of_an_archive_is_previewed_and_downloaded(storage, pack):
    storage.put_stream("a", io.BytesIO(pack(FILES)))
    assert [each.name for each in preview_artifact(storage, "a", "out", None).entries] == list(FILES)
    assert preview_artifact(storage, "a", "out", "out/表.csv").rows == [["1", "2"]]
    assert [each.name for each in preview_artifact(storage, "a", "out", "out/inner.zip").entries] == ["x"]
    download = download_member(storage, "a", "out", "out/表.csv")
    assert (download.file_name, b"".join(download.blocks)) == ("表.csv", FILES["out/表.csv"])
    with pytest.raises(NotFoundError, match="lists no file 'other'"):
        download_member(storage, "a", "out", "other")


def test_a_lone_gzip_has_one_member_and_a_plain_file_none(storage):
    storage.put_stream("log.txt.gz", io.BytesIO(gzip.compress(b"text")))
    storage.put_stream("plain", io.BytesIO(b"text"))
    name = preview_artifact(storage, "log.txt.gz", "log", None).name
    assert b"".join(download_member(storage, "log.txt.gz", "log", name).blocks) == b"text"
    with pytest.raises(NotFoundError, match="is no archive"):
        download_member(storage, "plain", "plain", "x")


def test_a_manifest_is_what_ran_and_holds_no_secret(api):
    task = shell("echo {{workflow.parameters.word}}", "say")
    task["container"]["env"] = [{"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "vault", "key": "key"}}}]
    task["podSpecPatch"] = '{"containers": [{"name": "main", "env": [{"name": "PATCHED", "value": "no"}]}]}'
    document = workflow(steps("say"), task, arguments={"parameters": [{"name": "word", "value": "0148"}]})
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "vault"}, "stringData": {"key": "hunter2"}}
    run = submit(api, document, supplied=[{"content": secret}])
    ended = finished(api, run)

    text = api.get(f"{run}/nodes/say/manifest").text
    container = yaml.safe_load(text)["template"]["container"]
    assert container["command"][-1] == "echo 0148"
    assert {"name": "PATCHED", "value": "no"} in container["env"]
    assert task["container"]["env"][0] in container["env"]
    assert yaml.safe_load(api.get(f"{run}/nodes/{ended['name']}/manifest").text) == {"template": steps("say")}

    whole = api.get(f"{run}/workflow.yaml").text
    assert yaml.safe_load(whole) == api.get(f"{run}/workflow").json()
    assert "status" not in yaml.safe_load(api.get(f"{run}/workflow.yaml", params={"status": False}).text)
    assert "hunter2" not in text + whole
