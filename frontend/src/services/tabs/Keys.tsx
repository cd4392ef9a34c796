import { KeyOutlined, PlusOutlined } from "@ant-design/icons";
import { Alert, Button, Select, Table, type TableColumnsType } from "antd";
import dayjs from "dayjs";
import { useState } from "react";
import { Confirm } from "@/ui/Confirm";
import { fieldError, useReportError } from "@/ui/errors";
import { FormDialog } from "@/ui/FormDialog";
import { FormField } from "@/ui/FormField";
import { Section } from "@/ui/Page";
import { useNeedsRole } from "@/ui/role";
import { Empty, Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { TextField } from "@/ui/TextField";
import { Time } from "@/ui/time";
import { NumberField } from "../form/controls";
import { KeyReveal } from "../KeyReveal";
import { type Service, type ServiceKey, useCreateKey, useKeys, useRevokeKey } from "../queries";
import styles from "../services.module.css";
import { useText } from "../text";

const NEVER = 0;

export function Keys({ service }: { service: Service }) {
  const [t, common] = [useText(), useCommonText()];
  const [needsRole, onError, revoking] = [useNeedsRole(), useReportError(), useRevokeKey(service)];
  const [creating, setCreating] = useState(false);
  const when = (at: string | null) => (at ? <Time at={at} /> : <span className="quiet">{t("keys.never")}</span>);
  const columns: TableColumnsType<ServiceKey> = [
    { key: "name", title: common("name"), dataIndex: "name", ellipsis: true },
    { key: "hint", title: t("keys.key"), render: (_, { hint }) => <span className="mono">…{hint}</span> },
    { key: "rate", title: t("keys.rate"), render: (_, each) => each.requests_per_second ?? "–" },
    { key: "creator", title: t("creator"), dataIndex: "creator", ellipsis: true },
    { key: "used", title: t("keys.used"), render: (_, each) => when(each.used_at) },
    {
      key: "expires",
      title: t("keys.expires"),
      render: (_, each) =>
        each.is_expired ? <span data-failed="true">{t("keys.expired")}</span> : when(each.expires_at),
    },
    {
      key: "actions",
      title: <span className="offscreen">{common("more")}</span>,
      width: 110,
      align: "right",
      render: (_, { name }) => (
        <Confirm
          title={t("keys.revokeTitle", { name })}
          description={t("keys.revokeHelp")}
          okText={t("keys.revoke")}
          placement="topRight"
          onConfirm={() => revoking.mutate(name, { onError })}
        >
          <Button size="small" {...needsRole}>
            {t("keys.revoke")}
          </Button>
        </Confirm>
      ),
    },
  ];
  const create = (
    <Button icon={<PlusOutlined aria-hidden />} onClick={() => setCreating(true)} {...needsRole}>
      {t("keys.new")}
    </Button>
  );
  return (
    <div className={styles.sheet}>
      {!service.needs_key && <Alert showIcon type="warning" title={t("keys.unneeded")} />}
      <Section title={t("tabs.keys")} actions={create}>
        <Loaded query={useKeys(service)}>
          {(keys) =>
            keys.length ? (
              <Table
                size="middle"
                rowKey="name"
                tableLayout="fixed"
                scroll={{ x: 860 }}
                columns={columns}
                dataSource={keys}
                pagination={false}
              />
            ) : (
              <Empty icon={<KeyOutlined />} title={t("keys.none")} description={t("keys.noneHelp")} />
            )
          }
        </Loaded>
      </Section>
      {creating && <NewKeyDialog service={service} onClose={() => setCreating(false)} />}
    </div>
  );
}

function NewKeyDialog({ service, onClose }: { service: Service; onClose: () => void }) {
  const [t, common] = [useText(), useCommonText()];
  const creation = useCreateKey(service);
  const [name, setName] = useState("");
  const [days, setDays] = useState(NEVER);
  const [rate, setRate] = useState<number>();
  if (creation.data)
    return <KeyReveal title={t("keys.ready", { name })} secret={creation.data.key} onClose={onClose} />;
  function submit() {
    const expires_at = days === NEVER ? null : dayjs().add(days, "day").toISOString();
    creation.mutate({ name: name.trim(), expires_at, requests_per_second: rate });
  }
  return (
    <FormDialog
      title={t("keys.new")}
      okText={common("create")}
      request={creation}
      fields={["name", "requests_per_second"]}
      incomplete={!name.trim()}
      onSubmit={submit}
      onClose={onClose}
    >
      <TextField
        autoFocus
        label={common("name")}
        placeholder={t("keys.purpose")}
        error={fieldError(creation.error, "name")}
        value={name}
        onChange={setName}
      />
      <FormField label={t("keys.expires")}>
        <Select
          value={days}
          onChange={setDays}
          options={[NEVER, 7, 30, 90, 365].map((count) => ({
            value: count,
            label: count === NEVER ? t("keys.never") : t("keys.days", { count }),
          }))}
        />
      </FormField>
      <NumberField
        label={t("keys.rate")}
        help={t("keys.rateHelp")}
        error={fieldError(creation.error, "requests_per_second")}
        value={rate}
        onChange={setRate}
      />
    </FormDialog>
  );
}
