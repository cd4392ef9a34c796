import hashlib
import io
import os
import resource
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import delete, select

from myapp.accounts.models import User, UserRole
from myapp.audit.models import AuditEntry
from myapp.errors import DiskFullError, RefusedError
from myapp.rest import Upload
from myapp.workspaces.browsing import Browser
from myapp.workspaces.folders import Workspace
from myapp.workspaces.listings import FolderQuery
from myapp.workspaces.paths import parse_path, spell
from tests.harness import eventually
from tests.platform.conftest import add_user
from tests.workspaces.conftest import Files, refusal


def unzipped(response):
    archive = zipfile.ZipFile(io.BytesIO(response.raise_for_status().content))
    return {name: archive.read(name) for name in archive.namelist()}


def upload_of(*blocks):
    pending = iter(blocks)
    return Upload(lambda: next(pending, b""), None)


def test_a_file_is_uploaded_listed_moved_and_deleted_and_each_change_is_audited(shared, served):
    assert shared.put("数据/a b.csv", b"x,y\n1,2\n").json()["size"] == 8
    assert shared.post("/folders", path="models/v1").status_code == 201
    assert shared.post("/move", path="数据/a b.csv", to="models/new/b.csv").json()["path"] == "models/new/b.csv"
    assert (shared.names(), shared.names("models"), shared.names("数据")) == (["models", "数据"], ["new", "v1"], [])
    assert shared.get("/preview", "models/new/b.csv").json()["rows"] == [["1", "2"]]
    assert unzipped(shared.get("/archive", "models")) == {
        **dict.fromkeys(["models/", "models/new/", "models/v1/"], b""),
        "models/new/b.csv": b"x,y\n1,2\n",
    }
    assert shared.delete("models").status_code == 204
    assert shared.names() == ["数据"]
    with served.database.read() as session:
        entries = select(AuditEntry.action).filter_by(project_id=int(shared.folder.name)).order_by(AuditEntry.id)
        assert session.scalars(entries).all()[-4:] == ["file.upload", "folder.create", "file.move", "file.delete"]


def test_nothing_is_replaced_unless_asked(shared):
    shared.put("a", b"first"), shared.put("b", b"second"), shared.put("folder/c")
    for refused in (
        shared.put("a", b"new"),
        shared.post("/move", path="b", to="a"),
        shared.post("/folders", path="a"),
        shared.put("folder", overwrite=True),
        shared.post("/move", path="a", to="folder", overwrite=True),
    ):
        assert refused.status_code == 409
    assert "into itself" in refusal(shared.post("/move", path="folder", to="folder/inner"))[1]
    assert "not a folder" in refusal(shared.put("a/below"))[1]
    assert shared.read("a") == b"first"
    shared.post("/move", path="b", to="a", overwrite=True).raise_for_status()
    assert shared.read("a") == b"second"
    shared.put("a", b"", overwrite=True).raise_for_status()
    assert (shared.read("a"), shared.names()) == (b"", ["folder", "a"])


def test_an_upload_passes_the_limit_of_other_requests_and_holds_no_lock(shared, served):
    block, digest, staging = os.urandom(1 << 20), hashlib.sha256(), served.home.staging

    def blocks():
        for number in range(40):
            if number == 20:
                eventually(lambda: any(staging.iterdir()), "the draft")
                shared.post("/folders", path="meanwhile").raise_for_status()
                assert shared.names() == ["meanwhile"]
            digest.update(block)
            yield block

    assert shared.put("large", blocks()).json()["size"] == 40 << 20
    assert hashlib.sha256(shared.read("large")).digest() == digest.digest()


def test_a_cancelled_upload_leaves_the_old_file_and_no_draft(shared, served):
    staging = served.home.staging
    shared.put("kept", b"old")

    def blocks():
        yield bytes(2 << 20)
        eventually(lambda: any(staging.iterdir()), "the draft")
        raise InterruptedError

    with pytest.raises(Exception, match=r"^$"):
        shared.put("kept", blocks(), overwrite=True)
    eventually(lambda: not any(staging.iterdir()), "the draft's removal")
    assert shared.read("kept") == b"old"


def test_access_and_the_name_are_checked_before_the_body_is_read(installation):
    with installation.database.write() as session:
        outsider = add_user(session, "outsider")
    unread = Upload(lambda: pytest.fail("the body was read"), None)
    own = Browser(installation, outsider, None)
    own.upload("taken", upload_of(b"x"), overwrite=False)
    for browser, path in ((Browser(installation, outsider, "default"), "new"), (own, "taken"), (own, "../out")):
        with pytest.raises(RefusedError):
            browser.upload(path, unread, overwrite=False)
    unread.size = 1 << 60
    with pytest.raises(DiskFullError, match="no room for 'huge'"):
        own.upload("huge", unread, overwrite=False)


