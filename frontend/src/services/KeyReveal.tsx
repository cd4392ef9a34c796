import { Alert, Button } from "antd";
import { quoteWord } from "@/templates/commands";
import { Copyable } from "@/ui/Copyable";
import { Dialog, LONG_TITLE } from "@/ui/Dialog";
import { KEY_VARIABLE } from "./playground/curl";
import styles from "./services.module.css";
import { useText } from "./text";

export function KeyReveal({ title, secret, onClose }: { title: string; secret: string; onClose: () => void }) {
  const t = useText();
  const done = (
    <Button type="primary" onClick={onClose}>
      {t("keys.done")}
    </Button>
  );
  return (
    <Dialog
      centered
      width={660}
      title={title}
      styles={LONG_TITLE}
      mask={{ closable: false }}
      footer={done}
      onCancel={onClose}
    >
      <div className={styles.stack}>
        <Alert showIcon type="warning" title={t("keys.once")} />
        <Copyable text={secret} />
        <span className="quiet">{t("keys.use")}</span>
        <Copyable text={`export ${KEY_VARIABLE}=${quoteWord(secret)}`} label={t("keys.copyCommand")} />
      </div>
    </Dialog>
  );
}
