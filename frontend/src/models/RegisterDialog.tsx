import { FileDoneOutlined, InboxOutlined, PlusOutlined } from "@ant-design/icons";
import { AutoComplete, Button, Form, Segmented } from "antd";
import { useState } from "react";
import { useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { PathPicker } from "@/files/PathPicker";
import { fromTaskPath } from "@/files/places";
import { fieldError } from "@/ui/errors";
import { formatBytes } from "@/ui/format";
import { FormDialog } from "@/ui/FormDialog";
import { FormField } from "@/ui/FormField";
import { useNeedsRole } from "@/ui/role";
import { useCommonText } from "@/ui/text";
import { TextField } from "@/ui/TextField";
import { AliasField } from "./AliasDialog";
import styles from "./models.module.css";
import { type Source, useAllModels, useRegister } from "./queries";
import { useText } from "./text";

/** The button may stand in an empty list, which the new version replaces. So the dialog is placed apart from it. */
export function useRegisterButton(model?: string) {
  const t = useText();
  const [open, setOpen] = useState(false);
  return {
    button: (
      <Button type="primary" icon={<PlusOutlined aria-hidden />} onClick={() => setOpen(true)} {...useNeedsRole()}>
        {t(model ? "register.version" : "register.model")}
      </Button>
    ),
    dialog: open && <RegisterDialog model={model} onClose={() => setOpen(false)} />,
  };
}

interface RegisterDialogProps {
  /** Without them, the dialog asks. */
  model?: string;
  source?: Source;
  onClose: () => void;
}

export function RegisterDialog({ onClose, ...given }: RegisterDialogProps) {
  const [t, common, project, navigate] = [useText(), useCommonText(), useProject().name, useNavigate()];
  const [registration, models] = [useRegister(), useAllModels().data ?? []];
  const [sending] = useState(() => new AbortController());
  const [source, setSource] = useState(given.source);
  const [name, setName] = useState(given.model ?? "");
  const [description, setDescription] = useState("");
  const [aliases, setAliases] = useState<string[]>([]);
  const [model, refusal] = [name.trim(), registration.error];
  const known = models.find((each) => each.name === model);
  const leavesTheRoute = model.includes("/") || model === "." || model === "..";

  function submit() {
    if (!source) return;
    registration.mutate(
      { model, source, description, aliases, signal: sending.signal },
      { onSuccess: ({ number }) => void navigate(paths.modelVersion(project, model, number)) },
    );
  }
  function cancel() {
    sending.abort();
    onClose();
  }
  return (
    <FormDialog
      width={560}
      title={given.model ? t("register.versionOf", { name: given.model }) : t("register.model")}
      okText={t("register.verb")}
      request={registration}
      fields={["model", "aliases", "description"]}
      incomplete={!source || !model || leavesTheRoute}
      onSubmit={submit}
      onClose={cancel}
    >
      {!given.source && <SourceFields onChange={setSource} />}
      {!given.model && (
        <FormField
          label={common("name")}
          error={leavesTheRoute ? t("register.badName") : fieldError(refusal, "model")}
          help={t(known ? "register.known" : "register.nameHelp")}
        >
          <AutoComplete
            value={name}
            onChange={setName}
            options={models.map((each) => ({ value: each.name }))}
            showSearch={{ filterOption: true }}
          />
        </FormField>
      )}
      <TextField
        label={common("description")}
        error={fieldError(refusal, "description")}
        value={description}
        onChange={setDescription}
      />
      <AliasField
        value={aliases}
        onChange={setAliases}
        taken={Object.entries(known?.aliases ?? {})}
        error={fieldError(refusal, "aliases")}
      />
    </FormDialog>
  );
}

function SourceFields({ onChange }: { onChange: (source: Source | undefined) => void }) {
  const t = useText();
  const [typed, setTyped] = useState<{ from: "upload" | "workspace"; file?: File; path: string }>({
    from: "upload",
    path: "",
  });
  const { from, file, path } = typed;

  function change(changes: Partial<typeof typed>) {
    const next = { ...typed, ...changes };
    const place = fromTaskPath(next.path);
    setTyped(next);
    if (next.from === "upload") onChange(next.file && { file: next.file });
    else onChange(place && { path: place.path, workspace: place.area === "private" ? "private" : "shared" });
  }
  return (
    <>
      <Form.Item>
        <Segmented
          block
          aria-label={t("register.from")}
          value={from}
          options={(["upload", "workspace"] as const).map((value) => ({ value, label: t(`register.${value}`) }))}
          onChange={(from) => change({ from })}
        />
      </Form.Item>
      {from === "upload" ? (
        <div className={styles.drop}>
          <input
            type="file"
            aria-label={t("register.file")}
            onChange={({ target }) => change({ file: target.files?.[0] })}
          />
          {file ? <FileDoneOutlined aria-hidden /> : <InboxOutlined aria-hidden />}
          <strong className="truncate">{file ? file.name : t("register.drop")}</strong>
          <span className="quiet">{file ? formatBytes(file.size) : t("register.formats")}</span>
        </div>
      ) : (
        <FormField label={t("register.path")} help={t("register.pathHelp")}>
          <PathPicker value={path} onChange={(path) => change({ path })} />
        </FormField>
      )}
    </>
  );
}
