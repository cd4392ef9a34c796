"""A mistake names the user's file and line."""

import textwrap

import pytest

from cubeyard import dsl
from cubeyard.dsl.loading import blaming, load_pipeline

_START = """\
import json
from pathlib import Path
from typing import NamedTuple, TypedDict
from cubeyard import dsl

@dsl.task
def number(a: int = 1) -> int:
    return a

@dsl.task
def text(first: str, second: str = "") -> str:
    return first

@dsl.task
def pair(file: dsl.OutputPath) -> NamedTuple("Pair", [("left", list[int]), ("right", dict)]):
    return [], {}

Sizes = TypedDict("Sizes", {"rows": int})

@dsl.task
def sized(sizes: Sizes) -> Sizes:
    return sizes

@dsl.task
def read(file: dsl.InputPath):
    pass

"""


def _problems(tmp_path, source):
    """Checks that they are on the lines marked `# !`, and gives their words."""
    file = tmp_path / "flow.py"
    file.write_text(source := _START + textwrap.dedent(source))
    with pytest.raises(dsl.PipelineError) as raised, blaming(file):
        dsl.compile(load_pipeline(file))
    marked = [(str(file), n) for n, line in enumerate(source.split("\n"), 1) for _ in range(line.count("# !"))]
    assert [(each.file, each.line) for each in raised.value.problems] == marked, str(raised.value)
    return str(raised.value)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("number('1')", "The argument a of number must be int, but is the str '1'"),
        ("number(True)", "must be int, but is the bool True"),
        ("number(text('a').output)", "must be int, but was given str"),
        ("text(n)", "must be str, but was given int"),
        ("text(pair().outputs['left'][0])", "must be str, but was given int"),
        ("text()", "text is missing the argument 'first'"),
        ("text(frist='a')", "Did you mean 'first'?"),
        ("text('a', 'b', 'c')", "takes 2 arguments by position, but was given 3"),
        ("text('a', first='b')", "was given 'first' twice"),
        ("pair(file='x')", "which is an OutputPath"),
        ("number(number())", "Pass its .output"),
        ("number(object())", "but is the object"),
        ("read('data.csv')", "pathlib.Path"),
        ("read(text('a').output)", "must be a file, but was given str"),
        ("text(pair().outputs['file'])", "A file was given where a value is needed"),
        ("number(pair().output)", "several outputs: left, right, file"),
        ("number(pair().outputs['lefts'])", "Did you mean 'left'?"),
        ("number(read(pair().outputs['file']).output)", "read has no output"),
        ("number() if number().output > 1 else None", "A Python `if` cannot test this value"),
        ("number() if n else None", "dsl.Condition"),
        ("number() if number() == 1 else None", "gives a task, not its result"),
        ("dsl.Condition(n > 1 and n < 3)", "& | ~"),
        ("[number(each) for each in pair().outputs['left']]", "dsl.ParallelFor"),
        ("number(n + 1)", "Python cannot compute with it"),
        ("[number() for _ in range(n)]", "Python cannot compute with it"),
        ("text(text('a').output.upper())", "has no attribute 'upper'"),
        ("text(f'{n:03}')", "cannot be formatted"),
        ("text(f'{n}'.upper())", "A string was changed"),
        ("text(json.dumps(f'{n}'))", "A string was changed"),
        ("with dsl.Condition(n == 'one'): number()", "This compares int with str"),
        ("with dsl.Condition(n): number()", "A condition must be a bool, but this is int"),
        ("dsl.ParallelFor(n)", "A loop needs a list, but was given int"),
        ("with dsl.ParallelFor([1], parallelism=n): number()", "parallelism must be a whole number"),
        ("number(dsl.Collected(number().output))", "is in no loop"),
        ("dsl.Else().__enter__()", "must come right after"),
        ("number().after(number)", "after() takes tasks"),
        ("(first := number()).after(number(first.output))", "These tasks wait for each other"),
        ("number().set(retires=1)", "Did you mean 'retries'?"),
        ("number().set(memory=4)", "at least 1Mi"),
        ("number().set(cpu=n)", "a value that is not known yet"),
        ("number().set(packages='numpy')", "a list of requirements"),
        ("number().set(labels={'a': f'{n}'})", "Kubernetes' labels"),
        ("number().set(liveness_probe={'httpget': {}})", "Did you mean 'httpGet'?"),
        ("text(dsl.EXIT_STATUS)", "known only to the task of a dsl.ExitHandler"),
        ("dsl.ContainerOp('a', 'busybox', 'echo hello')", "must be a list of words"),
        ("dsl.ContainerOp('a', 'busybox', ['echo', '\\0'])", "a NUL character"),
        ("dsl.ContainerOp('a', 'busybox', ['true'], packages=['numpy'])", "has no meaning for a"),
        ("dsl.VolumeOp('a', 'big')", "such as '10Gi'"),
        ("dsl.job_template('split-data')(pair().outputs['file'], test_size=2)", "at most 0.99"),
        ("dsl.job_template('split-data')(pair().outputs['file'], encoding='latin')", "one of 'auto'"),
        ("dsl.job_template('split-date')", "Did you mean 'split-data'?"),
        ("dsl.load_component('nowhere.yaml')", "No such file"),
        ("number() if n is None else text('a')", "dsl.Condition(n == None)"),
        ("with dsl.Condition(f'{n}' == '1'): number()", "This condition is False already"),
        ("text(__import__('os').path.basename(f'{n}'))", "A string was changed"),
        ("text(Path(f'/data/{n}').stem)", "A string was changed"),
        ("text(f'{n}'.replace('.csv', '.pq'))", "cannot be changed here"),
        ("read(Path('data.csv'))", "is relative"),
        ("number(dsl.Condition(n > 1) and 1)", "Write `with dsl.Condition(...):`"),
        ("number().retries = 3", "Write .set(retries=...)"),
        ("number().set_retry(3)", "Options go into .set("),
        ("dsl.component", "Use dsl.task"),
        ("number().set(cpu=2, cpu_limit=1)", "more than its cpu_limit"),
        ("sized({'rows': 'many'})", "sizes of sized['rows'] must be int"),
        ("sized({})", "lacks the key 'rows'"),
        ("text(sized({'rows': 1}).output['rows'])", "must be str, but was given int"),
        ("number(sized({'rows': 1}).output['row'])", "Did you mean 'rows'?"),
        ("dsl.ContainerOp('a', 'b', ['sh', '-c', f'echo $(({dsl.RUN_NAME}))'])", "only an int is safe"),
        ("dsl.ContainerOp('a', 'b', ['sh', '-c', 'cat <<\\\\E\\n' + str(n)])", "delimiter is quoted"),
        ("flow(1)", "calls itself"),
        ("{}['key']", "KeyError: 'key'"),
    ],
)
def test_a_mistake_in_a_pipelines_line(tmp_path, body, words):
    assert words in _problems(tmp_path, f"@dsl.pipeline\ndef flow(n: int):\n    {body}  # !\n")


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (
            """
            RATE = 0.1
            def helper(): pass
            @dsl.task
            def train(default: float = RATE) -> None:
                rate: Unread = 1
                print(json.dumps([rate]), len("builtins are fine"))
                helper()  # !
                return [RATE for _ in "a"]  # !
            @dsl.pipeline
            def flow(): train(), train()
            """,
            "include=[helper]",
        ),
        (
            """
            def make(size):
                @dsl.task
                def train(): print(size, undefined)  # ! # !
                return train
            flow = dsl.pipeline(lambda: make(1)())
            """,
            "train uses the global 'size', which it cannot see",
        ),
        (
            """
            @dsl.task  # ! # !
            def train(rows, seen: set): pass
            flow = dsl.pipeline(lambda: train(1, 2))
            """,
            "The argument seen of train has the type set",
        ),
        (
            """
            @dsl.pipeline
            def flow(flag: bool):
                with dsl.ParallelFor([{"rate": 1}]) as item:
                    looped = number()
                with dsl.Condition(flag):
                    maybe = number()
                with dsl.Condition(flag):  # !
                    pass
                number(looped.output)  # !
                number(maybe.output)  # !
                number(item.rate)  # !
                dsl.OneOf(maybe.output)  # !
            """,
            "Use dsl.Collected",
        ),
        (
            """
            @dsl.pipeline
            def flow():
                with dsl.ParallelFor([{"rate": 1}]) as item:
                    number(item["rates"])  # !
            """,
            "Did you mean 'rate'?",
        ),
        ("@dsl.pipeline  # !\ndef flow(n: int = 'one'): number(n)", "The default of n must be int"),
        (
            "@dsl.pipeline\ndef flow(n: int):\n  @dsl.task\n  def inner(): print(n)  # !\n  inner()",
            "Pass it as an argument",
        ),
        ("@dsl.pipeline  # !\ndef flow(): pass", "has no tasks"),
        ("@dsl.pipeline(retries=2)  # !\ndef flow(): number()", "defaults={'retries'"),
        ("@dsl.task(gpus=1)  # !\ndef train(): pass", "Did you mean 'gpu'?"),
        ("@dsl.pipeline\ndef one(): number()\n@dsl.pipeline  # !\ndef two(): number()", "flow.py:one"),
        ("@dsl.pipeline  # !\ndef flow() -> str: return number().output", "declared to return str, but gives int"),
        ("@dsl.pipeline  # !\ndef flow(): return {'a b': number().output}", "The output 'a b'"),
        ("@dsl.pipeline  # !\ndef flow(a: str | None = ''): number()", "cannot be empty"),
        ("@dsl.task\ndef t(): print(dsl.RUN_NAME)  # !\nflow = dsl.pipeline(lambda: t())", "there is no dsl.RUN_NAME"),
        ("def flow(:  # !", "This is not valid Python"),
        ("import torch_that_is_missing  # !", "packages="),
        ("dsl.ContainerOp('a', 'busybox')  # !", "only be used inside a pipeline"),
    ],
)
def test_mistakes_elsewhere_are_all_told(tmp_path, source, words):
    assert words in _problems(tmp_path, source)


def test_a_module_beside_the_file_is_not_one_that_a_task_has(tmp_path):
    (tmp_path / "own_helpers.py").write_text("")
    source = (
        "import own_helpers\n@dsl.task\ndef train():\n    own_helpers.go()  # !\nflow = dsl.pipeline(lambda: train())"
    )
    assert "Put that module in the image" in _problems(tmp_path, source)


def test_one_name_cannot_mean_two_things_in_a_task(tmp_path):
    (tmp_path / "natural.py").write_text("from math import log\ndef scale(x): return log(x)")
    source = """
        from math import log10 as log
        from natural import scale
        @dsl.task(include=[scale])
        def train(): scale(log(10))  # !
        flow = dsl.pipeline(lambda: train())
    """
    assert "'log' means one thing here and another at" in _problems(tmp_path, source)
