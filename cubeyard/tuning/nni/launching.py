"""Makes a trial's `import nni` find the stand-in, which travels with the trial."""

import json
from functools import cache
from pathlib import Path

from cubeyard.dsl.runtime import reporting
from cubeyard.tuning.spec import StudySpec, TrialSpec

_FOLDER = ".cubeyard-nni"
_FIRST_ON_THE_PATH = f'PYTHONPATH="$PWD/{_FOLDER}${{PYTHONPATH:+:$PYTHONPATH}}" exec "$@"'
"""By a shell, because only the container knows the PYTHONPATH of its image."""


def with_nni(spec: StudySpec) -> TrialSpec:
    trial = spec["trial"]
    metrics = [objective["metric"] for objective in spec["objectives"]]
    settings = json.dumps({"space": trial.get("nniSpace"), "objectives": metrics})
    files = {f"{_FOLDER}/nni/{name}": text for name, text in {**_sources(), "study.json": settings}.items()}
    variables = {
        "CUBEYARD_TRIAL_PARAMETERS": "{{trial.parameters}}",
        "NNI_EXP_ID": "{{study.id}}",
        "NNI_TRIAL_JOB_ID": "{{study.id}}-{{trial.number}}",
        "NNI_TRIAL_SEQ_ID": "{{trial.number}}",
    }
    return {
        **trial,
        "command": ["sh", "-c", _FIRST_ON_THE_PATH, "sh", *trial["command"]],
        "env": {**trial.get("env", {}), **variables},
        "files": {**trial.get("files", {}), **files},
    }


@cache
def _sources() -> dict[str, str]:
    paths = {"__init__.py": Path(__file__).with_name("stand_in.py"), "_reporting.py": Path(reporting.__file__)}
    return {name: path.read_text(encoding="utf-8") for name, path in paths.items()}
