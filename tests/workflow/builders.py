"""Small valid documents for tests to break."""

from cubeyard.workflow.library import Library
from cubeyard.workflow.reading import Document
from cubeyard.workflow.validation import validate


def leaf(name="say", **fields):
    return {"name": name, "container": {"image": "busybox", "command": ["true"]}, **fields}


def saying(text, name="say", **fields):
    return leaf(name, container={"image": "busybox", "command": ["echo", text]}, **fields)


def parameters(**values):
    return {
        "parameters": [{"name": name} | ({} if value is None else {"value": value}) for name, value in values.items()]
    }


def call(name, template="say", **fields):
    return {"name": name, "template": template, **fields}


def dag(*tasks, name="main", **fields):
    return {"name": name, "dag": {"tasks": list(tasks)}, **fields}


def steps(*groups, name="main", **fields):
    return {"name": name, "steps": [group if isinstance(group, list) else [group] for group in groups], **fields}


def workflow(*templates, kind="Workflow", name="example", **spec):
    own = {"entrypoint": templates[0]["name"], "templates": list(templates)} if templates else {}
    return {"apiVersion": "argoproj.io/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": own | spec}


def cron(**spec):
    return workflow(kind="CronWorkflow", workflowSpec=workflow(leaf())["spec"], **spec)


def problems(body, *library, **options):
    return validate(Document(body), Library(library), **options)
