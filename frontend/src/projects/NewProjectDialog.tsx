import { Alert, Checkbox, Form, Input } from "antd";
import { useState } from "react";
import { useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { useMe, useProjects } from "@/app/session";
import { Dialog } from "@/ui/Dialog";
import { fieldError } from "@/ui/errors";
import { FormField } from "@/ui/FormField";
import { Refusal } from "@/ui/ProblemList";
import { useCommonText } from "@/ui/text";
import { DESCRIPTION_LENGTH, useAllClusters, useCreateProject } from "./queries";
import { useText } from "./text";

function problemWithName(name: string, taken: string[]) {
  if (!name) return "empty";
  if ([...name].length > 64) return "long";
  if (name.includes("/") || name === "." || name === "..") return "slash";
  return taken.includes(name) ? "taken" : undefined;
}

export function NewProjectDialog({ onClose }: { onClose: () => void }) {
  const t = useText();
  const common = useCommonText();
  const navigate = useNavigate();
  const me = useMe();
  const projects = useProjects().data ?? [];
  const [taken] = useState(() => projects.map(({ name }) => name));
  const clusters = useAllClusters(me.is_admin);
  const create = useCreateProject();
  const [name, setName] = useState("");
  const [description, setDescription] = useState("");
  const [picked, setPicked] = useState<string[]>();
  const [tried, setTried] = useState(false);

  const offered = (me.is_admin && clusters.data) || [];
  // Where there is only one, as on a laptop, a new project can run at once.
  const chosen = picked ?? (offered.length === 1 ? offered.map((cluster) => cluster.name) : []);
  const problem = problemWithName(name.trim(), taken);
  const shown = problem && (tried || problem !== "empty") ? t(`nameProblem.${problem}`) : undefined;
  const nameError = shown ?? fieldError(create.error, "name");

  function submit() {
    setTried(true);
    if (problem || create.isPending) return;
    create.mutate(
      { name: name.trim(), description, clusters: chosen },
      { onSuccess: (project) => void navigate(paths.home(project.name)) },
    );
  }

  return (
    <Dialog
      title={t("new")}
      okText={common("create")}
      okButtonProps={{ htmlType: "submit", form: "new-project", disabled: clusters.isLoading }}
      confirmLoading={create.isPending}
      onCancel={onClose}
    >
      <Form id="new-project" layout="vertical" onFinish={submit}>
        <FormField label={common("name")} error={nameError} help={t("nameHelp")}>
          <Input
            autoFocus
            autoComplete="off"

            value={name}
            onChange={(event) => {
              setName(event.target.value);
              create.reset();
            }}
          />
        </FormField>
        <FormField label={common("description")}>
          <Input.TextArea
            autoSize={{ minRows: 2, maxRows: 8 }}
            maxLength={DESCRIPTION_LENGTH}
            value={description}
            onChange={(event) => setDescription(event.target.value)}
          />
        </FormField>
        {me.is_admin ? (
          <Form.Item label={t("clusters.title")}>
            <Checkbox.Group
              value={chosen}
              onChange={setPicked}
              options={offered.map(({ name }) => ({ value: name, label: t("clusters.allow", { name }) }))}
            />
          </Form.Item>
        ) : (
          <Form.Item>
            <Alert showIcon type="info" title={t("clusters.afterCreating")} />
          </Form.Item>
        )}
        {!nameError && <Refusal error={create.error} />}
      </Form>
    </Dialog>
  );
}
