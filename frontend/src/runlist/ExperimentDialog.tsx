import { Form, Input } from "antd";
import { useState } from "react";
import { api, unwrap } from "@/api/client";
import { useProject } from "@/app/session";
import { Dialog } from "@/ui/Dialog";
import { fieldError, useErrorMessage } from "@/ui/errors";
import { FormField } from "@/ui/FormField";
import { useCommonText } from "@/ui/text";
import { useChange, type Experiment } from "./queries";
import { useText } from "./text";

/** Edits this experiment, or without one, makes a new one. */
export function ExperimentDialog({ experiment, onClose }: { experiment?: Experiment; onClose: () => void }) {
  const t = useText();
  const common = useCommonText();
  const describe = useErrorMessage();
  const project = useProject().name;
  const [name, setName] = useState(experiment?.name ?? "");
  const [description, setDescription] = useState(experiment?.description ?? "");
  const save = useChange((body: { name: string; description: string }) => {
    if (!experiment)
      return unwrap(api.POST("/api/v1/projects/{project}/experiments", { params: { path: { project } }, body }));
    const params = { path: { project, experiment: experiment.name } };
    return unwrap(api.PUT("/api/v1/projects/{project}/experiments/{experiment}", { params, body }));
  });
  const descriptionError = fieldError(save.error, "description");
  const nameError = save.error && !descriptionError ? describe(save.error) : undefined;
  const submit = () => save.mutate({ name: name.trim(), description }, { onSuccess: onClose });

  return (
    <Dialog
      title={t(experiment ? "experiments.edit" : "experiments.create")}
      okText={common(experiment ? "save" : "create")}
      okButtonProps={{ disabled: !name.trim(), htmlType: "submit", form: "experiment" }}
      confirmLoading={save.isPending}
      onCancel={onClose}
    >
      <Form id="experiment" layout="vertical" onFinish={submit}>
        <FormField label={common("name")} error={nameError}>
          <Input
            autoFocus

            autoComplete="off"
            value={name}
            onChange={(event) => setName(event.target.value)}
          />
        </FormField>
        <FormField label={common("description")} error={descriptionError}>
          <Input.TextArea rows={3} value={description} onChange={(event) => setDescription(event.target.value)} />
        </FormField>
      </Form>
    </Dialog>
  );
}