def test_a_write_that_finds_no_room_saves_nothing(installation):
    with installation.database.write() as session:
        browser = Browser(installation, add_user(session, "developer"), None)
    workspace, limits = browser.workspace(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4 << 20, limits[1]))
    try:
        with pytest.raises(DiskFullError, match="nothing was saved"):
            browser.upload("a/big", upload_of(bytes(5 << 20)), overwrite=False)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert workspace.listing(FolderQuery()).items == []
    assert not any(installation.home.staging.iterdir())


def test_a_new_user_does_not_inherit_a_deleted_users_folder(installation):
    with installation.database.write() as session:
        leaver = add_user(session, "leaver")
    Browser(installation, leaver, None).upload("diary", upload_of(b"x"), overwrite=False)
    with installation.database.write() as session:
        session.execute(delete(UserRole).filter_by(user_id=leaver.id))
        session.execute(delete(User).filter_by(id=leaver.id))
        newcomer = add_user(session, "newcomer")
    assert Browser(installation, newcomer, None).workspace().listing(FolderQuery()).items == []


def test_viewers_read_the_shared_workspace_and_nobody_sees_anothers_private_one(api, shared, member, new_user, served):
    viewer, outsider = member("viewer"), Files(new_user().api, shared.base)
    viewing = Files(viewer.api, shared.base)
    shared.put("a", b"shared")
    assert viewing.read("a") == b"shared"
    for files, status in ((viewing, 403), (outsider, 404)):
        changes = files.put("b"), files.delete("a"), files.post("/folders", path="b")
        assert {each.status_code for each in (*changes, files.post("/move", path="a", to="b"))} == {status}
    assert {outsider.get(part, "a").status_code for part in ("", "/content", "/archive", "/preview")} == {404}
    viewer.private.put("viewers-own").raise_for_status()
    assert viewer.private.names() == ["viewers-own"]
    assert "viewers-own" not in Files(api, "/me/files").names()
    with served.database.read() as session:
        last = select(AuditEntry.target, AuditEntry.details).filter_by(user_id=viewer.actor.id, action="file.upload")
        assert session.execute(last).one() == ("/workspaces/private", {})


@pytest.mark.parametrize(
    ("asked", "status", "content"),
    [
        *[("2-4", 206, b"234"), ("7-", 206, b"789"), ("-2", 206, b"89"), ("8-99", 206, b"89")],
        *[("-99", 206, b"0123456789"), ("4-2", 200, b"0123456789"), ("0-1,3-4", 200, b"0123456789")],
    ],
)
def test_ranges(shared, asked, status, content):
    shared.put("digits", b"0123456789")
    response = shared.get("/content", "digits", {"Range": f"bytes={asked}"})
    assert (response.status_code, response.content) == (status, content)


def test_a_download_is_never_rendered_and_resumes_only_the_same_content(shared):
    shared.put('报告 "1".html', b"<b>bold</b>")
    headers = shared.get("/content", '报告 "1".html').headers
    assert (headers["content-type"], headers["x-content-type-options"]) == ("application/octet-stream", "nosniff")
    assert headers["content-disposition"] == (
        "attachment; filename=\"____1_.html\"; filename*=UTF-8''%E6%8A%A5%E5%91%8A%20%221%22.html"
    )
    resume = {"Range": "bytes=3-", "If-Range": headers["etag"]}
    assert shared.get("/content", '报告 "1".html', resume).headers["content-range"] == "bytes 3-10/11"
    shared.put('报告 "1".html', b"other", overwrite=True)
    assert shared.get("/content", '报告 "1".html', resume).content == b"other"
    beyond = shared.get("/content", '报告 "1".html', {"Range": "bytes=5-"})
    assert (beyond.status_code, beyond.headers["content-range"]) == (416, "bytes */5")


def test_a_large_folder_is_paged_with_folders_first(shared):
    files, folders = [f"{letter}{n:03}" for letter in "aB" for n in range(120)], ["y", "Z"]
    for name in files:
        (shared.folder / name).touch()
    for name in folders:
        (shared.folder / name).mkdir()
    assert shared.names(limit=50) == folders + files
    assert shared.names(search="b11", limit=1) == [f"B11{n}" for n in range(10)]
    assert shared.get("", "").json()["total"] == 242
    assert shared.get("", "", cursor="?").status_code == 400


