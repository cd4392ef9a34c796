import { Button } from "antd";
import { useAddress } from "@/ui/address";
import { Copyable } from "@/ui/Copyable";
import { Section } from "@/ui/Page";
import { Charts } from "../charts/Charts";
import type { Service, ServiceEvent } from "../queries";
import styles from "../services.module.css";
import { useText } from "../text";
import { addressOf } from "../wording";
import { LiveRevisions } from "./LiveRevisions";
import { EventList } from "./Timeline";

const LATEST_EVENTS = 5;

export function Overview({ service, events }: { service: Service; events: ServiceEvent[] }) {
  const t = useText();
  const [, change] = useAddress();
  const opener = (tab: string, label: string) => (
    <Button type="link" size="small" onClick={() => change({ tab }, { push: true })}>
      {label}
    </Button>
  );
  return (
    <div className={styles.sheet}>
      {service.description && <p className={styles.description}>{service.description}</p>}
      <section aria-label={t("address.title")} className={`panel ${styles.address}`}>
        <h2>{t("address.title")}</h2>
        <Copyable text={addressOf(service) + service.current.predict_path} label={t("address.copy")} />
        {opener(service.needs_key ? "keys" : "settings", t(service.needs_key ? "address.needsKey" : "address.open"))}
      </section>
      {service.revisions.length > 0 && <LiveRevisions service={service} />}
      <Charts service={service} />
      <Section title={t("timeline.latest")} actions={opener("timeline", t("timeline.whole"))}>
        <EventList events={events.slice(-LATEST_EVENTS)} />
      </Section>
    </div>
  );
}
