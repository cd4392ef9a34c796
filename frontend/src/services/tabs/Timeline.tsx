import { Button, Checkbox } from "antd";
import { useState } from "react";
import { useAddress } from "@/ui/address";
import { EventLine } from "@/ui/EventLine";
import { Toolbar } from "@/ui/Page";
import { Empty, Loading } from "@/ui/states";
import type { Service, ServiceEvent } from "../queries";
import styles from "../services.module.css";
import { useText } from "../text";
import { RevisionFilter, useChosenRevision } from "./RevisionFilter";

const AT_ONCE = 200;

export function Timeline({ service, events }: { service: Service; events: ServiceEvent[] }) {
  const t = useText();
  const [address, change] = useAddress();
  const [most, setMost] = useState(AT_ONCE);
  const [revision, onlyProblems] = [useChosenRevision(service), address.has("problems")];
  const found = events.filter(
    (each) => (!revision || each.revision === revision) && (!onlyProblems || each.level !== "info"),
  );
  return (
    <div className={styles.sheet}>
      <Toolbar>
        <RevisionFilter service={service} />
        <Checkbox checked={onlyProblems} onChange={({ target }) => change({ problems: target.checked ? "1" : null })}>
          {t("timeline.onlyProblems")}
        </Checkbox>
      </Toolbar>
      <div className="panel">
        {events.length && !found.length ? (
          <Empty title={t("timeline.noMatch")} />
        ) : (
          <EventList events={found.slice(-most)} />
        )}
      </div>
      {found.length > most && <Button onClick={() => setMost(most + AT_ONCE)}>{t("timeline.earlier")}</Button>}
    </div>
  );
}

/** The newest first. Every service has a line, so none means that they are still to come. */
export function EventList({ events }: { events: ServiceEvent[] }) {
  const t = useText();
  if (!events.length) return <Loading />;
  return (
    <ol aria-label={t("tabs.timeline")} className={styles.events}>
      {events.toReversed().map((event) => (
        <li key={event.id}>
          <EventLine event={event} major={event.type === "deployed"} />
        </li>
      ))}
    </ol>
  );
}
