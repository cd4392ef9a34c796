import { Checkbox, Form, Input, Radio, Select } from "antd";
import { useState } from "react";
import { Link, useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { fieldError, useErrorMessage } from "@/ui/errors";
import { FormDialog } from "@/ui/FormDialog";
import { FormField } from "@/ui/FormField";
import { useCommonText } from "@/ui/text";
import { TextField } from "@/ui/TextField";
import { InstructionsField } from "./Instructions";
import styles from "./labelling.module.css";
import { splitReference } from "./marks";
import { useCreate, useDatasetChoices } from "./queries";
import { useText } from "./text";

const KINDS = [
  { key: "image", task: "classes", medium: "image" },
  { key: "boxes", task: "boxes", medium: "image" },
  { key: "audio", task: "classes", medium: "audio" },
  { key: "text", task: "classes", medium: "text" },
  { key: "spans", task: "spans", medium: "text" },
] as const;

interface Draft {
  name?: string;
  kind?: string;
  column?: string;
  labels: string;
  instructions: string;
  several: boolean;
}

/** `reference` is the dataset version to begin with, as NAME or NAME@NUMBER. */
export function NewProjectDialog({ reference, onClose }: { reference: string | null; onClose: () => void }) {
  const [t, common, describe] = [useText(), useCommonText(), useErrorMessage()];
  const [project, navigate, creation] = [useProject().name, useNavigate(), useCreate()];
  const [[dataset, wanted], setSource] = useState(splitReference(reference ?? ""));
  const [typed, setTyped] = useState<Draft>({ labels: "", instructions: "", several: false });
  const set = (change: Partial<Draft>) => setTyped({ ...typed, ...change });
  const { datasets, versions } = useDatasetChoices(dataset);

  // What is not chosen yet, or no longer possible, follows the version.
  const version = versions.data?.find(({ number }) => wanted === "latest" || wanted === String(number));
  const columns = version?.columns?.filter(({ type }) => type === "text").map(({ name }) => name);
  const kinds = KINDS.filter(({ medium }) =>
    columns ? medium === "text" && columns.length : version?.file_kinds[medium],
  );
  const kind = kinds.find(({ key }) => key === typed.kind) ?? kinds[0];
  const column = columns?.find((each) => each === typed.column || columns.length === 1);
  const name = typed.name ?? dataset;
  const error = (field: string) => fieldError(creation.error, field);
  const unread = datasets.error ?? versions.error;

  function submit() {
    if (!version || !kind) return;
    const labels = typed.labels.split("\n").flatMap((line) => (line.trim() ? [{ name: line.trim() }] : []));
    const [{ task, medium }, { several, instructions }] = [kind, typed];
    creation.mutate(
      {
        name: name.trim(),
        dataset: version.reference,
        task,
        medium,
        text_column: column,
        several,
        labels,
        instructions,
      },
      { onSuccess: (made) => void navigate(paths.labellingProject(project, made.name), { replace: true }) },
    );
  }

  return (
    <FormDialog
      title={t("create.title")}
      okText={common("create")}
      width={560}
      request={creation}
      fields={["name", "dataset", "text_column", "labels", "instructions"]}
      incomplete={!kind || !name.trim() || (columns && column === undefined)}
      onSubmit={submit}
      onClose={onClose}
    >
      <div className={styles.pair}>
        <FormField
          label={t("dataset")}
          error={unread ? describe(unread) : version && !kind ? t("create.nothingToLabel") : error("dataset")}
          help={datasets.data?.length === 0 && <Link to={paths.datasets(project)}>{t("create.noDatasets")}</Link>}
        >
          <Select
            showSearch
            autoFocus={!reference}
            loading={datasets.isPending}
            value={dataset || undefined}
            options={datasets.data?.map((each) => ({ value: each.name }))}
            onChange={(chosen) => setSource([chosen, "latest"])}
          />
        </FormField>
        <FormField label={t("version")}>
          <Select
            disabled={!versions.data}
            value={version?.number}
            options={versions.data?.map(({ number }) => ({ value: number, label: `v${number}` }))}
            onChange={(number) => setSource([dataset, String(number)])}
          />
        </FormField>
      </div>
      {kind && (
        <Form.Item label={t("task")}>
          <Radio.Group
            aria-label={t("task")}
            value={kind.key}
            options={kinds.map(({ key }) => ({ value: key, label: t(`kind.${key}`) }))}
            onChange={({ target }) => set({ kind: target.value })}
          />
        </Form.Item>
      )}
      {kind && columns && (
        <FormField label={t("create.column")} error={error("text_column")}>
          <Select
            showSearch
            value={column}
            options={columns.map((value) => ({ value }))}
            onChange={(chosen) => set({ column: chosen })}
          />
        </FormField>
      )}
      <TextField label={common("name")} value={name} onChange={(text) => set({ name: text })} error={error("name")} />
      <FormField label={t("labels")} help={t("create.labelsHelp")} error={error("labels")}>
        <Input.TextArea
          autoFocus={Boolean(reference)}
          autoSize={{ minRows: 3, maxRows: 8 }}
          value={typed.labels}
          onChange={({ target }) => set({ labels: target.value })}
        />
      </FormField>
      {kind?.task === "classes" && (
        <div className={styles.checks}>
          <Checkbox checked={typed.several} onChange={({ target }) => set({ several: target.checked })}>
            {t("create.several")}
          </Checkbox>
        </div>
      )}
      <InstructionsField
        value={typed.instructions}
        onChange={(instructions) => set({ instructions })}
        refusal={creation.error}
      />
    </FormDialog>
  );
}
