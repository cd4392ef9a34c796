import { Segmented } from "antd";
import { useMemo, useState } from "react";
import { useRunPage } from "../context";
import { countByState, type State, stateOf } from "../model/states";
import { referenceOf, type Step } from "../model/tree";
import { StateIcon, useStateName } from "../StateMark";
import { StepDuration } from "../StepDuration";
import { useText } from "../text";
import { VirtualList } from "../VirtualList";
import styles from "./panel.module.css";

/** All that a loop or a group holds, by state: the way to the three failures among 10,000 items. */
export function Members({ step }: { step: Step }) {
  const t = useText();
  const nameOf = useStateName();
  const { select } = useRunPage();
  const [chosen, setChosen] = useState<State | "all">("all");
  const counts = useMemo(() => countByState(step.children), [step]);
  const filter = counts.some(([state]) => state === chosen) ? chosen : "all";
  const shown = useMemo(
    () => step.children.filter((each) => filter === "all" || stateOf(each) === filter),
    [step, filter],
  );
  const options = [
    { value: "all" as const, label: `${t("panel.all")} ${step.children.length}` },
    ...counts.map(([state, count]) => ({ value: state, label: `${nameOf(state)} ${count}` })),
  ];
  return (
    <>
      <div className={styles.filter}>
        <Segmented<State | "all"> size="small" value={filter} onChange={setChosen} options={options} />
      </div>
      <VirtualList key={filter} items={shown} label={t("panel.members")} rowHeight={34}>
        {(member) => (
          <button
            type="button"
            className={styles.member}
            aria-label={`${member.name}: ${nameOf(stateOf(member))}`}
            onClick={() => select(referenceOf(member))}
          >
            <StateIcon state={stateOf(member)} />
            <span className="truncate">{member.name}</span>
            <StepDuration step={member} />
          </button>
        )}
      </VirtualList>
    </>
  );
}
