import { KeyOutlined, PlusOutlined } from "@ant-design/icons";
import { Button, Select, Space, Tooltip } from "antd";
import { useState } from "react";
import { useCan, useProject } from "@/app/session";
import { useErrorMessage } from "@/ui/errors";
import { useSecrets } from "./queries";
import { SecretDialog } from "./SecretDialog";
import { useText } from "./text";

interface SecretSelectProps {
  /** A secret's name. */
  value: string | undefined;
  onChange: (value: string | undefined) => void;
  disabled?: boolean;
  invalid?: boolean;
  id?: string;
}

export function SecretSelect({ value, onChange, disabled, invalid, id }: SecretSelectProps) {
  const t = useText();
  const describe = useErrorMessage();
  const secrets = useSecrets(useProject().name);
  const canAdd = useCan("developer");
  const [adding, setAdding] = useState(false);
  const isMissing = Boolean(value && secrets.data && !secrets.data.some(({ name }) => name === value));
  return (
    <>
      <Space.Compact block>
        <Select<string | undefined>
          id={id}
          allowClear
          showSearch
          style={{ flex: 1, minWidth: 0 }}
          prefix={<KeyOutlined aria-hidden className="quiet" />}
          placeholder={t("choose")}
          disabled={disabled}
          loading={secrets.isPending}
          status={invalid ? "error" : isMissing ? "warning" : undefined}
          value={value || undefined}
          labelRender={() => (isMissing ? t("missing", { name: value }) : value)}
          options={secrets.data?.map(({ name }) => ({ value: name, label: name }))}
          notFoundContent={secrets.error ? describe(secrets.error) : t(secrets.data?.length ? "noMatch" : "none")}
          onChange={(name) => onChange(name)}
        />
        <Tooltip title={t("add")}>
          <Button
            icon={<PlusOutlined aria-hidden />}
            aria-label={t("add")}
            disabled={disabled || !canAdd}
            onClick={() => setAdding(true)}
          />
        </Tooltip>
      </Space.Compact>
      {adding && <SecretDialog onSaved={onChange} onClose={() => setAdding(false)} />}
    </>
  );
}
