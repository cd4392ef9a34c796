"""`cubeyard dataset preview`"""

import json
import shlex


def test_it_prints_only_json_says_the_encoding_and_makes_no_home(cli, home, tmp_path):
    rows = "".join(f"{n:05};Köln;{n},5;{2**60 + n}\r\n" for n in range(150))
    (path := tmp_path / "sales [1]*.csv").write_bytes(f"Umsätze\r\n\r\ncode;city;price;id\r\n{rows}".encode("cp1252"))
    done = cli("dataset", "preview", path, "--json")
    kinds = {"code": "text", "city": "text", "price": "float", "id": "integer"}
    assert json.loads(done.stdout) == {
        "columns": [{"name": name, "type": kind} for name, kind in kinds.items()],
        "rows": [[f"{n:05}", "Köln", n + 0.5, 2**60 + n] for n in range(100)],
    }
    assert (done.returncode, "Windows-1252" in done.stderr, home.exists()) == (0, True, False)


def test_a_refusal_names_the_flags_that_mend_it(cli):
    content = "a,first day\n1,03/04/2024\n"
    refused = cli("dataset", "preview", "-", "--json", input=content)
    assert (refused.returncode, refused.stdout, "line 2 is ambiguous" in refused.stderr) == (2, "", True)
    flags = [shlex.split(line)[:2] for line in refused.stderr.splitlines() if line.startswith("  --")]
    shown = [cli("dataset", "preview", "-", *each, input=content).stdout.split()[-1] for each in flags]
    assert shown == ["2024-04-03", "2024-03-04", "03/04/2024"]


def test_a_missing_file_and_a_wrong_flag_are_refused(cli):
    missing, wrong = cli("dataset", "preview", "absent.csv"), cli("dataset", "preview", "-", "--encoding", "rot13")
    assert (missing.returncode, "absent.csv cannot be read" in missing.stderr) == (2, True)
    assert (wrong.returncode, wrong.stderr) == (2, "--encoding: there is no such encoding.\n")
