import pytest

from myapp.data.sources.statements import parse_statement
from myapp.errors import InvalidInputError


def spelled(sql, kind, **parameters):
    return parse_statement(sql, kind, parameters).text(lambda number, value: f"<{number}={value}>")


@pytest.mark.parametrize(
    ("kind", "sql"),
    [
        ("postgresql", "select ';', \"a;b\", $x$ ; :no $x$, E'\\'; :no', a::int, b[1:n], c[:n] -- ; :no"),
        ("postgresql", "/* a /* nested; */ :no */ (SELECT 'ends in \\', 'it''s; :no')"),
        ("mysql", "select '\\'; :no', \"\\\"; into\", `into`, 1--1 # ; :no"),
        ("sqlite", "select [a;b], `:no`, 'a\\' /* /* ; */"),
        ("s3", "from 'a;b.csv' select {'a':b}, 列"),
    ],
)
def test_quotes_and_comments_hide_what_they_hold(kind, sql):
    assert spelled(sql, kind) == sql


def test_parameters_are_found_and_a_last_semicolon_goes():
    assert (
        spelled("\ufeffSELECT :日期::date,(:n)+:n;\n", "postgresql", 日期="x", n=1)
        == "SELECT <1=x>::date,(<2=1>)+<3=1>\n"
    )


@pytest.mark.parametrize(
    ("kind", "sql", "cause"),
    [
        ("postgresql", "select 1; select 2", "one at a time"),
        ("postgresql", "select 1 -- a\r; select 2", "one at a time"),
        ("postgresql", "select 'a\\'; select '", "one at a time"),
        ("mysql", "select 1--1; select 2", "one at a time"),
        ("mysql", "select 1 /*!50000 + 1 */", "comment"),
        ("mysql", "select 1 /*M! + 1 */", "comment"),
        ("mysql", "select 1.0into outfile 'x'", "INTO"),
        ("sqlite", "/* select */ delete from t", "DELETE is not run"),
        ("sqlite", " -- nothing\n;", "empty"),
        ("sqlite", "select\n'open", "line 2"),
        ("sqlite", "select /* open", "never closed"),
        ("sqlite", "select :day", ":day"),
        ("sqlite", "select '\0'", "NUL"),
    ],
)
def test_a_refusal_names_its_cause(kind, sql, cause):
    with pytest.raises(InvalidInputError, match=cause):
        spelled(sql, kind)
