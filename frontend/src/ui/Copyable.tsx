import { CheckOutlined, CopyOutlined } from "@ant-design/icons";
import { Button } from "antd";
import { useState } from "react";
import { copyText } from "./clipboard";
import { useReportError } from "./errors";
import { useCommonText } from "./text";
import styles from "./ui.module.css";

/** With a `label`, its button shows only an icon. */
export function Copyable({ text, label }: { text: string; label?: string }) {
  const common = useCommonText();
  const report = useReportError();
  const [lastCopied, setLastCopied] = useState<string>();
  const copied = lastCopied === text;
  return (
    <div className={styles.copyable}>
      <code>{text}</code>
      <Button
        autoFocus={!label}
        aria-label={label}
        icon={copied ? <CheckOutlined aria-hidden /> : <CopyOutlined aria-hidden />}
        onClick={() => void copyText(text).then(() => setLastCopied(text), report)}
      >
        {label ? null : common(copied ? "copied" : "copy")}
      </Button>
    </div>
  );
}
