import runpy
from pathlib import Path

from tests.serving.in_pipelines.conftest import client, studio

__all__ = ["client", "studio"]

EXAMPLE = Path(__file__).parents[2] / "examples" / "data" / "features_to_service.py"


def test_the_example_learns_from_the_past_and_predicts_from_the_present(client, capsys):
    runpy.run_path(EXAMPLE)["main"](client)

    # The first was idle when it was labelled and is busy now. A model that had seen the future would say the opposite.
    assert capsys.readouterr().out.splitlines() == ["00001 stays", "00002 leaves"]
    assert client.lineage("service", "churn").upstream("feature_view") == ["activity"]
