from collections.abc import Mapping

import pytest

from cubeyard.workflow.expressions import ExpressionError, parse_expression

# The right column is what Argo Workflows 4.1.2 renders.
RESULTS = [
    ("1 + 2 * 3", "7"),
    ("2 ** 3 ** 2", "512"),
    ("-2 ** 2", "-4"),
    ("0.9 ** 10", "0.34867844010000015"),
    ("9 / 3", "3"),
    ("-7 % 3", "-1"),
    ("9223372036854775807 + 1", "-9223372036854775808"),
    ("0x1F + 0o17 + 0b11 + 1_000 + 010", "1059"),
    ("[1e20, 1e21, 1e-6, 1e-7]", "[100000000000000000000,1e+21,0.000001,1e-7]"),
    ("string(1e6)", "1e+06"),
    ("1 < 2 < 2", "false"),
    ("not true or true", "true"),
    ("1 == 1.0", "true"),
    ("p.n == 41", "false"),
    ("p.n + p.n", "4141"),
    ("'x' not in ['y'] && 'n' in p", "true"),
    ("7 in 1..2000000000", "true"),
    ("p.s matches '^R.d ' and p.s not endsWith 'y'", "true"),
    ("p.skipped ?? 'fallback'", "fallback"),
    ("p.empty ?? 'fallback'", ""),
    ("p.none?.a.b ?? 'fallback'", "fallback"),
    ("false ?: 3", "3"),
    ("if 1 > 2 { 'a' } else if true { 'b' } else { 'c' }", "b"),
    ("let a = 2; let b = a * a; b + 1", "5"),
    ("1 /* one */ + 2 // two", "3"),
    ("p['a-b'] + $env.p.n", "dash41"),
    ("[(1..5)[-1], (1..5)[1:3], (1..5)[4:1]]", "[5,[2,3],[]]"),
    ("[len(p.wide), indexOf(p.wide, 'l'), p.wide[:3]]", '[7,3,"hé"]'),
    ("p.wide[:2]", "h�"),
    ("'\\x41\\u00e9' + `\\d`", "Aé\\d"),
    ("'<a>'", "<a>"),
    ("{z: '<', 1: nil, (p.s): 2.0,}", '{"1":null,"Red Fox":2,"z":"\\u003c"}'),
    ("p.s | lower() | split(' ') | map(#[:1]) | join()", "rf"),
    ("map(1..2, { let row = #; map(1..2, # * row + #index) })", "[[1,3],[2,5]]"),
    ("sortBy(fromJSON(doc).runs, .loss)[0].id", "b"),
    ("sortBy(['bb', 'a', 'cc'], len(#), 'desc')", '["bb","cc","a"]'),
    ("[all([], false), any(1..3, # > 2), one(1..3, # > 1), none(1..3, # > 5)]", "[true,true,false,true]"),
    ("findIndex(1..3, # > 1)", "1"),
    ("findLast(1..3, # < 3)", "2"),
    ("find(1..3, # > 3) ?? 'none'", "none"),
    ("[reduce(1..4, #acc * #), sum(1..3, # / 2), count(1..9, # % 3 == 0)]", "[24,3,3]"),
    ("[groupBy(1..5, # % 2)[1], len(groupBy(1..5, # % 2)[7])]", "[[1,3,5],0]"),
    ("[int(-2.9), asInt('+007'), asFloat('.5'), round(-2.5), ceil(2.1)]", "[-2,7,0.5,-3,3]"),
    ("[max(1, [7.5]), min(3, 2), mean([1, 2]), median([9, 1, 2, 3])]", "[7.5,2,1.5,2.5]"),
    ("[bitshl(1, 63), bitushr(-1, 60), bitnand(6, 3)]", "[-9223372036854775808,15,4]"),
    ("string([1, nil, {b: 2.5}])", "[1 <nil> map[b:2.5]]"),
    ("string(fromJSON(doc).size)", "1.2e+07"),
    ("toJSON({a: [1], b: {} })", '{\n  "a": [\n    1\n  ],\n  "b": {}\n}'),
    ("upper('straße')", "STRAßE"),
    ("[split('abc', '', 2), splitAfter('a,b', ',')]", '[["a","bc"],["a,","b"]]'),
    ("uniq([1, 1.0, '1', true])", '[1,"1",true]'),
    ("concat([], [])", "null"),
    ("[get([1], 5), first([]), take(1..5, 2), flatten([1, [[2]]])]", "[null,null,[1,2],[1,2]]"),
    ("fromPairs(toPairs({a: 1})).a", "1"),
    ("fromBase64(toBase64(p.wide))", "héllo 训"),
    ("started + duration('1h0.5s')", "2026-03-01T00:30:00.5Z"),
    ("(date('2026-03-02') - started).Hours()", "24.5"),
    ("string(duration('90m') * 2 + duration('1ms'))", "3h0m0.001s"),
    ("started.In(timezone('Asia/Kolkata')).Format('Mon Jan _2 3:04PM -07:00 MST')", "Sun Mar  1 5:00AM +05:30 IST"),
    (
        "[started.AddDate(0, 1, 4), started.Month(), started.Weekday().String(), started.Unix()]",
        '["2026-04-01T23:30:00Z",2,"Saturday",1772321400]',
    ),
    ("started.Round(duration('1h'))", "2026-03-01T00:00:00Z"),
    ("date('15:04:05')", "0000-01-01T15:04:05Z"),
    ("date('8/3/26 02:30', '2/1/06 15:04', 'America/Chicago')", "2026-03-08T01:30:00-06:00"),
    ("date('2026-03-01T00:30:00+01:00') == started", "true"),
]


