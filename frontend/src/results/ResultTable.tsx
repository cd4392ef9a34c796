import { Table } from "antd";
import { useMemo } from "react";
import type { Schemas } from "@/api/client";
import { Card } from "./Card";
import styles from "./results.module.css";
import { useText } from "./text";

const PAGE_SIZE = 10;
const MOST_IN_HALF_A_ROW = 5;
const collator = new Intl.Collator(undefined, { numeric: true });

interface Row {
  key: number;
  cells: string[];
}

export function ResultTable({ title, table }: { title: string; table: Schemas["ResultTable"] }) {
  const t = useText();
  const { header, rows, total_rows } = table;
  const data = useMemo(() => rows.map((cells, key) => ({ key, cells })), [rows]);
  const columns = useMemo(
    () =>
      header.map((name, at) => {
        const text = (row: Row) => row.cells[at] ?? "";
        const numeric = rows.every((cells) => !Number.isNaN(Number(cells[at])));
        const byText = (a: Row, b: Row) => collator.compare(text(a), text(b));
        return {
          key: at,
          title: name,
          align: numeric && at > 0 ? ("right" as const) : undefined,
          render: (_: unknown, row: Row) => <div className={styles.cell}>{text(row)}</div>,
          sorter: numeric ? (a: Row, b: Row) => Number(text(a)) - Number(text(b)) || byText(a, b) : byText,
        };
      }),
    [header, rows],
  );
  const size =
    total_rows > rows.length
      ? t("firstRows", { shown: rows.length, total: total_rows })
      : t("rows", { count: total_rows });

  return (
    <Card flush title={title} wide={header.length > MOST_IN_HALF_A_ROW} actions={<small>{size}</small>}>
      <Table
        size="small"
        className={styles.table}
        columns={columns}
        dataSource={data}
        showSorterTooltip={false}
        scroll={{ x: "max-content" }}
        pagination={{ pageSize: PAGE_SIZE, hideOnSinglePage: true, showSizeChanger: false, size: "small" }}
      />
    </Card>
  );
}
