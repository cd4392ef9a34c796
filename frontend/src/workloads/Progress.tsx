import { lazy, Suspense } from "react";
import { EventLine } from "@/ui/EventLine";
import { Loading } from "@/ui/states";
import { isAtRest, useWorkloadLog, type Workload, type WorkloadEvent } from "./queries";
import { useText } from "./text";
import styles from "./workloads.module.css";

const TextLog = lazy(() => import("@/runs/log/TextLog"));

/** The timeline above the log. */
export function Progress({ workload, events }: { workload: Workload; events: WorkloadEvent[] }) {
  const t = useText();
  const { data, error, refetch } = useWorkloadLog(workload);
  return (
    <div className={styles.progress}>
      <h2>{t("timeline")}</h2>
      <div className={styles.events} tabIndex={0}>
        <ol aria-label={t("timeline")}>
          {events.map((event) => (
            <li key={event.id} data-earlier={event.start < workload.start}>
              <EventLine event={event} major={event.type === "submitted"} />
            </li>
          ))}
        </ol>
      </div>
      <h2>{t("log")}</h2>
      <Suspense fallback={<Loading />}>
        <TextLog
          text={data}
          error={error}
          onRetry={refetch}
          complete={isAtRest(workload)}
          fileName={`${workload.name}.log`}
        />
      </Suspense>
    </div>
  );
}
