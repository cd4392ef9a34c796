import { Pagination } from "antd";
import { useState } from "react";
import table from "@/files/preview.module.css";
import type { Result } from "./queries";
import styles from "./sources.module.css";
import { useText } from "./text";

const PAGE = 100;
const NUMBERS = ["integer", "float", "decimal"];

export function ResultTable({ result: { columns, rows, notes, seconds } }: { result: Result }) {
  const t = useText();
  const [page, setPage] = useState(1);
  const first = (page - 1) * PAGE;
  const numeric = columns.map(({ type }) => NUMBERS.includes(type));
  return (
    <section aria-label={t("result.title")}>
      <header className={styles.resultHead}>
        <div role="status">
          <strong>{t(rows.length === 1 ? "result.row" : "result.rows", { rows: rows.length.toLocaleString() })}</strong>
          <span className="quiet">{[t("result.seconds", { seconds: seconds.toFixed(2) }), ...notes].join(" · ")}</span>
        </div>
        <Pagination
          simple
          hideOnSinglePage
          size="small"
          showSizeChanger={false}
          pageSize={PAGE}
          total={rows.length}
          current={page}
          onChange={setPage}
        />
      </header>
      <div key={page} className={styles.grid} tabIndex={0}>
        <table className={table.cells}>
          <thead>
            <tr>
              <td />
              {columns.map(({ name, type }, place) => (
                <th key={place} scope="col" data-numeric={numeric[place]}>
                  {name}
                  <small>{type}</small>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.slice(first, first + PAGE).map((row, line) => (
              <tr key={line}>
                <td>{first + line + 1}</td>
                {row.map((cell, place) => (
                  <td key={place} data-numeric={numeric[place]} title={cell && cell.length > 40 ? cell : undefined}>
                    {cell ?? <i>NULL</i>}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
