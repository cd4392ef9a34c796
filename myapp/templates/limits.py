"""Every bound on job templates. docs/job-templates.md lists them."""

MAX_SPEC_CHARACTERS = 500_000
MAX_COMPONENT_BYTES = 1024 * 1024
MAX_LABEL_CHARACTERS = 200

MAX_FIELDS = 200
"""Arguments of one template, and likewise its inputs, outputs and environment variables."""

MAX_PARTS = 2000
"""In the command and the environment, at all depths."""

MAX_PART_DEPTH = 10

MAX_TEMPLATES = 500
"""In use in one project, and likewise shared ones. The editor's palette loads them all. Archived ones do not count."""
