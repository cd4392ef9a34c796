import { Button, Table, Tag, Tooltip, type TableColumnsType } from "antd";
import { useCan, useProject } from "@/app/session";
import { Confirm } from "@/ui/Confirm";
import { useReportError } from "@/ui/errors";
import { useCommonText } from "@/ui/text";
import { Time } from "@/ui/time";
import { useDeleteSecret, type Secret } from "./queries";
import styles from "./secrets.module.css";
import { useText } from "./text";

const inset = () => ({ style: { paddingInlineStart: 16 } });

export function SecretTable({ secrets, onReplace }: { secrets: Secret[]; onReplace: (name: string) => void }) {
  const t = useText();
  const common = useCommonText();
  const canChange = useCan("developer");
  const removal = useDeleteSecret(useProject().name);
  const report = useReportError();
  const columns: TableColumnsType<Secret> = [
    {
      key: "name",
      onCell: inset,
      onHeaderCell: inset,
      title: common("name"),
      render: (_, { name, masked }) => (
        <div className={styles.name}>
          <code className="truncate" title={name}>
            {name}
          </code>
          {!masked && (
            <Tooltip title={t("unmaskedHelp")}>
              <Tag color="warning">{t("unmasked")}</Tag>
            </Tooltip>
          )}
        </div>
      ),
    },
    { key: "by", title: t("updatedBy"), dataIndex: "updated_by", width: 200, ellipsis: true, responsive: ["md"] },
    {
      key: "at",
      title: t("updated"),
      width: 160,
      render: (_, secret) => (
        <span className="quiet">
          <Time at={secret.updated_at} />
        </span>
      ),
    },
    {
      key: "actions",
      title: <span className="offscreen">{common("more")}</span>,
      width: 220,
      align: "right",
      render: (_, { name }) => (
        <>
          <Button type="text" size="small" disabled={!canChange} onClick={() => onReplace(name)}>
            {t("replace")}
          </Button>
          <Confirm
            title={t("deleteTitle")}
            description={t("deleteHelp")}
            placement="bottomRight"
            okText={common("delete")}
            disabled={!canChange}
            onConfirm={() => removal.mutateAsync(name).catch(report)}
          >
            <Button type="text" size="small" danger disabled={!canChange}>
              {common("delete")}
            </Button>
          </Confirm>
        </>
      ),
    },
  ];
  return (
    <Table size="middle" rowKey="name" tableLayout="fixed" pagination={false} columns={columns} dataSource={secrets} />
  );
}
