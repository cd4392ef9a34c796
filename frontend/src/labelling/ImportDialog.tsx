import { useMutation } from "@tanstack/react-query";
import { Checkbox, Progress } from "antd";
import { useEffect, useRef, useState } from "react";
import { useProject } from "@/app/session";
import { sendFiles } from "@/datasets/sending";
import { FileDrop } from "@/pipelines/FileDrop";
import { FormDialog } from "@/ui/FormDialog";
import { useFormatField } from "./FormatField";
import styles from "./labelling.module.css";
import type { StartProps } from "./Operations";
import { useImport } from "./queries";
import { useText } from "./text";

export function ImportDialog({ labelling, onStarted, onClose }: StartProps) {
  const [t, project, importing] = [useText(), useProject().name, useImport(labelling.name)];
  const { format, field } = useFormatField(labelling);
  const [file, setFile] = useState<File>();
  const [choices, setChoices] = useState({ add_labels: true, overwrite: false });
  const [share, setShare] = useState(0);
  const sending = useRef<AbortController>(undefined);
  useEffect(() => () => sending.current?.abort(), []);

  const request = useMutation({
    async mutationFn(chosen: File) {
      const { signal } = (sending.current = new AbortController());
      const upload = await sendFiles(project, [{ path: chosen.name, file: chosen }], {
        signal,
        onProgress: ({ sent, size }) => setShare(sent / (size || 1)),
      });
      const asked = { format, upload: upload.id, ...choices };
      onStarted(await importing.mutateAsync(asked), asked);
    },
  });
  const check = (name: keyof typeof choices, label: string) => (
    <Checkbox checked={choices[name]} onChange={({ target }) => setChoices({ ...choices, [name]: target.checked })}>
      {label}
    </Checkbox>
  );
  return (
    <FormDialog
      title={t("import.title")}
      okText={t("import.verb")}
      request={request}
      fields={[]}
      incomplete={!file}
      onSubmit={() => file && request.mutate(file)}
      onClose={onClose}
    >
      {field}
      <FileDrop file={file} prompt={t("import.drop")} help={t("import.dropHelp")} onChoose={setFile} />
      <div className={styles.checks}>
        {check("add_labels", t("import.addLabels"))}
        {check("overwrite", t("import.overwrite"))}
      </div>
      {request.isPending && <Progress size="small" percent={Math.floor(100 * share)} />}
    </FormDialog>
  );
}
