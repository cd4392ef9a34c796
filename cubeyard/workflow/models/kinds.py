"""The kinds of document that Argo defines."""

from typing import Required

from cubeyard.workflow.models.metadata import KubernetesObject
from cubeyard.workflow.models.scalars import OpenMapping
from cubeyard.workflow.models.specs import CronWorkflowSpec, WorkflowEventBindingSpec, WorkflowSpec
from cubeyard.workflow.models.status import CronWorkflowStatus, WorkflowStatus


class Workflow(KubernetesObject, total=False):
    spec: Required[WorkflowSpec]
    status: WorkflowStatus


class WorkflowTemplate(KubernetesObject, total=False):
    spec: Required[WorkflowSpec]


class ClusterWorkflowTemplate(KubernetesObject, total=False):
    spec: Required[WorkflowSpec]


class CronWorkflow(KubernetesObject, total=False):
    spec: Required[CronWorkflowSpec]
    status: CronWorkflowStatus


class WorkflowEventBinding(KubernetesObject, total=False):
    spec: Required[WorkflowEventBindingSpec]


class ControllerObject(KubernetesObject, total=False):
    """An object that only the Argo controller writes, such as a WorkflowTaskSet."""

    spec: OpenMapping
    status: OpenMapping


API_VERSION = "argoproj.io/v1alpha1"