def test_no_path_leaves_the_workspace(shared, tmp_path):
    (tmp_path / "beyond").write_text("beyond")
    (shared.folder / "absolute").symlink_to(tmp_path)
    (shared.folder / "relative").symlink_to(os.path.relpath(tmp_path, shared.folder))
    (shared.folder / "file").symlink_to(tmp_path / "beyond")
    shared.put("own")
    for folder in ("absolute", "relative", os.path.relpath(tmp_path, shared.folder)):
        answers = [shared.get(part, folder) for part in ("", "/archive")]
        answers += [shared.get(part, f"{folder}/beyond") for part in ("/content", "/preview")]
        answers += [shared.put(f"{folder}/new"), shared.delete(f"{folder}/beyond")]
        answers += [shared.post("/folders", path=f"{folder}/new"), shared.post("/move", path="own", to=f"{folder}/new")]
        answers.append(shared.post("/move", path=f"{folder}/beyond", to="taken"))
        assert {answer.status_code for answer in answers} == {400}
    assert "leads out" in refusal(shared.get("/content", "file"))[1]
    assert {entry["kind"] for entry in shared.entries() if entry["link_target"]} == {"link"}
    archive = unzipped(shared.get("/archive", ""))
    assert list(archive) == ["shared/", "shared/own", "LEFT-OUT.txt"]
    assert b"shared/relative" in archive["LEFT-OUT.txt"]
    shared.put("file", b"new", overwrite=True).raise_for_status()
    shared.delete("absolute").raise_for_status()
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"beyond": "beyond"}
    assert shared.delete("/").status_code == 400


def test_links_that_stay_inside_are_followed(shared):
    shared.put("runs/3/model", b"weights")
    (shared.folder / "runs/latest").symlink_to("../runs/./3")
    (shared.folder / "best").symlink_to("/workspaces/shared/runs/latest/model")
    (shared.folder / "loop").symlink_to("loop")
    assert shared.read("best") == shared.read("runs/latest/model") == b"weights"
    assert [entry["kind"] for entry in shared.entries()] == ["folder", "file", "link"]
    assert shared.get("/content", "loop").status_code == 409


def test_a_folder_that_is_swapped_for_a_link_meanwhile_leads_nowhere(tmp_path):
    top, beyond, done = tmp_path / "top", tmp_path / "beyond", threading.Event()
    workspace = Workspace(top, "/workspaces/shared")
    for folder, text in ((top / "folder", "inside"), (beyond, "beyond")):
        folder.mkdir()
        (folder / "file").write_text(text)
    (top / "link").symlink_to(beyond)

    def swap():
        while not done.is_set():
            for name in ("folder", "link"):
                os.rename(top / name, top / "swapped")
                os.rename(top / "swapped", top / name)

    seen = []
    with ThreadPoolExecutor(1) as pool:
        swapping = pool.submit(swap)
        try:
            while len(seen) < 100 and not swapping.done():
                with suppress(RefusedError), workspace.open((b"swapped", b"file"))[0] as file:
                    seen.append(file.read())
        finally:
            done.set()
    assert seen == [b"inside"] * 100


def test_a_pipe_is_listed_and_never_opened(shared):
    os.mkfifo(shared.folder / "pipe")
    assert shared.entries()[0]["kind"] == "special"
    assert {shared.get(part, "pipe").status_code for part in ("", "/content", "/preview", "/archive")} == {400}
    assert list(unzipped(shared.get("/archive", ""))) == ["shared/", "LEFT-OUT.txt"]
    assert shared.delete("pipe").status_code == 204


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf8_can_be_listed_read_and_mended(shared):
    (shared.folder / os.fsdecode(b"caf\xe9.txt")).write_text("latin")
    assert shared.names() == ["caf\ufffdE9.txt"]
    assert shared.read("caf\ufffdE9.txt") == unzipped(shared.get("/archive", ""))["shared/caf\ufffdE9.txt"] == b"latin"
    shared.post("/move", path="caf\ufffdE9.txt", to="café.txt").raise_for_status()
    assert os.listdir(shared.folder) == ["café.txt"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.sampled_from([b"a", b"E", b"9", b"\xe9", b"\xef\xbf", "\ufffd".encode(), "训".encode()]), min_size=1)
)
def test_every_name_has_one_spelling(parts):
    name = b"".join(parts)[:255]
    assert parse_path(spell(name).encode().decode()) == (name,)


def test_a_deep_and_read_only_tree_is_deleted_without_following_its_links(shared, served, tmp_path):
    (tmp_path / "kept").touch()
    (shared.folder / "deep").mkdir()
    folder = os.open(shared.folder / "deep", os.O_RDONLY)
    for _ in range(1100):
        os.mkdir("d", dir_fd=folder)
        parent, folder = folder, os.open("d", os.O_RDONLY, dir_fd=folder)
        os.fchmod(parent, 0o500)
        os.close(parent)
    os.symlink(tmp_path, "link", dir_fd=folder)
    os.close(folder)
    assert shared.delete("deep").status_code == 204
    assert (shared.names(), os.listdir(tmp_path)) == ([], ["kept"])
    assert not any(served.home.staging.iterdir())


@pytest.mark.parametrize(
    ("path", "cause"), [("", "empty"), ("a\nb", "control"), ("长" * 86, "255"), ("a/" * 600, "1,024")]
)
def test_a_bad_name_is_refused_with_its_cause(shared, path, cause):
    status, message = refusal(shared.post("/folders", path=path))
    assert (status, cause in message) == (400, True)
