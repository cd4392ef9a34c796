import { FileSearchOutlined, KeyOutlined } from "@ant-design/icons";
import { Button, type TableColumnsType } from "antd";
import { useState } from "react";
import { ListTable } from "@/runlist/ListTable";
import { formatBytes } from "@/ui/format";
import { useNeedsRole } from "@/ui/role";
import { Empty, Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { CopyDialog } from "./CopyDialog";
import { DescribeDialog } from "./DescribeDialog";
import { type Source, type Table, useTable } from "./queries";
import styles from "./sources.module.css";
import { useText } from "./text";

type Column = NonNullable<Table["columns"]>[number];

interface TableDetailsProps {
  source: Source;
  reference: string;
  onShowRows: (table: Table) => void;
}

export function TableDetails({ source, reference, onShowRows }: TableDetailsProps) {
  const [t, needsRole] = [useText(), useNeedsRole()];
  const [dialog, setDialog] = useState<"describe" | "copy">();
  const close = () => setDialog(undefined);
  const facts = ({ owner, estimated_rows: rows, size }: Table) =>
    [
      owner ? t("table.ownedBy", { owner }) : t("table.noOwner"),
      rows && t("table.about", { rows: rows.toLocaleString() }),
      size && formatBytes(size),
    ].filter(Boolean);
  return (
    <Loaded query={useTable(source.name, reference)}>
      {(table) => (
        <>
          <header className={styles.tableHead}>
            <div>
              <h2>{table.reference}</h2>
              <div className="quiet">{facts(table).join(" · ")}</div>
              {table.description && <p>{table.description}</p>}
            </div>
            <Button onClick={() => setDialog("describe")} {...needsRole}>
              {t("describe.verb")}
            </Button>
            <Button onClick={() => setDialog("copy")} {...needsRole}>
              {t("copy.verb")}
            </Button>
            <Button type="primary" onClick={() => onShowRows(table)} {...needsRole}>
              {t("table.showRows")}
            </Button>
          </header>
          {table.columns ? (
            <Columns columns={table.columns} />
          ) : (
            <Empty icon={<FileSearchOutlined />} title={t("table.unread")} description={t("table.unreadHelp")} />
          )}
          {dialog === "describe" && <DescribeDialog source={source.name} table={table} onClose={close} />}
          {dialog === "copy" && <CopyDialog source={source.name} rows={{ table: table.reference }} onClose={close} />}
        </>
      )}
    </Loaded>
  );
}

function Columns({ columns }: { columns: Column[] }) {
  const [t, common] = [useText(), useCommonText()];
  const shown: TableColumnsType<Column> = [
    {
      key: "name",
      title: t("table.column"),
      width: "26%",
      render: (_, { name, is_key: isKey }) => (
        <span className={styles.columnName}>
          {name} {isKey && <KeyOutlined className="quiet" aria-label={t("table.key")} title={t("table.key")} />}
        </span>
      ),
    },
    {
      key: "type",
      title: t("table.type"),
      width: "28%",
      render: (_, { type }) => <span className="mono">{type}</span>,
    },
    { key: "null", title: t("table.nullable"), width: 100, render: (_, each) => t(each.is_nullable ? "yes" : "no") },
    { key: "description", title: common("description"), dataIndex: "description" },
  ];
  return <ListTable rowKey="name" columns={shown} dataSource={columns} scroll={{ x: 560 }} />;
}
