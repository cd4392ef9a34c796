import { useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { useNavigate } from "react-router";
import type { Schemas } from "@/api/client";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { OperationFailure, OperationProgress } from "@/operations/OperationStatus";
import { useOperation } from "@/operations/queries";
import { fieldError } from "@/ui/errors";
import { FormDialog } from "@/ui/FormDialog";
import { useCommonText } from "@/ui/text";
import { TextField } from "@/ui/TextField";
import { useStartCopy } from "./queries";
import { useText } from "./text";

interface CopyDialogProps {
  source: string;
  rows: Pick<Schemas["SourceCopy"], "table" | "sql" | "options">;
  onClose: () => void;
}

export function CopyDialog({ source, rows, onClose }: CopyDialogProps) {
  const [t, common, project, navigate] = [useText(), useCommonText(), useProject().name, useNavigate()];
  const [starting, client] = [useStartCopy(source), useQueryClient()];
  const [dataset, setDataset] = useState("");
  const [description, setDescription] = useState("");
  const { operation, busy, cancel } = useOperation(project, starting.data?.id, {
    onSucceeded: ({ name, number }) => {
      void client.invalidateQueries({ queryKey: ["datasets"] });
      void navigate(paths.datasetVersion(project, String(name), Number(number)));
    },
  });
  function start(choice = {}) {
    const options = { ...rows.options, ...starting.variables?.options, ...choice };
    starting.mutate({ ...rows, dataset: dataset.trim(), description, options });
  }
  return (
    <FormDialog
      title={t("copy.verb")}
      okText={common("save")}
      request={{ isPending: starting.isPending || busy, error: starting.error }}
      fields={["dataset", "description"]}
      incomplete={!dataset.trim()}
      onSubmit={() => start()}
      onClose={onClose}
    >
      <p className="quiet">{t("copy.help")}</p>
      <TextField
        autoFocus
        label={t("copy.dataset")}
        help={t("copy.datasetHelp")}
        value={dataset}
        error={fieldError(starting.error, "dataset")}
        onChange={setDataset}
      />
      <TextField
        label={common("description")}
        value={description}
        error={fieldError(starting.error, "description")}
        onChange={setDescription}
      />
      {operation && busy && <OperationProgress operation={operation} onCancel={cancel} />}
      {operation && <OperationFailure operation={operation} onChoice={start} />}
    </FormDialog>
  );
}
