import { Checkbox, Input, InputNumber, Select } from "antd";
import { useState } from "react";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { useAllServices } from "@/services/queries";
import { fieldError } from "@/ui/errors";
import { FormDialog } from "@/ui/FormDialog";
import { FormField } from "@/ui/FormField";
import { More } from "@/ui/More";
import { Refusal } from "@/ui/ProblemList";
import { TextField } from "@/ui/TextField";
import styles from "./labelling.module.css";
import type { StartProps } from "./Operations";
import { usePrelabel } from "./queries";
import { useText } from "./text";

export function PrelabelDialog({ labelling, onStarted, onClose }: StartProps) {
  const [t, project, services, asking] = [useText(), useProject().name, useAllServices(), usePrelabel(labelling.name)];
  const [service, setService] = useState<string>();
  const [threshold, setThreshold] = useState<number | null>(null);
  const [limit, setLimit] = useState<number | null>(null);
  const [again, setAgain] = useState(false);
  const [path, setPath] = useState("");
  const [renames, setRenames] = useState("");
  const pairs = renames
    .split("\n")
    .filter((line) => line.trim())
    .map((line) => /^\s*(.+?)\s*=\s*(.+?)\s*$/.exec(line)?.slice(1));
  const malformed = pairs.includes(undefined);
  const error = (field: string) => fieldError(asking.error, field);

  function submit() {
    const names = Object.fromEntries(pairs.filter((pair) => pair !== undefined));
    const request = { service: service ?? "", threshold, limit, again, names, path: path.trim() || undefined };
    asking.mutate(request, { onSuccess: (started) => onStarted(started) });
  }

  return (
    <FormDialog
      title={t("prelabel.title")}
      okText={t("prelabel.verb")}
      request={asking}
      fields={["service", "threshold", "limit", "names", "path"]}
      incomplete={!service || malformed}
      onSubmit={submit}
      onClose={onClose}
    >
      <p className="quiet">{t("prelabel.help")}</p>
      <Refusal error={services.error} />
      <FormField
        label={t("prelabel.service")}
        error={error("service")}
        help={services.data?.length === 0 && <Link to={paths.services(project)}>{t("prelabel.noServices")}</Link>}
      >
        <Select
          showSearch
          loading={services.isPending}
          value={service}
          options={services.data?.map(({ name }) => ({ value: name }))}
          onChange={setService}
        />
      </FormField>
      <div className={styles.pair}>
        <FormField label={t("prelabel.threshold")} error={error("threshold")}>
          <InputNumber
            min={0}
            max={1}
            step={0.05}
            placeholder={labelling.task === "classes" && !labelling.several ? "0" : "0.5"}
            value={threshold}
            onChange={setThreshold}
          />
        </FormField>
        <FormField label={t("prelabel.limit")} error={error("limit")}>
          <InputNumber min={1} precision={0} placeholder={t("prelabel.all")} value={limit} onChange={setLimit} />
        </FormField>
      </div>
      <p>
        <Checkbox checked={again} onChange={({ target }) => setAgain(target.checked)}>
          {t("prelabel.again")}
        </Checkbox>
      </p>
      <More title={t("prelabel.more")} wanted={Boolean(error("names") ?? error("path"))}>
        <FormField
          label={t("prelabel.names")}
          help={t("prelabel.namesHelp")}
          error={malformed ? t("prelabel.namesHelp") : error("names")}
        >
          <Input.TextArea
            autoSize={{ minRows: 2, maxRows: 8 }}
            value={renames}
            onChange={({ target }) => setRenames(target.value)}
          />
        </FormField>
        <TextField
          label={t("prelabel.path")}
          help={t("prelabel.pathHelp")}
          placeholder="predict"
          value={path}
          onChange={setPath}
          error={error("path")}
        />
      </More>
    </FormDialog>
  );
}
