import { Table, type TableProps } from "antd";
import styles from "./runlist.module.css";

/** A table that looks like the list of runs. */
export function ListTable<Row extends object>(props: TableProps<Row>) {
  return (
    <Table<Row>
      size="middle"
      tableLayout="fixed"
      className={styles.list}
      scroll={{ x: 900 }}
      pagination={false}
      {...props}
    />
  );
}
