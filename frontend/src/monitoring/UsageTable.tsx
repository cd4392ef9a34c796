import { Tag } from "antd";
import type { ReactNode } from "react";
import { PhaseIcon } from "@/ui/Phase";
import { Duration } from "@/ui/time";
import { formatLoad, formatNumber, formatSize } from "./amounts";
import { Meter } from "./Meter";
import type { Member, Task } from "./queries";
import { useText } from "./text";
import styles from "./usage.module.css";

export interface UsageRow {
  key: string;
  name: ReactNode;
  tag?: ReactNode;
  figures: Task | Member;
}

interface UsageTableProps {
  label: string;
  /** Of the first column. */
  heading: string;
  rows: UsageRow[];
  /** The key of the row whose charts are shown. */
  shown: string | undefined;
  onShow: (key: string) => void;
}

export function UsageTable({ label, heading, rows, shown, onShow }: UsageTableProps) {
  const t = useText();
  const hasGpus = rows.some(({ figures }) => figures.gpu);
  return (
    <div className={`panel ${styles.scroller}`}>
      <table className={styles.table} aria-label={label}>
        <thead>
          <tr>
            <th scope="col">{heading}</th>
            {(["time", "cpu", "memory", ...(hasGpus ? (["gpu"] as const) : [])] as const).map((column) => (
              <th key={column} scope="col" data-column={column}>
                {t(`columns.${column}`)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ key, name, tag, figures }) => (
            <tr key={key} data-shown={key === shown}>
              <th scope="row">
                <button type="button" aria-pressed={key === shown} onClick={() => onShow(key)}>
                  <PhaseIcon phase={figures.phase} />
                  {name}
                </button>
                {tag}
                {figures.out_of_memory && <Tag color="error">{t("outOfMemory")}</Tag>}
              </th>
              <td data-column="time">
                <Duration from={figures.started_at} to={figures.finished_at} />
              </td>
              <td>
                <Meter used={figures.cpu.mean} requested={figures.cpu.request} format={formatNumber} />
              </td>
              <td>
                <Meter
                  used={figures.memory.peak}
                  requested={figures.memory.request}
                  format={formatSize}
                  alarming={figures.out_of_memory}
                />
              </td>
              {hasGpus && <td className="numeric">{formatLoad(figures.gpu?.mean ?? null)}</td>}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
