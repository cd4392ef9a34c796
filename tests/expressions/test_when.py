import pytest

from cubeyard.workflow.expressions import ExpressionError, evaluate_when

TRUE = [
    *("", "train == train", "训练 != 测试", "[two words] == 'two words'", r"'it\'s' == it\'s", "'100' < '20'"),
    *("100 > 20", "0x10 == 016", "10 - 2 - 3 == 5", "2 ** 3 ** 2 == 64", "-2 ** 2 == 4", "-7 % 4 == -3", "1 / 0 > 9"),
    *("6 & 3 | 1 << 3 == 10", "run + 1 == run1", "b IN (a, b)", "!(c in (a, b))", "resnet50 =~ '^res.*[0-9]$'"),
    *("true || false && false", "true || word", "1 > 2 ? false : true", "'2024-01-01' == '2024-01-01T01:00:00+01:00'"),
]
FALSE = ["True == true", "'3' == 3", "true == 1", "false && word", "abc !~ b", "1 in ('1', true)", "1 % 0 == 1 % 0"]


@pytest.mark.parametrize("text", TRUE + FALSE)
def test_decides_as_argo_does(text):
    assert evaluate_when(text) is (text in TRUE)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("yes", "must give true or false, not the string `yes`"),
        ("false ? true", "not nil"),
        ("two words == a", "put text in quotes"),
        (" == a", "put text in quotes"),
        ("my-step == a", "put text in quotes"),
        ("model.onnx == a", "has a dot"),
        ("v1.2 == a", "has a dot"),
        ("1.2.3 == a", "not a number"),
        ("a = a", "compare with `==`"),
        ("1==-1", "spaces between operators"),
        ("a == a and b == b", "write `&&`"),
        ("'a == a", "no partner"),
        ("(a == a", "expected `)`"),
        ("'5' > 4", "numbers go without quotes"),
        ("a in (a)", "two or more values"),
        ("a =~ '('", "not a regular expression"),
    ],
)
def test_a_bad_condition_gets_advice(text, message):
    with pytest.raises(ExpressionError) as caught:
        evaluate_when(text)
    assert message in str(caught.value)
