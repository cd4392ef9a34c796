"""No input hangs, fills memory or raises anything but ExpressionError."""

import subprocess
import sys
from contextlib import suppress
from random import Random

import pytest

from cubeyard.workflow.expressions import ExpressionError, evaluate_when, go_format, jsonpath
from cubeyard.workflow.expressions.builtins import BUILTINS
from cubeyard.workflow.expressions.sprig import SPRIG

from .test_jsonpath import DOCUMENT
from .test_language import RESULTS
from .test_when import TRUE

BIG = "repeat('a', 1000000)"
DOUBLED = "reduce(1..60, [#acc, #acc], 0)"


@pytest.mark.parametrize(
    "text",
    [
        "1..9999999999",
        "sprig.until(9999999999)",
        "sprig.seq(9999999999)",
        "repeat('ab', 9999999999)",
        "sprig.indent(9999999999, 'a')",
        "sprig.randAlpha(9999999999)",
        "sprig.randBytes(9999999999)",
        f"replace({BIG}, 'a', {BIG})",
        f"join(map(1..9999, ''), {BIG})",
        f"sprig.wrapWith(100, {BIG}, {BIG})",
        f"sprig.regexReplaceAll('.+', {BIG}, repeat('$0', 9999))",
        f"sprig.regexFindAll('a*b|a', {BIG}, -1)",
        f"let big = {BIG}; map(1..9999, big)",
        f"let big = {BIG}; sprig.toJson(map(1..9999, big))",
        "reduce(1..60, #acc + #acc, 'a')",
        "reduce(1..60, concat(#acc, #acc), [1])",
        "let n = 1..9999; map(n, map(n, n[0]))",
        DOUBLED,
        f"flatten({DOUBLED})",
        f"string({DOUBLED})",
        f"{DOUBLED} == {DOUBLED}",
        "jsonpath(repeat('[', 200) + repeat(']', 200), '$..*..*..*..*..*')",
    ],
)
def test_too_much_work_is_refused(run, text):
    with pytest.raises(ExpressionError, match="too much work"):
        run(text)


@pytest.mark.parametrize(
    "text",
    [
        "(" * 9999,
        "-" * 9999 + "1",
        "1" + " | abs()" * 999,
        "reduce(1..9999, [#acc], 0)",
        "let m = {}; sprig.set(m, 'self', m)",
        "fromJSON(repeat('[', 200000))",
    ],
    ids=lambda text: text[:30],
)
def test_deep_nesting_is_refused(run, text):
    with pytest.raises(ExpressionError, match="nested"):
        run(text)


def test_limits_hold_for_when_and_formats_too(run):
    with pytest.raises(ExpressionError, match="nested"):
        evaluate_when("(" * 9999)
    with pytest.raises(ExpressionError, match="too much work"):
        go_format("%9999999d" * 99, *range(99))
    with pytest.raises(ExpressionError, match="too long") as caught:
        run("1 + " * 99999 + "1")
    assert len(str(caught.value)) < 300


def test_long_and_large_are_not_too_much(run):
    assert run(" + ".join(["1"] * 5000)) == "5000"
    assert run("1..10000 | map(({id: #, name: 'run-' + string(#)})) | toJson() | fromJSON() | len()") == "10000"
    assert run("repeat('a', 100000) + '!' matches '^(a+)+$'") == "false"
    assert evaluate_when(" || ".join(["a == b"] * 5000) + f" || '{'x' * 300_000}' != ''")


AWKWARD = [
    *("''", "'a,b'", "p.wide[:2]", "'1e999'", "'2006-01-02'", "'('", "doc", "b'a'", "nil", "true", "0", "-1", "2"),
    *("9223372036854775807", "0.5", "1e308", "0 / 0", "-1 / 0", "[]", "[1, 'a', nil, [{}]]", "{}", "p", "started"),
    *("started.AddDate(99999999999, 0, 0)", "started.Month()", "duration('-1s')", "timezone('Asia/Tokyo')"),
]


def test_any_function_given_any_values_raises_only_expression_errors(run):
    random = Random(1)
    results = 0
    for name, function in [*BUILTINS.items(), *((f"sprig.{name}", function) for name, function in SPRIG.items())]:
        for _ in range(60):
            count = random.randint(function.least, function.most or function.least + 1)
            with suppress(ExpressionError):
                run(f"{name}({', '.join(random.choices(AWKWARD, k=count))})")
                results += 1
    assert results > 1000


def test_damaged_text_raises_only_expression_errors(run):
    random = Random(2)
    languages = [
        (run, [text for text, _ in RESULTS if ".." not in text]),
        (evaluate_when, TRUE),
        (lambda path: jsonpath(DOCUMENT, path), ["$..runs[?(@.loss * 2 > 0 && !@.x)]['id','a']", "$.steps[1:(1+1):2]"]),
    ]
    for evaluate, samples in languages:
        results = 0
        for _ in range(2000):
            pieces = list(random.choice(samples))
            for _ in range(random.randint(1, 3)):
                start = random.randint(0, len(pieces))
                pieces[start : start + random.randint(0, 1)] = random.choice("()[]{}'\"`\\.,:?#$@-*/%0e \n\0²\ud800")
            with suppress(ExpressionError):
                evaluate("".join(pieces))
                results += 1
        assert results > 20


def test_sprig_and_re2_load_only_when_used():
    code = (
        "import sys; from cubeyard.workflow.expressions import evaluate_when, parse_expression;"
        "parse_expression('len(a) > 1'); evaluate_when('a == b');"
        "print([name for name in sys.modules if 'sprig' in name or name in ('re2', 'zoneinfo')])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
