import { Segmented } from "antd";
import { useMemo } from "react";
import { useAddress } from "@/ui/address";
import { EventLine } from "@/ui/EventLine";
import { SearchBox } from "@/ui/SearchBox";
import { Empty } from "@/ui/states";
import { useRunPage } from "../context";
import { filterEvents, inOrder, LEVELS } from "../model/events";
import type { RunEvent } from "../model/types";
import { useText } from "../text";
import { VirtualList } from "../VirtualList";
import styles from "./tabs.module.css";

export function Timeline() {
  const t = useText();
  const { events, nodes } = useRunPage();
  const [search, change] = useAddress();
  const level = LEVELS.find((each) => each === search.get("level")) ?? "info";
  const task = search.get("about") ?? "";
  const ordered = useMemo(() => inOrder(events), [events]);
  const shown = useMemo(() => filterEvents(ordered, nodes, level, task), [ordered, nodes, level, task]);
  return (
    <div className={styles.timeline}>
      <div className={styles.filters}>
        <Segmented
          aria-label={t("timeline.level")}
          value={level}
          onChange={(level) => change({ level: level === "info" ? null : level })}
          options={LEVELS.map((value) => ({ value, label: t(`timeline.${value}`) }))}
        />
        <SearchBox value={task} onChange={(about) => change({ about })} placeholder={t("timeline.task")} width={220} />
        <span className="quiet numeric">{t("timeline.events", { count: shown.length })}</span>
      </div>
      {shown.length ? (
        <VirtualList key={`${level} ${task}`} uneven items={shown} label={t("tabs.timeline")} rowHeight={31}>
          {(event) => <EventRow event={event} />}
        </VirtualList>
      ) : (
        <Empty title={t("timeline.none")} />
      )}
    </div>
  );
}

function EventRow({ event }: { event: RunEvent }) {
  const t = useText();
  const { tree, nodes, select } = useRunPage();
  const step = tree.byNodeId.get(event.node_id ?? "");

  function show() {
    const made = [...nodes.values()].findLast((node) => node.id === event.node_id && node.attempt <= event.attempt);
    select(event.node_id, made?.replaced ? made.number : undefined);
  }

  const action = step && { title: t("cause.showTask"), onClick: show };
  return <EventLine event={event} major={event.node_id === null} action={action} />;
}
