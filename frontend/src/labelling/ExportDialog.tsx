import { Form, Radio } from "antd";
import { useState } from "react";
import { fieldError } from "@/ui/errors";
import { FormDialog } from "@/ui/FormDialog";
import { TextField } from "@/ui/TextField";
import { useFormatField } from "./FormatField";
import type { StartProps } from "./Operations";
import { useExport } from "./queries";
import { useText } from "./text";

const INCLUDES = ["done", "accepted", "all"] as const;

export function ExportDialog({ labelling, onStarted, onClose }: StartProps) {
  const [t, exporting, { format, field }] = [useText(), useExport(labelling.name), useFormatField(labelling)];
  const [include, setInclude] = useState<(typeof INCLUDES)[number]>("done");
  const [dataset, setDataset] = useState("");
  const { done, accepted = 0, prelabelled = 0 } = labelling.counts;
  const counts = { done, accepted, all: done + prelabelled };
  return (
    <FormDialog
      title={t("export.title")}
      okText={t("export.verb")}
      request={exporting}
      fields={["dataset"]}
      incomplete={!counts[include]}
      onSubmit={() =>
        exporting.mutate(
          { format, include, dataset: dataset.trim() || null },
          { onSuccess: (started) => onStarted(started) },
        )
      }
      onClose={onClose}
    >
      {field}
      <Form.Item label={t("items.title")}>
        <Radio.Group
          vertical
          aria-label={t("items.title")}
          value={include}
          options={INCLUDES.map((value) => ({
            value,
            label: t(`export.include.${value}`, { items: counts[value].toLocaleString() }),
          }))}
          onChange={({ target }) => setInclude(target.value)}
        />
      </Form.Item>
      <TextField
        label={t("dataset")}
        value={dataset}
        onChange={setDataset}
        placeholder={`${labelling.name}-${format}`}
        help={t("export.datasetHelp")}
        error={fieldError(exporting.error, "dataset")}
      />
    </FormDialog>
  );
}
