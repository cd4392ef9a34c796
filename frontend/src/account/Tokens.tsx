import { ApiOutlined, PlusOutlined } from "@ant-design/icons";
import { Button, Table, Tag } from "antd";
import { useState } from "react";
import { Confirm } from "@/ui/Confirm";
import { useReportError } from "@/ui/errors";
import { Section } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { Time, useNow } from "@/ui/time";
import { NewTokenDialog } from "./NewTokenDialog";
import { useRevokeToken, useTokens, type Token } from "./queries";
import { useText } from "./text";

export function Tokens() {
  const t = useText();
  const common = useCommonText();
  const tokens = useTokens();
  const revoke = useRevokeToken();
  const onError = useReportError();
  const now = useNow(60_000);
  const [creating, setCreating] = useState(false);
  const create = (
    <Button type="primary" icon={<PlusOutlined aria-hidden />} onClick={() => setCreating(true)}>
      {t("tokens.new")}
    </Button>
  );

  function expiry({ expires_at }: Token) {
    if (!expires_at) return <span className="quiet">{t("tokens.never")}</span>;
    return Date.parse(expires_at) <= now ? <Tag color="warning">{t("tokens.expired")}</Tag> : <Time at={expires_at} />;
  }

  function revocation({ id, name }: Token) {
    return (
      <Confirm
        title={t("tokens.confirm", { name })}
        description={t("tokens.confirmHelp")}
        okText={t("tokens.revoke")}
        onConfirm={() => revoke.mutate(id, { onError })}
      >
        <Button danger type="text" size="small" aria-label={t("tokens.revokeOne", { name })}>
          {t("tokens.revoke")}
        </Button>
      </Confirm>
    );
  }

  return (
    <Section title={t("tokens.title")} actions={!!tokens.data?.length && create}>
      <Loaded query={tokens}>
        {(all) =>
          all.length ? (
            <Table<Token>
              size="middle"
              tableLayout="fixed"
              rowKey="id"
              dataSource={[...all].reverse()}
              pagination={{ pageSize: 20, hideOnSinglePage: true, showSizeChanger: false }}
              columns={[
                { title: common("name"), dataIndex: "name", ellipsis: true },
                { title: t("tokens.token"), width: 150, render: (_, { hint }) => <code>{hint}…</code> },
                { title: t("tokens.created"), width: 150, render: (_, token) => <Time at={token.created_at} /> },
                { title: t("tokens.expires"), width: 150, render: (_, token) => expiry(token) },
                { width: 100, align: "right", render: (_, token) => revocation(token) },
              ]}
            />
          ) : (
            <Empty icon={<ApiOutlined />} title={t("tokens.none")} description={t("tokens.help")}>
              {create}
            </Empty>
          )
        }
      </Loaded>
      {creating && <NewTokenDialog onClose={() => setCreating(false)} />}
    </Section>
  );
}
