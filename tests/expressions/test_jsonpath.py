import json

import pytest

from cubeyard.workflow.expressions import ExpressionError, go_json, jsonpath

RUNS = [{"id": "a", "loss": 0.5, "tags": ["x", "y"]}, {"id": "b", "loss": 0.25, "tags": ["z"]}, {"id": "c"}]
DOCUMENT = json.dumps({"runs": RUNS, "steps": [1, 2, 3, 4], "by-name": {"q": 2, "p": 1}, "a b": None})


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("$.runs[-1].id", '"c"'),
        ("$['a b']", "null"),
        ("$.by-name.*", "[1,2]"),
        ("$.runs[*].loss", "[0.5,0.25]"),
        ("$.runs[*].tags[*]", '[["x","y"],["z"]]'),
        ("$..tags", '["x","y","z"]'),
        ("$.steps[1:3]", "[2,3]"),
        ("$.steps[::-2]", "[4,2]"),
        ("$.steps[1:][0]", "2"),
        ("$.steps[0,9,-1]", "[1,4]"),
        ("$.runs[0]['id','loss']", '["a",0.5]'),
        ("$.steps.length", "4"),
        ("$.steps[(@.length-2)]", "3"),
        ("$.steps[?(@ % 2 == 0 && @ > $.steps[1])]", "[4]"),
        ("$.steps[?(@ in [1, 3])]", "[1,3]"),
        ("$.runs[?(@.loss < 0.3)].id", '["b"]'),
        ("$.runs[?(@.id =~ '[bc]')][0].id", '"b"'),
        ("$.runs[?(@.tags)].id", '["a","b"]'),
        ("$.runs[?(@.id == 'z')]", "[]"),
    ],
)
def test_selects(path, expected):
    assert go_json(jsonpath(DOCUMENT, path)) == expected


@pytest.mark.parametrize(
    ("document", "path", "message"),
    [
        (DOCUMENT, "$.none", "no key `none`"),
        (DOCUMENT, "$.steps[4]", "out of range"),
        (DOCUMENT, "runs", "needs `$`"),
        (DOCUMENT, "$.runs[0", "needs `]`"),
        (DOCUMENT, "$.runs[?(@.id == a)]", "needs quotes"),
        ("{'a': 1}", "$.a", "is not JSON"),
    ],
)
def test_a_failure_names_its_cause(document, path, message):
    with pytest.raises(ExpressionError) as caught:
        jsonpath(document, path)
    assert message in str(caught.value)
