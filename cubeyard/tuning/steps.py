"""The inputs of a search as a task: a suspend step whose outputs the platform supplies."""

from cubeyard.workflow.duties import SEARCH

STUDY_INPUT = SEARCH.marker
"""It holds the study, or as much as the step's other inputs leave out."""
ARGUMENT_INPUT = "argument-"
"""Begins the name of an input that is one of the trial's fixed arguments."""
