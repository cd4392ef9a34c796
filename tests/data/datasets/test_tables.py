import csv
import io
import json

import duckdb

from myapp.rest.spreadsheets import cell_text
from tests.data.datasets.store import DATASETS, UPLOADS, zip_of

SAVED = "id;amount;city\r\n00123;1,5;Köln\r\n00124;2,5;\r\n00125;5;Köln\r\n".encode("cp1252")
DATES = b"id,day\n1,03/04/2025\n2,05/06/2025\n"


def as_csv(store, version):
    address = f"{DATASETS}/pets/versions/{version['number']}"
    store.refusal("GET", f"{address}/table", 409, params={"format": "csv"})
    operation = store.do("POST", f"{address}/csv")
    assert store.do("POST", f"{address}/csv")["id"] == operation["id"]
    assert store.ended(operation)["phase"] == "Succeeded"
    store.blobs()
    return list(csv.reader(io.StringIO(store.get(version, "table", format="csv").content.decode("utf-8-sig"), "")))


def test_a_table_has_its_rows_and_statistics_and_downloads_clean_or_as_it_came(store, tmp_path):
    version = store.add({"sales.csv": SAVED})
    rows = [["00123", 1.5, "Köln"], ["00124", 2.5, None], ["00125", 5, "Köln"]]
    assert (version["kind"], version["row_count"], version["rows"]) == ("table", 3, rows)
    _, amount, city = version["statistics"]
    assert (amount["mean"], sum(each["count"] for each in amount["histogram"])) == (3, 3)
    assert (city["missing"], city["common"]) == (1, [{"value": "Köln", "count": 2}])

    (parquet := tmp_path / "t.parquet").write_bytes(store.get(version, "table").content)
    assert [list(row) for row in duckdb.connect().read_parquet(str(parquet)).fetchall()] == rows
    assert as_csv(store, version)[:3] == [["id", "amount", "city"], ["00123", "1.5", "Köln"], ["00124", "2.5", ""]]
    assert store.contents(version) == {"sales.csv": SAVED}
    store.do("DELETE", f"{DATASETS}/pets")
    assert store.blobs() == []


def test_an_ambiguous_file_is_imported_by_a_choice_without_being_sent_again(store):
    failure = store.failure({"days.csv": DATES})
    (upload,) = store.do("GET", UPLOADS)["items"]
    assert upload["operation"]["failure"] == failure
    assert {"date_order": "dmy"} in [choice["options"] for choice in failure["choices"]]

    store.imported(upload=upload["id"], options={"date_order": "dmy"})
    assert store.version(1)["rows"] == [[1, "2025-04-03"], [2, "2025-06-05"]]
    appended = store.add({"added.csv": b"id,day\n3,01/02/2025\n"}, base="1")
    assert [day for _, day in appended["rows"]] == ["2025-04-03", "2025-06-05", "2025-02-01"]


def test_rows_stay_in_the_order_in_which_they_were_added_and_a_replacement_is_noted(store):
    store.add({"c.csv": b"n\n1\n"})
    store.add({"b.csv": b"n\n2\n"}, base="latest")
    assert store.add({"a.csv": b"n\n3\n"}, base="latest")["rows"] == [[1], [2], [3]]
    version = store.add({"b.csv": b"n\n4\n"}, base="latest")
    assert (version["rows"], [note["file"] for note in version["notes"]]) == ([[1], [3], [4]], ["b.csv"])


def test_of_very_wide_rows_fewer_are_kept_for_the_preview(store):
    version = store.add({"long.jsonl": (json.dumps({"text": "x" * 1_500_000}) + "\n").encode() * 3})

    assert (version["row_count"], [len(text) for (text,) in version["rows"]]) == (3, [1_500_000] * 2)


def test_a_malformed_row_is_reported_with_its_line_also_when_it_is_skipped(store):
    files = {"a.csv": b"a,b\n1,2\n3,4\n5,6,7\n8,9\n"}
    assert store.failure(files)["details"]["line"] == 4
    version = store.add(files, options={"bad_rows": "skip"})
    assert (version["row_count"], version["skipped_rows"]) == (3, 1)
    assert 4 in [note["line"] for note in version["notes"]]


def test_the_parts_of_a_table_are_read_as_one_and_stay_in_their_order(store):
    parts = {"part-1.csv": b"a,b\n3,4\n", "part-0.csv": b"a,b\n1,2\n", "_SUCCESS": b"", "README.md": b"# Pets"}
    version = store.add({"export.zip": zip_of(parts)})
    assert (version["rows"], version["file_count"]) == ([[1, 2], [3, 4]], 4)


def test_what_a_lone_file_is_follows_from_its_name_or_is_said(store):
    kinds = [
        store.add({name: content}, name=f"set-{at}", **fields)["kind"]
        for at, (name, content, fields) in enumerate(
            [
                ("iris.data", b"a,b\n1,2\n", {}),
                ("excel.txt", "a\tb\n1\t2\n".encode("utf-16"), {}),
                ("poem.txt", b"Roses, red\nViolets, blue\n", {}),
                ("a.csv", b"a,b\n1,2\n", {"kind": "media"}),
            ]
        )
    ]
    assert kinds == ["table", "table", "media", "media"]


def test_a_downloaded_csv_carries_no_formula_and_loses_no_digit(store):
    texts = ["=1+1", " @SUM(A1)", "\t-x", "＝A1", "+49 30", "-1e3", 'say "hi",\nthen;=go', "plain"]
    lines = [{"=name": text, "n": -(2**63) + 1, "at": "2025-01-02T03:04:05Z", "tags": ["=a"]} for text in texts]
    header, *rows = as_csv(store, store.add({"a.jsonl": "\n".join(map(json.dumps, lines)).encode()}))
    assert header == ["'=name", "n", "at", "tags"]
    assert [row[0] for row in rows] == [f"'{text}" for text in texts[:5]] + texts[5:] == list(map(cell_text, texts))
    assert rows[0][1:] == ["-9223372036854775807", "2025-01-02T03:04:05Z", '["=a"]']


def test_a_table_without_rows_downloads_as_its_header(store):
    assert as_csv(store, store.add({"a.csv": b"a,b\n"})) == [["a", "b"]]
