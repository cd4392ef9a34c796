import { Alert, Form } from "antd";
import { useState } from "react";
import { useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { FileDrop } from "@/pipelines/FileDrop";
import { useSettled } from "@/templates/useSettled";
import { CodeEditor } from "@/ui/CodeEditor";
import { Dialog } from "@/ui/Dialog";
import { ProblemList, Refusal } from "@/ui/ProblemList";
import { useCommonText } from "@/ui/text";
import { useTextFileReader } from "@/ui/textFile";
import { useImport } from "./queries";
import styles from "./studies.module.css";
import { useText } from "./text";

export function ImportDialog({ onClose }: { onClose: () => void }) {
  const [t, common] = [useText(), useCommonText()];
  const project = useProject().name;
  const navigate = useNavigate();
  const read = useTextFileReader();
  const [file, setFile] = useState<File>();
  const [text, setText] = useState("");
  const [unreadable, setUnreadable] = useState<string>();
  const settled = useSettled(text);
  const { data, error, isFetching, isPlaceholderData } = useImport(settled);
  const isReady = Boolean(data?.document) && settled === text && !isPlaceholderData;

  async function choose(chosen: File) {
    const result = await read(chosen);
    setFile(chosen);
    setText("text" in result ? result.text : "");
    setUnreadable("problem" in result ? result.problem : undefined);
  }

  return (
    <Dialog
      centered
      width={680}
      title={t("import.title")}
      okText={t("import.open")}
      okButtonProps={{ disabled: !isReady }}
      cancelText={common("cancel")}
      confirmLoading={isFetching}
      mask={{ closable: false }}
      onOk={() => void navigate(paths.newStudy(project), { state: data })}
      onCancel={onClose}
    >
      <Form layout="vertical" className={styles.importing}>
        <FileDrop
          file={file}
          prompt={t("import.choose")}
          help={t("import.help")}
          onChoose={(chosen) => void choose(chosen)}
        />
        <CodeEditor
          language="yaml"
          label={t("import.text")}
          placeholder={t("import.paste")}
          minLines={5}
          maxHeight={220}
          value={text}
          onChange={setText}
        />
        {data?.format && data.document && <Alert showIcon type="info" title={t(`import.formats.${data.format}`)} />}
        <ProblemList problems={unreadable && !text ? [{ message: unreadable }] : (data?.problems ?? [])} />
        <Refusal error={error} />
      </Form>
    </Dialog>
  );
}
