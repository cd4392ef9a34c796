"""The labels that Argo's clients select Workflows by."""

_ARGO = "workflows.argoproj.io/"
PHASE = f"{_ARGO}phase"
COMPLETED = f"{_ARGO}completed"
CREATOR = f"{_ARGO}creator"
RESUBMITTED_FROM = f"{_ARGO}resubmitted-from-workflow"
WORKFLOW_TEMPLATE = f"{_ARGO}workflow-template"
CLUSTER_WORKFLOW_TEMPLATE = f"{_ARGO}cluster-workflow-template"

DERIVED = (PHASE, COMPLETED, CREATOR)
"""These are read off the run, and never stored."""
