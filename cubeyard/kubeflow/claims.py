"""`CreatePVC` and `DeletePVC` of kfp-kubernetes, as `resource` templates."""

from collections.abc import Callable
from typing import Any

from cubeyard.dsl.texts import without_empty
from cubeyard.kubeflow.scopes import Call
from cubeyard.kubeflow.templates import Inputs, Written, typed_output
from cubeyard.kubeflow.values import NONE, Value, concatenated, json_data, json_field, json_string, or_default


def _create(call: Call, inputs: Inputs) -> Written:
    def given(name: str) -> Value:
        """Without defaults: that of the storage class is '', which would turn off the cluster's own."""
        value = call.input("parameters", name, defaults=False) or NONE
        return inputs.take("parameters", name, value, show=value != NONE)

    name, suffix = given("pvc_name"), given("pvc_name_suffix")
    name = or_default(name, concatenated([inputs.take_aside("id", call.uuid()), suffix]))
    spec = {
        "accessModes": json_data(given("access_modes")),
        "resources": {"requests": {"storage": json_string(given("size"))}},
        "storageClassName": json_string(given("storage_class_name")),
        "volumeName": json_string(given("volume_name")),
        "dataSource": json_data(given("data_source")),
    }
    metadata = without_empty({"name": json_string(name), "annotations": json_data(given("annotations"))})
    template = _template(call, "create", metadata, spec={key: each for key, each in spec.items() if each is not None})
    template["outputs"] = {"parameters": [{"name": "name", "valueFrom": {"jsonPath": "{.metadata.name}"}}]}
    return Written(template, {("parameters", "name"): lambda producer: typed_output(producer, "name", "STRING")})


def _delete(call: Call, inputs: Inputs) -> Written:
    name = inputs.take("parameters", "pvc_name", call.input("parameters", "pvc_name") or NONE, show=True)
    template = _template(call, "delete", {"name": json_string(name)})
    template["resource"]["flags"] = ["--wait=false"]  # it stays while the pods that mounted it exist
    return Written(template)


def _template(call: Call, action: str, metadata: dict[str, Any], **rest: Any) -> dict[str, Any]:
    manifest = {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, **rest}
    template = call.new_template()
    template["resource"] = {"action": action, "manifest": json_field(manifest)}
    return template


CLAIM_WRITERS: dict[str, Callable[[Call, Inputs], Written]] = {
    "argostub/createpvc": _create,
    "argostub/deletepvc": _delete,
}
"""By the image that stands for each."""
