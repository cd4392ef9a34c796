"""The guide's examples run, and the reference names all that is public."""

import runpy

from cubeyard import dsl
from tests.sdk.documented import DOCS, python_blocks

_RESULTS = {
    "counting": 12,
    "reading": "3 words, the longest is eleven",
    "describing": "area: 13\n",
    "searching": "deploy",
    "nightly": 22,
    "configured": 3,
    "mixing": ["Hello it's $HOME", 151],
}


def test_every_pipeline_of_the_guide_runs(run, tmp_path):
    (file := tmp_path / "guide.py").write_text("\n\n".join(python_blocks(DOCS / "sdk.md")), encoding="utf-8")
    pipelines = {name: each for name, each in runpy.run_path(str(file)).items() if isinstance(each, dsl.Pipeline)}
    assert {name: run(each).output for name, each in pipelines.items()} == _RESULTS


def test_every_name_and_option_is_documented():
    manual = "".join((DOCS / page).read_text(encoding="utf-8") for page in ("sdk-reference.md", "results.md"))
    assert [name for name in (*dsl.__all__, *dsl.Options.__annotations__) if name not in manual] == []
