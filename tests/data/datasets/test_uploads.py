import hashlib
import io
import random
from datetime import timedelta

import pytest

from myapp.data.datasets import limits
from myapp.data.datasets.uploading import sweep_uploads
from myapp.database import utc_now
from tests.data.datasets.store import DATASETS, PART, UPLOADS, Store

NOISE = random.Random(1).randbytes
FILES = {"b/first.bin": NOISE(PART + 5), "空.bin": b"", "a.bin": NOISE(PART - 5), "last.bin": NOISE(PART + 1)}
VERSIONS = f"{DATASETS}/pets/versions"


def test_an_upload_goes_on_through_another_web_process_with_only_the_parts_that_it_lacks(store):
    store.send(upload := store.begin(FILES, fingerprint="monday"), FILES, [3, 0, 0])
    early = store.refusal("POST", VERSIONS, 409, json={"upload": upload["id"]})
    assert "2 of the upload's 4 parts have not come yet, the first being part 1" in early["message"]

    other = Store(store.installation)
    again = other.begin(FILES, fingerprint="monday")
    assert (again["id"], again["parts"]) == (upload["id"], [0, 3])
    other.send(again, FILES, [2, 1])

    assert other.imported(upload=upload["id"])["result"]["dataset"] == "pets@1"
    assert (store.contents(version := store.version(1)), version["origin"]["path"]) == (FILES, "b (+3)")
    assert (store.keys("uploads"), store.do("GET", UPLOADS)["items"]) == ([], [])


def test_changed_files_and_other_people_never_go_on_with_an_upload(store):
    store.add_developer("ada")
    first = store.begin(FILES, fingerprint="monday")["id"]
    others = [
        store.begin(FILES, fingerprint="tuesday"),
        store.begin(FILES | {"a.bin": b"shorter"}, fingerprint="monday"),
        store.begin(FILES, user="ada", fingerprint="monday"),
        store.begin(FILES),
        store.begin(FILES),
    ]
    assert len({first, *(each["id"] for each in others)}) == 6
    store.refusal("PUT", f"{UPLOADS}/{first}/parts/0", 404, user="ada", content=bytes(PART))
    store.refusal("POST", VERSIONS, 404, user="ada", json={"upload": first})


def test_a_thousand_small_files_take_one_part(store):
    files = {f"texts/{number:04}.txt": f"text {number}".encode() for number in range(1100)}
    assert store.begin(files)["part_count"] == 1
    assert store.contents(store.add(files)) == files


def test_a_part_that_is_cut_too_long_or_damaged_is_not_kept(store):
    address = f"{UPLOADS}/{store.begin(FILES)['id']}"
    wrong = {"sha256": hashlib.sha256(b"other").hexdigest()}
    for number, size, query, message in [
        (0, PART - 1, {}, "must have 65,536 bytes, and 65,535 came"),
        (3, 2, {}, "must have 1 bytes, and more came"),
        (4, 1, {}, "has 4 parts"),
        (0, PART, wrong, "came damaged"),
    ]:
        assert (
            message in store.refusal("PUT", f"{address}/parts/{number}", content=bytes(size), params=query)["message"]
        )
    assert (store.do("GET", address)["parts"], store.keys("uploads")) == ([], [])


def test_a_part_that_the_storage_spoilt_is_asked_for_again(store):
    upload = {"id": store.uploaded(FILES)}
    store.storage.put_stream(store.keys("uploads")[1], io.BytesIO(bytes(PART)))
    assert "lost part 1" in store.imported(upload=upload["id"])["failure"]["message"]
    assert store.do("GET", f"{UPLOADS}/{upload['id']}")["parts"] == [0, 2, 3]
    store.send(upload, FILES, [1])
    store.imported(upload=upload["id"])
    assert store.contents(store.version(1)) == FILES


def test_paths_that_no_folder_can_hold_are_refused_before_anything_is_sent(store):
    for paths, message in [
        (["../up"], "empty, . or .."),
        (["/top"], "empty, . or .."),
        (["a\\b"], "a backslash"),
        (["长" * 80 + "/" + "长" * 80 + "/" + "长" * 80], "longer than 700 bytes"),
        (["a", "a/b"], "both a file and a folder"),
        (["a", "a"], "Two of the files"),
    ]:
        assert (
            message
            in store.refusal("POST", UPLOADS, json={"files": [{"path": p, "size": 1} for p in paths]})["message"]
        )
    store.refusal("POST", UPLOADS, 413, json={"files": [{"path": "a", "size": limits.MOST_BYTES + 1}]})


def test_asking_twice_starts_one_import_and_discarding_cancels_it(store):
    wanted = {"upload": store.uploaded(FILES)}
    operation = store.do("POST", VERSIONS, json=wanted)
    assert store.do("POST", VERSIONS, json=wanted)["id"] == operation["id"]
    store.refusal("POST", f"{DATASETS}/other/versions", 409, json=wanted)
    store.do("DELETE", f"{UPLOADS}/{wanted['upload']}")
    assert (store.ended(operation)["phase"], store.keys("uploads")) == ("Cancelled", [])


@pytest.mark.parametrize(("days", "left"), [(2, 2), (4, 1)])
def test_an_abandoned_upload_expires_unless_its_import_waits(store, days, left):
    store.uploaded({"abandoned": b"1"})
    waiting = store.do("POST", VERSIONS, json={"upload": store.uploaded({"a.txt": b"2"})})
    sweep_uploads(store.installation, utc_now() + timedelta(days=days))
    assert len(store.keys("uploads")) == len(store.do("GET", UPLOADS)["items"]) == left
    assert store.ended(waiting)["phase"] == "Succeeded"