@pytest.mark.parametrize(("text", "expected"), RESULTS)
def test_renders_what_argo_renders(run, text, expected):
    assert run(text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 +", "expected a value but found the end (at column 4"),
        ("1 +\n  )", "line 2, column 3"),
        ("a = 1", "compare with `==`"),
        ("'abc", "never closed"),
        (r"'\d'", "double the backslash"),
        ("9223372036854775808", "64 bits"),
        ("a ?? 1 + 2", "add parentheses"),
        ("# + 1", "outside its closure"),
        ("let a = 1; let a = 2; a", "declared twice"),
        ("asint(a)", "unknown function `asint`; did you mean `asInt`?"),
        ("sprig.snakeCase(a)", "did you mean `sprig.snakecase`?"),
        ("b64enc(a)", "did you mean `sprig.b64enc`?"),
        ("false && sprig.genCA('a', 1)", "`sprig.genCA` is not supported"),
        ("sprig.env('HOME')", "`sprig.env` is not supported"),
        ("a.format('x')", "did you mean `Format`?"),
        ("a.__class__()", "unknown method"),
        ("len(1, 2)", "`len` takes 1 argument, not 2"),
    ],
)
def test_refuses_before_evaluating(text, message):
    with pytest.raises(ExpressionError) as caught:
        parse_expression(text)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("p.n + 1", "convert with `asInt()`"),
        ("retries == 2", "convert with `asInt()`"),
        ("retrys ?? 1", "unknown name `retrys`; did you mean `retries`?"),
        ("p.a-b", "goes in brackets"),
        ("p.none", "gave nil"),
        ("p.none.deeper ?? 1", "cannot read `deeper` from nil"),
        ("doc.size", "fromJSON"),
        ("1 / 0", "no JSON form"),
        ("1 % 0", "division by zero"),
        ("[1][1]", "out of range"),
        ("asInt('1.5')", "asInt: the string `1.5` is not a whole number"),
        ("map([1], upper(#))", "argument 1 of `upper` must be a string, not the int 1 (at column 10"),
        ("p.n ? 1 : 2", "expected true or false"),
        ("p.s matches '(?=a)'", "not a regular expression"),
        ("fromJSON('NaN')", "cannot hold"),
        ("date('2026-02-30')", "not a date"),
        ("timezone('../UTC')", "unknown time zone"),
        ("started.Month() == 2", "with `int()`"),
        ("groupBy([1], #)", "Argo cannot write"),
    ],
)
def test_a_failure_names_its_cause(run, text, message):
    with pytest.raises(ExpressionError) as caught:
        run(text)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("text", "required", "guarded"),
    [
        ("tasks['a-b'].outputs.result + item", ["tasks.a-b.outputs.result", "item"], []),
        ("a.b[c.d].e + f.g[0].h", ["a.b", "c.d", "f.g"], []),
        ("a.b.Format(c.d)", ["a.b", "c.d"], []),
        ("let x = a.b; map(x.y, sprig.trim(#.z + c))", ["a.b", "c"], []),
        ("len(a.b) ?? c.d ?? e.f", ["e.f"], ["a.b", "c.d"]),
        ("x.y + (a.b ?? 1)", ["x.y"], ["a.b"]),
        ("a.b?.c.d", [], ["a.b.c.d"]),
        ("a.b[0]?.c", ["a.b"], []),
        ("(a.b ?? 1) + a.b", ["a.b"], []),
        ("a ?? 1", ["a"], []),
        ("{key: $env['a'].b}", ["a.b"], []),
    ],
)
def test_lists_the_paths_it_reads(text, required, guarded):
    expression = parse_expression(text)
    assert expression.required_references == {tuple(path.split(".")) for path in required}
    assert expression.references == {tuple(path.split(".")) for path in required + guarded}


class Endless(Mapping):
    """Has every key, and records those that are read."""

    def __init__(self, read):
        self.read = read

    def __getitem__(self, key):
        self.read.add(key)
        return "value" if key == "leaf" else self

    def __iter__(self):
        raise AssertionError("the whole map was listed")

    def __len__(self):
        raise AssertionError("the whole map was counted")


def test_reads_only_the_keys_it_needs(run):
    read = set()
    assert run("'b' in a && sprig.hasKey(a, 'c') ? (a ?? 1)?.leaf : a.other", Endless(read)) == "value"
    assert read == {"a", "b", "c", "leaf"}


def test_time_comes_from_the_caller(run):
    assert run("[now(), sprig.ago(started)]") == '["2026-03-01T12:04:05Z","12h34m5s"]'
