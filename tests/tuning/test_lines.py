import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from myapp.runs.metrics.series import Series
from myapp.tuning.metrics.lines import LineReader
from myapp.tuning.metrics.reports import MAX_CURVE_POINTS, Reports, thinned


def values_in(*blocks, name="loss", **options):
    reader = LineReader([name], **options)
    for block in blocks:
        reader.feed(block.encode() if isinstance(block, str) else block)
    reader.finish()
    return list(reader.series[name].values) if name in reader.series else []


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("loss=1", [1]),
        ("epoch 1: loss = -.5, acc=1\r\nloss=+2E-3.", [-0.5, 0.002]),
        ("loss=93% loss=50%,3/6 loss=25%epoch", [0.93, 0.5, 0.25]),
        ("loss=tensor(0.25, grad_fn=x) loss=np.float64(1e+20)", [0.25, 1e20]),
        ("\x1b[32mloss\x1b[0m=\x1b[1m3\x1b[0m", [3]),
        ("10%|# | [loss=4]\r20%|## | [loss=3]\r", [4, 3]),
        ("val_loss=1 train/loss=2 my.loss=3 --loss=4", []),
        ("loss=1.2.3 loss=0,75 loss=12:30 loss=5ms loss=information loss=", []),
        ("::metrics:: step=1 loss=9\nloss=1", [1]),
        ("[rank 0 worker-0] loss=1\n[rank 10 worker-10] loss=2\n", [1]),
        (b"\xff\x00 loss=1 \xc3", [1]),
    ],
)
def test_pairs(text, values):
    assert values_in(text) == values


def test_a_name_may_be_in_any_script_and_hold_any_character():
    assert values_in("准确率=0.5", name="准确率") == [0.5]
    assert values_in("top 5 (val)=0.5 top 5=1", name="top 5 (val)") == [0.5]


def test_filters_replace_pairs_and_take_linear_time():
    filters = [r"(\w+): *(\S+)", r"^((?:a+)+b) (\d)"]
    assert values_in(f"loss=9\n{'a' * 100_000}\nloss: -1e-3 acc: 1\nloss: high", filters=filters) == [-0.001]


def test_json_lines_may_have_numbers_as_texts_among_other_lines():
    text = '{"loss": 1}\nnoise\n{"loss": "0.5", "epoch": 2}\n{"loss": true}\n{broken\n[1]\n' + '{"a":' * 100_000
    assert values_in(text, is_json=True) == [1, 0.5]


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(st.lists(st.floats(allow_nan=False), max_size=8), st.integers(1, 9))
def test_any_float_is_read_exactly_however_the_log_is_cut(values, size):
    data = "".join(f"é loss={value!r}\r\n::metrics:: step=1 loss=7\r\n" for value in values).encode()
    assert values_in(*(data[start : start + size] for start in range(0, len(data), size))) == values


@pytest.mark.parametrize(("strategy", "value"), [("latest", 2), ("min", 1), ("max", 3)])
def test_a_strategy_picks_among_the_finite_reports(strategy, value):
    reader = LineReader(["loss"])
    reader.feed(b"loss=nan loss=3 loss=-inf loss=1 loss=2\n")
    spec = {"objectives": [{"metric": "loss", "direction": "minimize", "strategy": strategy}]}
    assert Reports(reader.series).values(spec) == {"loss": value}


def test_long_curves_keep_their_end_and_steps_in_common():
    def steps(count):
        series = Series()
        series.steps.extend(range(1, 2 * count, 2))
        series.values.extend([math.pi] * count)
        return thinned(series)[0]

    assert len(steps(9000)) <= MAX_CURVE_POINTS + 1
    assert steps(9000)[-1] == 17_999
    assert {step for step in steps(9000) if step < 5000} <= set(steps(2500))
