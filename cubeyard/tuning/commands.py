"""The placeholders of a trial's command, and the command as it is started."""

import json
import re
from collections.abc import Mapping

from cubeyard.tuning.spec import StudySpec, TrialSpec
from cubeyard.tuning.values import typed_values

PLACEHOLDER = re.compile(r"\{\{ *((?:parameters|trial|study)\.[^{}\n]*?) *\}\}")
"""Any other text in braces is the user's own."""
OF_THE_TRIAL = ("trial.number", "trial.parameters", "study.id")


def placeholder_values(spec: StudySpec, texts: Mapping[str, str], study_id: int, number: int) -> dict[str, str]:
    return {
        **{f"parameters.{name}": text for name, text in texts.items()},
        "trial.number": str(number),
        "trial.parameters": json.dumps(typed_values(spec, texts), ensure_ascii=False),
        "study.id": str(study_id),
    }


def filled(text: str, values: Mapping[str, str]) -> str:
    """In one pass, so a value that looks like a placeholder stays as it is."""
    return PLACEHOLDER.sub(lambda found: values[found[1]], text)


def effective_trial(spec: StudySpec) -> TrialSpec:
    """The trial, with what NNI's calls need added to its command, variables and files."""
    if not spec["trial"].get("nni"):
        return spec["trial"]
    from cubeyard.tuning.nni.launching import with_nni

    return with_nni(spec)
