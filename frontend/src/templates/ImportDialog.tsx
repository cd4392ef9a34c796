import { FileTextOutlined, UploadOutlined } from "@ant-design/icons";
import { Alert, Button, Checkbox, Input, Modal, Upload } from "antd";
import { useId, useMemo, useState, type DragEvent } from "react";
import { useNavigate } from "react-router";
import type { Schemas } from "@/api/client";
import { paths } from "@/app/paths";
import { useMe, useProject } from "@/app/session";
import { CodeEditor } from "@/ui/CodeEditor";
import { ProblemList, Refusal } from "@/ui/ProblemList";
import { Empty, Loading } from "@/ui/states";
import { CommandPreview } from "./CommandPreview";
import { ArgumentRows, InputRows, OutputRows } from "./Declarations";
import { Field } from "./Field";
import styles from "./import.module.css";
import { useLocalizedSpec } from "./localizing";
import { useImportComponent, useImportPreview, type OwnScope } from "./queries";
import { TemplateIcon } from "./TemplateIcon";
import shared from "./templates.module.css";
import { useText } from "./text";
import { useSettled } from "./useSettled";

const MAX_BYTES = 1024 * 1024; // the server's limit, so that a data file chosen by mistake does not fill the editor

/** A byte order mark tells UTF-16, which Windows PowerShell writes. Throws on bytes that are not text. */
async function readText(file: File): Promise<string> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8";
  return new TextDecoder(encoding, { fatal: true }).decode(bytes).replaceAll("\r\n", "\n");
}

export default function ImportDialog({ onClose }: { onClose: () => void }) {
  const t = useText();
  const id = useId();
  const project = useProject().name;
  const navigate = useNavigate();
  const isAdmin = useMe().is_admin;
  const [text, setText] = useState("");
  const [name, setName] = useState("");
  const [scope, setScope] = useState<OwnScope>("project");
  const [unread, setUnread] = useState<string>();
  const component = useMemo(() => ({ text, name, scope }), [text, name, scope]);
  const settled = useSettled(component);
  const preview = useImportPreview(project, settled);
  const save = useImportComponent(project);
  const found = text.trim() && !preview.error ? preview.data : undefined;
  const isCurrent = settled === component && !preview.isPlaceholderData;

  async function open(file: File) {
    if (file.size > MAX_BYTES) return setUnread(t("import.tooLarge", { name: file.name }));
    const read = await readText(file).catch(() => undefined);
    setUnread(read === undefined ? t("import.notText", { name: file.name }) : undefined);
    if (read !== undefined) setText(read);
  }

  function drop(event: DragEvent) {
    const file = event.dataTransfer.files[0];
    if (!file) return;
    event.preventDefault();
    event.stopPropagation(); // or the editor would insert it at the cursor
    void open(file);
  }

  return (
    <Modal
      open
      centered
      width={1120}
      title={t("import.title")}
      mask={{ closable: false }}
      keyboard={!text}
      okText={t(found?.outcome === "unchanged" ? "import.open" : "import.confirm")}
      okButtonProps={{ disabled: !found || !isCurrent }}
      confirmLoading={save.isPending}
      onCancel={onClose}
      onOk={() =>
        save.mutate(component, {
          onSuccess: (saved) => void navigate(paths.template(project, saved.scope, saved.name)),
        })
      }
    >
      <div className={styles.halves} onDropCapture={drop} onDragOver={(event) => event.preventDefault()}>
        <div className={styles.half}>
          <div className={styles.choose}>
            <Upload showUploadList={false} beforeUpload={(file) => (void open(file), false)}>
              <Button icon={<UploadOutlined aria-hidden />}>{t("import.choose")}</Button>
            </Upload>
            <span className="quiet">{t("import.orPaste")}</span>
          </div>
          {unread && <ProblemList problems={[{ message: unread }]} />}
          <div className={`panel ${styles.source}`}>
            <CodeEditor fill language="yaml" label="component.yaml" value={text} onChange={setText} />
          </div>
          <div className={styles.options}>
            <Field id={id} label={t("import.name")}>
              <Input
                id={id}
                placeholder={found?.name ?? t("import.nameHint")}
                value={name}
                onChange={(event) => setName(event.target.value)}
              />
            </Field>
            {isAdmin && (
              <Checkbox
                checked={scope === "shared"}
                onChange={(event) => setScope(event.target.checked ? "shared" : "project")}
              >
                {t("share")}
              </Checkbox>
            )}
          </div>
        </div>
        <div className={`${styles.half} ${styles.result}`} aria-live="polite">
          {save.variables === component && <Refusal error={save.error} />}
          {found ? (
            <Found found={found} />
          ) : !text.trim() ? (
            <Empty icon={<FileTextOutlined />} title={t("import.emptyTitle")} description={t("import.empty")} />
          ) : preview.error ? (
            <Refusal error={preview.error} />
          ) : (
            <Loading />
          )}
        </div>
      </div>
    </Modal>
  );
}

function Found({ found }: { found: Schemas["ComponentImportView"] }) {
  const t = useText();
  const spec = useLocalizedSpec(found.spec);
  const { outcome, name, version } = found;
  return (
    <>
      <Alert
        showIcon
        type={outcome === "created" ? "success" : "info"}
        title={t(`import.${outcome}`, { name, version })}
      />
      <ProblemList problems={found.warnings} />
      <div className="panel">
        <div className={styles.heading}>
          <TemplateIcon spec={spec} size={36} />
          <div>
            <h3 className="truncate">{spec.title}</h3>
            {typeof spec.image === "string" && <div className="mono quiet truncate">{spec.image}</div>}
          </div>
        </div>
        <ul className={shared.declared}>
          <InputRows spec={spec} />
          <ArgumentRows spec={spec} />
          <OutputRows spec={spec} />
        </ul>
      </div>
      <div className="panel">
        <CommandPreview spec={found.spec} values={new Map()} />
      </div>
    </>
  );
}
