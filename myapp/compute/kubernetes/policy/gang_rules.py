"""The guard's rules, in CEL, that keep a gang's stand-in from running and other pods from passing for members."""

from myapp.compute.kubernetes.gangs import marks

GANG_RULES = (
    (
        f"variables.annotations[?'{marks.STANDS_IN}'].orValue('') == 'true'"
        f" && (object.spec.?schedulerName.orValue('') != '{marks.NO_SCHEDULER}' || has(object.spec.nodeName))",
        "It stands in for a gang, and a patch or a webhook would let it run. Set `schedulerName` on the template.",
    ),
    (
        f"'{marks.GANG_OF}' in object.metadata.?labels.orValue({{}})"
        " && object.metadata.?ownerReferences.orValue([]).exists(o, o.kind == 'Workflow')",
        "It has the label of a gang's member, which only the platform gives. Remove it.",
    ),
)
"""Each fault, and what is said of it. No allowance admits them."""
