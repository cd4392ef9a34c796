import { Drawer } from "antd";
import { Link } from "react-router";
import { useLanguage } from "@/app/i18n";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { runTitle } from "@/ui/format";
import { PhaseIcon } from "@/ui/Phase";
import { Sentence } from "@/ui/Sentence";
import { Loaded } from "@/ui/states";
import { Time } from "@/ui/time";
import { wallText } from "./clock";
import { FactList } from "./Facts";
import { SlotTime, StateTag } from "./marks";
import { useSlot, type Schedule, type Slot, type SlotAction, type SlotState } from "./queries";
import styles from "./schedules.module.css";
import { SlotButtons } from "./SlotButtons";
import { useText } from "./text";
import { REASONS } from "./text.zh";

const ACTIONS: Record<SlotState, SlotAction[]> = {
  waiting: ["ignore"],
  running: [],
  succeeded: ["rerun"],
  failed: ["rerun", "ignore"],
  skipped: ["rerun", "ignore"],
  ignored: ["unignore"],
};

/** The server's sentence is in English, so Chinese gets the gist before it. */
export function Cause({ slot: { reason, cause } }: { slot: Slot }) {
  const gist = useLanguage() === "zh" && REASONS[reason];
  return (
    <div className={styles.stack}>
      <span>{gist || <Sentence text={cause} />}</span>
      {gist && (
        <small>
          <Sentence text={cause} />
        </small>
      )}
    </div>
  );
}

export function SlotDrawer({ schedule, id, onClose }: { schedule: Schedule; id: number; onClose: () => void }) {
  const t = useText();
  const project = useProject().name;
  const found = useSlot(schedule.id, id);
  const time = (at: string | null | undefined) => at && <SlotTime at={at} zone={schedule.timezone} />;
  return (
    <Drawer open size={480} title={time(found.data?.at) ?? t("slots.one")} onClose={onClose}>
      <Loaded query={found}>
        {(slot) => (
          <div className={styles.slot}>
            <div className={styles.spread}>
              <StateTag state={slot.state} />
              <SlotButtons
                schedule={schedule.id}
                selection={{ ids: [id] }}
                subject={wallText(slot.at, schedule.timezone)}
                actions={slot.reason === "retry" ? ACTIONS.failed : ACTIONS[slot.state]}
              />
            </div>
            <Cause slot={slot} />
            <FactList
              facts={[
                [t("slots.origin"), t(`origin.${slot.origin}`)],
                [t(slot.reason === "retry" ? "slots.retryAt" : "slots.waitsUntil"), time(slot.due_at)],
                [t("slots.changed"), time(slot.changed_at)],
              ]}
            />
            <h3>{t("slots.runs")}</h3>
            {!slot.runs.length && <span className="quiet">{t("slots.noRuns")}</span>}
            {slot.runs.toReversed().map((run) => (
              <div key={run.id} className={styles.stack}>
                <span>
                  <PhaseIcon phase={run.phase} /> <Link to={paths.run(project, run.id)}>{runTitle(run)}</Link>
                </span>
                <small>
                  {[t(`origin.${run.origin}`), run.version && `v${run.version}`, run.creator]
                    .filter(Boolean)
                    .join(" · ")}{" "}
                  · <Time at={run.created_at} />
                </small>
                {run.cause && (
                  <small>
                    <Sentence text={run.cause} />
                  </small>
                )}
              </div>
            ))}
          </div>
        )}
      </Loaded>
    </Drawer>
  );
}
