"""Templates that declare a gang."""

from cubeyard.workflow.gangs import GANG, gang_annotations, gang_errors
from cubeyard.workflow.validation.catalog import Found

_UNSHARED = ("daemon", "sidecars", "initContainers", "podResources")


def check_gang(found: Found) -> None:
    at, template = found.at, found.template
    for name in gang_annotations(template.get("metadata", {}).get("annotations")):
        fix = "Move it to the template's own annotations, or in the SDK use the option gang."
        (at / "metadata" / "annotations" / name).error(f"{name} does not belong to the pod's metadata.", fix)
    if not (declared := gang_annotations(template.get("annotations"))):
        return
    for error in gang_errors(declared):
        place = at / "annotations" / error.annotation if error.annotation in declared else at / "annotations"
        place.error(f"In {found.label}, {error.cause}.", error.fix)
    if found.type not in ("container", "script"):
        message = f"A {found.type} template cannot be a gang."
        (at / "annotations" / GANG).error(message, "Move the annotations to a container or script template.")
        return
    if not template.get("container", template.get("script", {})).get("command"):
        fix = "Add command: with the program that the image would run."
        (at / found.type).error(f"The gang of {found.label} has no command for its members.", fix)
    for name in _UNSHARED:
        if template.get(name):
            (at / name).error(f"A gang cannot have {name}.", "Remove it.")
