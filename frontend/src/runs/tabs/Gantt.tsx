import { DownOutlined, RightOutlined } from "@ant-design/icons";
import { useMemo } from "react";
import { formatDuration } from "@/ui/format";
import { useNow } from "@/ui/time";
import { useRunPage } from "../context";
import { canUnfold, isOpen } from "../model/folding";
import { activeTime, type Bar, barOf, type GanttRow, ganttRows, pausesOf, ticksFor } from "../model/gantt";
import { spanOf, stateOf } from "../model/states";
import { referenceOf } from "../model/tree";
import { stateColour, StateIcon, useStateName } from "../StateMark";
import { useText } from "../text";
import { VirtualList } from "../VirtualList";
import styles from "./gantt.module.css";

export function Gantt() {
  const t = useText();
  const { run, tree, folds, events, selected } = useRunPage();
  const rows = useMemo(() => ganttRows(tree.top, folds), [tree, folds]);
  const pauses = useMemo(() => pausesOf(events), [events]);
  const clock = useNow(run.finished_at ? null : 500);
  const start = Date.parse(run.created_at);
  // The browser's clock may lag behind the server's.
  const newest = Date.parse(events.at(-1)?.at ?? run.created_at);
  const now = run.finished_at ? Date.parse(run.finished_at) : Math.max(clock, newest);
  const length = Math.max(1, activeTime(start, now, pauses));
  const share = (time: number) => `${(100 * time) / length}%`;

  return (
    <div className={styles.gantt}>
      <div className={styles.axis}>
        <div className={styles.legend}>
          <i className={styles.waiting} /> {t("waited")}
          <i style={{ background: "var(--success)" }} /> {t("worked")}
        </div>
        <div className={styles.scale}>
          {ticksFor(length, selected ? 4 : 10).map((tick) => (
            <span key={tick} style={{ left: share(tick) }}>
              {tick ? formatDuration(tick) : 0}
            </span>
          ))}
          {pauses.map(({ from }) => (
            <span key={from} className={styles.retried} style={{ left: share(activeTime(start, from, pauses)) }}>
              <b>{t("gantt.retried")}</b>
            </span>
          ))}
        </div>
      </div>
      <VirtualList items={rows} label={t("tabs.gantt")} rowHeight={30}>
        {(row) => {
          const span = spanOf(row.step);
          return <Row {...row} bar={span && barOf(span, start, now, pauses)} share={share} />;
        }}
      </VirtualList>
    </div>
  );
}

function Row({ step, depth, bar, share }: GanttRow & { bar: Bar | undefined; share: (time: number) => string }) {
  const t = useText();
  const { folds, selected, select, toggle } = useRunPage();
  const state = stateOf(step);
  const stateName = useStateName()(state);
  const open = isOpen(step, folds);
  const drawn = state === "Skipped" || state === "Omitted" ? undefined : bar;
  const times =
    drawn && `${t("waited")} ${formatDuration(drawn.waited)}, ${t("worked")} ${formatDuration(drawn.worked)}`;
  return (
    <div className={styles.row} data-chosen={selected === step} data-open={open}>
      {canUnfold(step) && (
        <button
          type="button"
          className={styles.fold}
          style={{ left: 10 + Math.min(depth, 8) * 16 }}
          aria-label={t(open ? "graph.fold" : "graph.unfold", { name: step.name })}
          onClick={() => toggle(step)}
        >
          {open ? <DownOutlined aria-hidden /> : <RightOutlined aria-hidden />}
        </button>
      )}
      <button
        type="button"
        className={styles.line}
        aria-label={`${step.name}: ${stateName}`}
        title={[step.name, times].filter(Boolean).join("\n")}
        onClick={() => select(referenceOf(step))}
      >
        <span className={styles.name} style={{ paddingLeft: 32 + Math.min(depth, 8) * 16 }}>
          <StateIcon state={state} />
          <span className="truncate">{step.name}</span>
        </span>
        <span className={styles.track}>
          {drawn && (
            <>
              <i className={styles.waiting} style={{ marginLeft: share(drawn.offset), width: share(drawn.waited) }} />
              {drawn.worked > 0 && (
                <i style={{ width: share(drawn.worked), minWidth: 2, background: stateColour(state) }} />
              )}
            </>
          )}
        </span>
        <span className={`${styles.took} numeric truncate`}>
          {step.node?.cached ? t("gantt.cached") : drawn ? formatDuration(drawn.waited + drawn.worked) : stateName}
        </span>
      </button>
    </div>
  );
}
