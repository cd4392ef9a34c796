import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cubeyard.workflow.depends import parse_depends, task_depends


def holds(depends, **results):
    return depends.evaluate(lambda task, result: results[task] == result)


@pytest.mark.parametrize("result", ["Succeeded", "Skipped", "Daemoned", "Failed", "Errored", "Omitted"])
def test_a_bare_name_means_succeeded_skipped_or_daemoned(result):
    assert holds(parse_depends("a"), a=result) == (result in ("Succeeded", "Skipped", "Daemoned"))


def test_tasks_are_listed_once_in_order():
    assert parse_depends("b-2.Failed || (a && !b-2)").tasks == ("b-2", "a")


conditions = st.recursive(
    st.sampled_from("pq"),
    lambda inner: (
        st.builds("{} {} {}".format, inner, st.sampled_from(["&&", "||"]), inner)
        | st.builds("({})".format, inner)
        | st.builds("!{}".format, inner)
    ),
)


@settings(derandomize=True, deadline=None, database=None)
@given(conditions)
def test_precedence_matches_that_of_python(text):
    python = text.replace("&&", "and").replace("||", "or").replace("!", "not ")
    assert holds(parse_depends(text), p="Succeeded", q="Failed") == eval(python, {"p": True, "q": False})


def test_size_and_depth_need_no_recursion():
    wide = parse_depends(" && ".join(f"t{n}" for n in range(10_000)))
    assert wide.evaluate(lambda task, result: True)
    assert not wide.evaluate(lambda task, result: task != "t5000")
    assert holds(parse_depends("(" * 10_000 + "a" + ")" * 10_000), a="Succeeded")


@pytest.mark.parametrize("text", ["a &&", "a b", "a & b", "(a", "a)", "()", "a.Done", "a."])
def test_bad_syntax_is_refused(text):
    with pytest.raises(ValueError, match=r"expected|close|not a result"):
        parse_depends(text)


def test_dependencies_are_widened_by_continue_on():
    tasks = {"a": {"name": "a", "continueOn": {"failed": True}}, "b": {"name": "b"}}
    depends = task_depends({"name": "c", "dependencies": ["a", "b"]}, tasks)
    assert holds(depends, a="Failed", b="Succeeded")
    assert not holds(depends, a="Errored", b="Succeeded")
    assert not holds(depends, a="Succeeded", b="Failed")
    assert holds(task_depends(tasks["b"], tasks))
