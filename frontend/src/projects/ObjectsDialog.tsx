import { UploadOutlined } from "@ant-design/icons";
import { App, Button, Upload } from "antd";
import { useState } from "react";
import { useProject } from "@/app/session";
import { CodeEditor } from "@/ui/CodeEditor";
import { Dialog } from "@/ui/Dialog";
import { ProblemList, Refusal } from "@/ui/ProblemList";
import { useCommonText } from "@/ui/text";
import { useTextFileReader } from "@/ui/textFile";
import styles from "./projects.module.css";
import { useSaveObjects } from "./queries";
import { useText } from "./text";

const EXAMPLE = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: training\ndata:\n  epochs: "10"';

export function ObjectsDialog({ onClose }: { onClose: () => void }) {
  const t = useText();
  const common = useCommonText();
  const { message, modal } = App.useApp();
  const save = useSaveObjects(useProject().name);
  const readText = useTextFileReader();
  const [text, setText] = useState("");
  const [unreadable, setUnreadable] = useState<string>();

  async function read(file: File) {
    save.reset();
    const result = await readText(file);
    setUnreadable("problem" in result ? result.problem : undefined);
    if ("text" in result) setText(result.text);
  }

  function submit() {
    setUnreadable(undefined);
    save.mutate(text, {
      onSuccess: ({ items, warnings }) => {
        const title = t("objects.saved", { count: items.length });
        const problems = warnings.map((warning) => ({ message: warning, severity: "warning" as const }));
        if (problems.length) modal.info({ title, width: 640, content: <ProblemList problems={problems} /> });
        else void message.success(title);
        onClose();
      },
    });
  }

  return (
    <Dialog
      width={760}
      title={t("objects.add")}
      mask={{ closable: false }}
      okText={common("save")}
      okButtonProps={{ disabled: !text.trim() }}
      confirmLoading={save.isPending}
      onOk={submit}
      onCancel={onClose}
    >
      <div className={styles.column}>
        <div className={styles.adding} style={{ alignItems: "center" }}>
          <span className="quiet">{t("objects.replaces")}</span>
          <Upload
            accept=".yaml,.yml,.json"
            showUploadList={false}
            beforeUpload={(file) => read(file).then(() => Upload.LIST_IGNORE)}
          >
            <Button icon={<UploadOutlined aria-hidden />}>{t("objects.choose")}</Button>
          </Upload>
        </div>
        <CodeEditor
          label={t("objects.document")}
          language="yaml"
          placeholder={EXAMPLE}
          minLines={12}
          maxHeight={420}
          invalid={!!save.error}
          value={text}
          onChange={setText}
        />
        {unreadable && <ProblemList problems={[{ message: unreadable }]} />}
        <Refusal error={save.error} />
      </div>
    </Dialog>
  );
}
