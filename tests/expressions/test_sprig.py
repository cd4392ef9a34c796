import uuid

import pytest

from cubeyard.workflow.expressions import ExpressionError

# The right column is what Argo Workflows 4.1.2 renders.
RESULTS = [
    ("sprig.trunc(-3, p.s)", "Fox"),
    ("sprig.substr(4, -1, p.s)", "Fox"),
    ("sprig.abbrev(6, 'hello world')", "hel..."),
    ("sprig.abbrevboth(6, 9, 'one two three four')", "...o t..."),
    ("sprig.wrap(5, 'aa bbbbbbb cc d')", "aa\nbbbbbbb\ncc d"),
    ("sprig.wrapWith(4, '|', 'aa bbbbbbb')", "aa|bbbb|bbb"),
    ("sprig.nindent(2, 'a\\nb')", "\n  a\n  b"),
    ("sprig.quote('a\"', nil, 1)", '"a\\"" "1"'),
    ("sprig.trim(p.skipped)", ""),
    ("sprig.title('a_b c-d')", "A_b C-D"),
    ("map(['HTTPServer', 'Top5Runs3rd', 'a b-c'], sprig.snakecase(#))", '["http_server","top5_runs_3rd","a_b_c"]'),
    ("sprig.camelcase('HTTP_server name')", "HttpServerName"),
    ("sprig.splitn('/', 2, 'a/b/c')", '{"_0":"a","_1":"b/c"}'),
    ("sprig.split('/', 'a')._3", ""),
    ("sprig.sortAlpha([10, 9])", '["10","9"]'),
    ("[sprig.base('a/b/'), sprig.dir('a'), sprig.clean('//a/../b/'), sprig.ext('a.tar.gz')]", '["b",".","/b",".gz"]'),
    ("map(['1.9', '010', '08', 'x', true], sprig.int(#))", "[1,8,0,0,1]"),
    ("[sprig.add(p.n, 1), sprig.div(-7, 2), sprig.max(1, '5')]", "[42,-3,5]"),
    ("[sprig.addf(0.1, 0.2), sprig.divf(2, 3), sprig.round(1.256, 2)]", "[0.3,0.6666666666666667,1.26]"),
    ("[sprig.until(-2), sprig.untilStep(0, 7, 3), sprig.seq(5, -2, 1)]", '[[0,-1],[0,3,6],"5 3 1"]'),
    (
        "[sprig.rest([]), sprig.chunk(2, 1..3), sprig.compact([0, '', 'a']), sprig.slice(1..4, 1, 3)]",
        '[null,[[1,2],[3]],["a"],[2,3]]',
    ),
    ("[sprig.uniq([1, 1.0, 1]), sprig.without(1..3, 2), sprig.has(1, fromJSON('[1]'))]", "[[1,1],[1,3],false]"),
    ("let d = sprig.dict('a'); sprig.set(d, 'b', 1); d", '{"a":"","b":1}'),
    ("sprig.merge({a: 1, b: '', c: {x: 1} }, {a: 2, b: 3, c: {y: 2} })", '{"a":1,"b":3,"c":{"x":1,"y":2}}'),
    ("sprig.mergeOverwrite({a: 1, c: {x: 1} }, {a: 0, c: {y: 2} })", '{"a":0,"c":{"x":1,"y":2}}'),
    ("[sprig.pick(p, 'n', 'none'), sprig.get(p, 'none'), sprig.dig('a', 'b', 'no', {a: {} })]", '[{"n":"41"},"","no"]'),
    ("[sprig.default('d', p.empty), sprig.coalesce(0, nil, 2), sprig.ternary(1, 2, false)]", '["d",2,2]'),
    ("[sprig.fromJson('{'), sprig.toJson(1 / 0)]", '[null,""]'),
    ("sprig.toRawJson('<') + sprig.toJson('<')", '"<""\\u003c"'),
    ("sprig.b64dec('aG!k')", "illegal base64 data at input byte 2"),
    ("sprig.b32enc('hi')", "NBUQ===="),
    ("sprig.sha1sum('a')", "86f7e437faa5a7fce15d1ddcb9eaeaea377667b8"),
    ("sprig.dateInZone('Jan 2 15h', started, 'Asia/Tokyo')", "Mar 1 08h"),
    ("sprig.unixEpoch(sprig.dateModify('-1h', started))", "1772317800"),
    ("sprig.toDate('2006', 'x')", "0001-01-01T00:00:00Z"),
    ("[sprig.duration('95'), sprig.duration(95), sprig.durationRound('50h')]", '["1m35s","0s","2d"]'),
    ("sprig.regexFindAll('a*', 'baac', -1)", '["","aa",""]'),
    ("sprig.regexFindAll('x', 'a', -1)", "null"),
    ("sprig.regexReplaceAll('(?P<w>R.d) (F)', p.s, '${2}$w$1x$$')", "FRed$ox"),
    ("sprig.regexReplaceAllLiteral('o', p.s, '$0')", "Red F$0x"),
    ("sprig.regexSplit(',+', ',a,,b', -1)", '["","a","b"]'),
    ("sprig.regexMatch('(', 'a')", "false"),
    ("sprig.semver('v1.2-rc.1').String()", "1.2.0-rc.1"),
    ("map(['1.2.0', '1.9.1', '2.0.0', '1.5.0-rc'], sprig.semverCompare('^1.2.3', #))", "[false,true,false,false]"),
    ("map(['1.2.9', '1.3.0', '3.1.0'], sprig.semverCompare('>=1, <=1.2 || 3.x', #))", "[true,false,true]"),
]


@pytest.mark.parametrize(("text", "expected"), RESULTS)
def test_renders_what_argo_renders(run, text, expected):
    assert run(text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sprig.until(p.n)", "convert it with `int\\(\\)`"),
        ("sprig.until(sprig.add(1, 2))", "is an int64"),
        ("sprig.div(1, 'x')", "division by zero"),
        ("sprig.substr(9, 12, 'abc')", "out of range"),
        ("sprig.mustFromJson('{')", "is not JSON"),
        ("sprig.semverCompare('soon', '1.0.0')", "not a constraint"),
        ("sprig.fail('no data')", "no data"),
    ],
)
def test_a_failure_names_its_cause(run, text, message):
    with pytest.raises(ExpressionError, match=message):
        run(text)


@pytest.mark.parametrize(
    "text", ["sprig.uuidv4()", "sprig.randAlphaNum(12)", "sprig.randInt(0, 99999)", "sprig.shuffle(doc)"]
)
def test_randomness_comes_from_the_caller(run, text):
    assert run(text, seed=1) == run(text, seed=1) != run(text, seed=2)


def test_a_uuid_is_of_version_4(run):
    assert uuid.UUID(run("sprig.uuidv4()")).version == 4


def test_the_environment_is_never_changed(run):
    env = {"m": {"a": {"x": 1}}}
    text = "sprig.unset(m, 'a'); sprig.set(m.a, 'x', 2); sprig.merge(m, {a: {y: 2}})"
    assert run(text, env) == '{"a":{"x":1,"y":2}}'
    assert env == {"m": {"a": {"x": 1}}}
