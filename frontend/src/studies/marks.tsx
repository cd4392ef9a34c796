import { PauseCircleFilled, ScissorOutlined, StopOutlined } from "@ant-design/icons";
import { phaseLook, StateTag, type Look } from "@/ui/Phase";
import { endedTrials, TRIAL_STATES, type StudySummary, type Trial } from "./model";
import styles from "./studies.module.css";
import { useText } from "./text";

const LOOKS: Record<StudySummary["state"] | Trial["state"], Look> = {
  pending: phaseLook("Pending"),
  running: phaseLook("Running"),
  succeeded: phaseLook("Succeeded"),
  failed: phaseLook("Failed"),
  paused: { ...phaseLook("Pending"), Icon: PauseCircleFilled },
  stopping: { ...phaseLook("Pending"), Icon: phaseLook("Running").Icon },
  stopped: { ...phaseLook("Skipped"), Icon: StopOutlined },
  pruned: { ...phaseLook("Skipped"), Icon: ScissorOutlined },
};

export function lookOf(state: keyof typeof LOOKS): Look {
  return LOOKS[state];
}

export function StateMark({ state }: { state: keyof typeof LOOKS }) {
  return <StateTag phase={state} look={LOOKS[state]} name={useText()(`state.${state}`)} />;
}

export function useProgressText(): (study: StudySummary) => string {
  const t = useText();
  return (study) => {
    const [ended, planned] = [endedTrials(study), study.budget.trials];
    return planned === null ? t("trialCount", { count: ended }) : t("trialsOf", { ended, count: planned });
  };
}

/** The trials by state, against the budget. */
export function TrialBar({ study: { counts, budget } }: { study: StudySummary }) {
  const t = useText();
  const states = TRIAL_STATES.filter((state) => counts[state]);
  const label = states.map((state) => `${t(`state.${state}`)} ${counts[state]}`).join(", ") || t("trials.none");
  const whole = Math.max(budget.trials ?? 0, counts.total);
  return (
    <div role="img" aria-label={label} title={label} className={styles.bar}>
      {states.map((state) => (
        <i key={state} data-state={state} style={{ width: `${(100 * counts[state]) / whole}%` }} />
      ))}
    </div>
  );
}
