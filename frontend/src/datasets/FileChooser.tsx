import { InboxOutlined } from "@ant-design/icons";
import { Button } from "antd";
import { useRef, type ChangeEvent } from "react";
import { type ChosenFile, useDrop } from "@/files/dropping";
import { useReportError } from "@/ui/errors";
import styles from "./datasets.module.css";
import { useText } from "./text";

interface FileChooserProps {
  title: string;
  detail: string;
  disabled?: boolean;
  onFiles: (files: ChosenFile[]) => void;
}

/** Takes files or a folder, dropped or chosen. */
export function FileChooser({ title, detail, disabled, onFiles }: FileChooserProps) {
  const t = useText();
  const { isOver, handlers } = useDrop(disabled ? undefined : onFiles, useReportError());
  const files = useRef<HTMLInputElement>(null);
  const folder = useRef<HTMLInputElement>(null);

  function take({ currentTarget: input }: ChangeEvent<HTMLInputElement>) {
    const chosen = Array.from(input.files ?? [], (file) => ({ file, path: file.webkitRelativePath || file.name }));
    input.value = "";
    if (chosen.length) onFiles(chosen);
  }

  return (
    <div className={`${styles.chooser} ${styles.target}`} data-over={isOver} {...handlers}>
      <InboxOutlined aria-hidden />
      <strong className="truncate">{title}</strong>
      <span className="quiet">{detail}</span>
      <div>
        <Button disabled={disabled} onClick={() => files.current?.click()}>
          {t("upload.chooseFiles")}
        </Button>
        <Button disabled={disabled} onClick={() => folder.current?.click()}>
          {t("upload.chooseFolder")}
        </Button>
      </div>
      <span hidden>
        <input ref={files} type="file" name="files" multiple onChange={take} />
        <input ref={folder} type="file" name="folder" {...{ webkitdirectory: "" }} onChange={take} />
      </span>
    </div>
  );
}
