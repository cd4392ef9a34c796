import { MinusCircleOutlined, PauseCircleFilled } from "@ant-design/icons";
import { phaseLook } from "@/ui/Phase";
import { useCommonText } from "@/ui/text";
import type { State } from "./model/states";
import styles from "./runs.module.css";
import { useText } from "./text";

export function stateColour(state: State): string {
  if (state === "Planned") return "var(--line-strong)";
  return phaseLook(state === "Suspended" ? "Pending" : state).colour;
}

export function useStateName(): (state: State) => string {
  const t = useText();
  const common = useCommonText();
  return (state) => (state === "Planned" || state === "Suspended" ? t(`state.${state}`) : common(`phase.${state}`));
}

/** Only a picture: the state's name must be said beside it. */
export function StateIcon({ state }: { state: State }) {
  const own = { Planned: MinusCircleOutlined, Suspended: PauseCircleFilled };
  const Icon = state === "Planned" || state === "Suspended" ? own[state] : phaseLook(state).Icon;
  return <Icon aria-hidden style={{ color: stateColour(state) }} />;
}

export function StateCounts({ counts }: { counts: [State, number][] }) {
  const nameOf = useStateName();
  return (
    <span className={styles.counts}>
      {counts.map(([state, count]) => (
        <span key={state} title={`${nameOf(state)}: ${count}`} style={{ color: stateColour(state) }}>
          <StateIcon state={state} />
          {count.toLocaleString("en")}
        </span>
      ))}
    </span>
  );
}
