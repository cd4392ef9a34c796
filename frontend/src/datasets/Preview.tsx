import table from "@/files/preview.module.css";
import styles from "./datasets.module.css";
import type { Version } from "./queries";
import { useText } from "./text";
import { isNumeric, spelled } from "./values";

const MOST_COLUMNS = 200;

export function Preview({ version }: { version: Version }) {
  const t = useText();
  const [rows, all, total] = [version.rows ?? [], version.columns ?? [], version.row_count ?? 0];
  const columns = all.slice(0, MOST_COLUMNS);
  const cell = (value: unknown, numeric: boolean, key: number) => (
    <td key={key} data-numeric={numeric} title={value == null ? t("preview.missing") : spelled(value)}>
      {value == null ? <span className={styles.missing}>–</span> : spelled(value)}
    </td>
  );
  return (
    <>
      <div className={`panel ${styles.rows}`} tabIndex={0} role="group" aria-label={t("tabs.preview")}>
        <table className={table.cells}>
          <thead>
            <tr>
              <td />
              {columns.map(({ name, type }) => (
                <th key={name} scope="col" title={name} data-numeric={isNumeric(type)}>
                  {name}
                  <small>{t(`types.${type}`)}</small>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row, place) => (
              <tr key={place}>
                <td>{place + 1}</td>
                {columns.map(({ type }, at) => cell(row[at], isNumeric(type), at))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p className={styles.footnote}>
        {!total && t("preview.none")}
        {total > rows.length && t("preview.first", { shown: rows.length, total: total.toLocaleString() })}{" "}
        {all.length > columns.length && t("preview.columns", { shown: columns.length })}
      </p>
    </>
  );
}
