import { Alert, Button, Form, Input, Select } from "antd";
import { useState } from "react";
import { Copyable } from "@/ui/Copyable";
import { Dialog } from "@/ui/Dialog";
import { fieldError } from "@/ui/errors";
import { FormField } from "@/ui/FormField";
import { Refusal } from "@/ui/ProblemList";
import { useCommonText } from "@/ui/text";
import styles from "./account.module.css";
import { useCreateToken } from "./queries";
import { useText } from "./text";

const NEVER = 0;

export function NewTokenDialog({ onClose }: { onClose: () => void }) {
  const t = useText();
  const common = useCommonText();
  const create = useCreateToken();
  const [name, setName] = useState("");
  const [days, setDays] = useState(90);
  const [tried, setTried] = useState(false);
  const nameError = tried && !name.trim() ? t("tokens.unnamed") : fieldError(create.error, "name");

  function submit() {
    setTried(true);
    if (name.trim() && !create.isPending) create.mutate({ name: name.trim(), days });
  }

  if (create.data) {
    const { token } = create.data;
    const done = (
      <Button type="primary" onClick={onClose}>
        {t("tokens.done")}
      </Button>
    );
    return (
      <Dialog width={660} title={t("tokens.ready")} mask={{ closable: false }} footer={done} onCancel={onClose}>
        <div className={styles.reveal}>
          <Alert showIcon type="warning" title={t("tokens.once")} />
          <Copyable text={token} />
          <span className="quiet">{t("tokens.use")}</span>
          <Copyable
            text={`export CUBEYARD_URL=${location.origin}\nexport CUBEYARD_TOKEN=${token}`}
            label={t("tokens.copyCommands")}
          />
        </div>
      </Dialog>
    );
  }
  return (
    <Dialog
      title={t("tokens.new")}
      okText={common("create")}
      okButtonProps={{ htmlType: "submit", form: "new-token" }}
      confirmLoading={create.isPending}
      onCancel={onClose}
    >
      <p className="quiet">{t("tokens.help")}</p>
      <Form id="new-token" layout="vertical" onFinish={submit}>
        <FormField label={common("name")} error={nameError}>
          <Input
            autoFocus
            autoComplete="off"
            placeholder={t("tokens.purpose")}
            value={name}
            onChange={(event) => setName(event.target.value)}
          />
        </FormField>
        <FormField label={t("tokens.expires")}>
          <Select
            value={days}
            onChange={setDays}
            options={[7, 30, 90, 365, NEVER].map((count) => ({
              value: count,
              label: count === NEVER ? t("tokens.never") : t("tokens.days", { count }),
            }))}
          />
        </FormField>
        {!nameError && <Refusal error={create.error} />}
      </Form>
    </Dialog>
  );
}
