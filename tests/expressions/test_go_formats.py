from datetime import UTC, datetime, timedelta

import pytest

from cubeyard.workflow.expressions import STRFTIME_CHARACTERS, go_format, go_json, parse_duration, strftime


@pytest.mark.parametrize(
    ("text", "seconds"), [("0", 0), ("1h30m", 5400), ("-1.5m", -90), (".5s", 0.5), ("2ms500µs", 0.0025)]
)
def test_reads_durations(text, seconds):
    assert parse_duration(text) == timedelta(seconds=seconds)


@pytest.mark.parametrize("text", ["", "10", "1d", "1 s", ".s", "1e3s", "2562048h", "9" * 5000 + "s"])
def test_refuses_other_durations(text):
    with pytest.raises(ValueError, match="duration"):
        parse_duration(text)


@pytest.mark.parametrize(
    ("format", "arguments", "expected"),
    [
        ("part-%04d", [-7], "part--007"),
        ("%-4d|%+d|%6.3d", [1, 2, 3], "1   |+2|   003"),
        ("%02X %#x %o %b %c %q", [10, 255, 8, 5, 65, 65], "0A 0xff 10 101 A 'A'"),
        ("%[1]d/%[1]x %%", [26], "26/1a %"),
        ("%06.2f %v %q %t", [3.14159, 1e6, "a\n", True], '003.14 1e+06 "a\\n" true'),
        ("%s", [1], "%!s(int=1)"),
        ("%d %d", [1], "1 %!d(MISSING)"),
        ("plain", [1], "plain%!(EXTRA int=1)"),
    ],
)
def test_formats_as_sprintf_does(format, arguments, expected):
    assert go_format(format, *arguments) == expected


def test_writes_json_as_go_does():
    value = {"b": [2.0, 1e21, 1e-7, 3544790567247868102], "a": "<é&\u2028\n"}
    assert go_json(value) == r'{"a":"\u003cé\u0026\u2028\n","b":[2,1e+21,1e-7,3544790567247868102]}'


def test_strftime_knows_argos_characters_and_leaves_the_rest():
    moment = datetime(2026, 3, 1, 13, 4, 5, 678900, tzinfo=UTC)
    assert {char: strftime(f"%{char}", moment) for char in STRFTIME_CHARACTERS} == {
        **{"Y": "2026", "y": "26", "m": "03", "B": "March", "b": "Mar", "d": "01", "A": "Sunday", "a": "Sun"},
        **{"H": "13", "I": "01", "p": "PM", "M": "04", "S": "05", "L": ".678", "Z": "UTC", "z": "+0000"},
    }
    assert strftime("Jan 2 %j %% %", moment) == "Jan 2 %j % %"
