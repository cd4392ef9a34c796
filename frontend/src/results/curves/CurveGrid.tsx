import { Button } from "antd";
import { type ReactNode, useMemo, useState } from "react";
import { SearchBox } from "@/ui/SearchBox";
import { ErrorBoundary } from "@/ui/states";
import { useText } from "../text";
import { CurveCard } from "./CurveCard";
import styles from "./curves.module.css";
import { linesByMetric, type Source } from "./lines";

const CHARTS_AT_ONCE = 12;

interface CurveGridProps {
  sources: Source[];
  named: boolean;
  /** Beside the heading. */
  badge?: ReactNode;
  actions?: ReactNode;
  /** Below the charts. */
  children?: ReactNode;
}

/** A chart for each metric. A line that is hidden in one is hidden in all. */
export function CurveGrid({ sources, named, badge, actions, children }: CurveGridProps) {
  const t = useText();
  const charts = useMemo(() => [...linesByMetric(sources)], [sources]);
  const [hidden, setHidden] = useState<ReadonlySet<string>>(new Set());
  const [sought, setSought] = useState("");
  const [most, setMost] = useState(CHARTS_AT_ONCE);
  const found = charts.filter(([name]) => name.toLowerCase().includes(sought.toLowerCase()));

  function toggle(id: string) {
    setHidden(new Set(hidden.has(id) ? [...hidden].filter((each) => each !== id) : [...hidden, id]));
  }

  return (
    <section className={styles.curves} aria-label={t("curves.title")}>
      <header>
        <h2>{t("curves.title")}</h2>
        {badge}
        <div className={styles.actions}>
          {(charts.length > CHARTS_AT_ONCE || sought) && (
            <SearchBox value={sought} onChange={setSought} placeholder={t("curves.find")} width={180} />
          )}
          {actions}
        </div>
      </header>
      <div className={styles.grid}>
        {found.slice(0, most).map(([name, lines]) => (
          <ErrorBoundary key={name}>
            <CurveCard name={name} lines={lines} named={named} hidden={hidden} onToggle={toggle} />
          </ErrorBoundary>
        ))}
      </div>
      {sought && !found.length && <p className="quiet">{t("curves.noMatch")}</p>}
      {found.length > most && (
        <Button onClick={() => setMost(most + CHARTS_AT_ONCE)}>
          {t("curves.moreCharts", { left: found.length - most })}
        </Button>
      )}
      {children}
    </section>
  );
}
