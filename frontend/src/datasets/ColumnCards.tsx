import { SearchOutlined } from "@ant-design/icons";
import { useAddress } from "@/ui/address";
import { SearchBox } from "@/ui/SearchBox";
import { Empty } from "@/ui/states";
import styles from "./columns.module.css";
import type { Statistics, Version } from "./queries";
import { useText } from "./text";
import { edge, figure, share, spelled } from "./values";

const SEARCHED_FROM = 12;
const MOST_VALUES = 5;

export function ColumnCards({ version }: { version: Version }) {
  const t = useText();
  const [address, change] = useAddress();
  const [all, search] = [version.statistics ?? [], address.get("search") ?? ""];
  const columns = all.filter(({ name }) => name.toLowerCase().includes(search.toLowerCase()));
  return (
    <div className={styles.all}>
      {(all.length >= SEARCHED_FROM || search) && (
        <SearchBox value={search} onChange={(text) => change({ search: text })} placeholder={t("statistics.search")} />
      )}
      {!columns.length && <Empty icon={<SearchOutlined />} title={t("statistics.noMatch")} />}
      <div className={styles.cards}>
        {columns.map((column) => (
          <Card key={column.name} column={column} rows={version.row_count ?? 0} />
        ))}
      </div>
    </div>
  );
}

function Card({ column, rows }: { column: Statistics; rows: number }) {
  const t = useText();
  const { name, type, missing, distinct, histogram = [], common = [] } = column;
  const figures = [
    ["missing", missing ? `${missing.toLocaleString()} (${share(missing, rows)})` : "0"],
    ["distinct", distinct == null ? null : `${column.distinct_is_exact ? "" : "≈ "}${distinct.toLocaleString()}`],
    ["minimum", column.minimum],
    ["maximum", column.maximum],
    ["mean", column.mean],
    ["deviation", column.deviation],
    ["median", column.quartiles?.[1]],
  ] as const;
  return (
    <section className={`panel ${styles.card}`} aria-label={name} data-type={type}>
      <header>
        <h3 className="truncate" title={name}>
          {name}
        </h3>
        <span>{t(`types.${type}`)}</span>
      </header>
      {histogram.length > 0 && <Histogram name={name} bins={histogram} />}
      {!histogram.length && common.length > 0 && <Common values={common.slice(0, MOST_VALUES)} rows={rows} />}
      <dl>
        {figures.map(
          ([key, value]) =>
            value != null && (
              <div key={key}>
                <dt>{t(`statistics.${key}`)}</dt>
                <dd title={spelled(value)}>{figure(value)}</dd>
              </div>
            ),
        )}
      </dl>
    </section>
  );
}

function Histogram({ name, bins }: { name: string; bins: NonNullable<Statistics["histogram"]> }) {
  const t = useText();
  const highest = Math.max(1, ...bins.map(({ count }) => count));
  return (
    <figure className={styles.histogram}>
      <ol aria-label={t("statistics.histogram", { name })}>
        {bins.map(({ low, high, count }, at) => {
          const range = [...new Set([edge(low), edge(high)])].join(" – ");
          const label = `${range}: ${t("count.rows", { count, amount: count.toLocaleString() })}`;
          return (
            <li key={at} title={label} aria-label={label}>
              {count > 0 && <div style={{ height: `${(100 * count) / highest}%` }} />}
            </li>
          );
        })}
      </ol>
      <figcaption aria-hidden>
        <span className="truncate">{edge(bins[0]?.low)}</span>
        <span className="truncate">{edge(bins.at(-1)?.high)}</span>
      </figcaption>
    </figure>
  );
}

function Common({ values, rows }: { values: NonNullable<Statistics["common"]>; rows: number }) {
  const t = useText();
  return (
    <ol className={styles.common} aria-label={t("statistics.common")}>
      {values.map(({ value, count }, at) => (
        <li key={at} style={{ backgroundSize: share(count, rows).replace(/[<>]/, "") }}>
          <span className="truncate" title={spelled(value)}>
            {value === "" ? <em className="quiet">{t("statistics.emptyText")}</em> : spelled(value)}
          </span>
          <span>{count.toLocaleString()}</span>
        </li>
      ))}
    </ol>
  );
}
