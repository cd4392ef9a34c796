import { ClusterOutlined, LeftOutlined, MinusOutlined, PlusOutlined, RightOutlined } from "@ant-design/icons";
import type { NodeProps } from "@xyflow/react";
import { memo } from "react";
import { frameworkTitle } from "@/gangs/frameworks";
import { useGangText } from "@/gangs/text";
import { useCommonText } from "@/ui/text";
import { useRunPage } from "../context";
import { presentNode } from "../model/attempts";
import { canUnfold, PAGE_SIZE, pageCount, pageOf, shownAs } from "../model/folding";
import { countByState, type State, stateOf } from "../model/states";
import { membersOf, referenceOf, type Step } from "../model/tree";
import { StateCounts, StateIcon, useStateName } from "../StateMark";
import { StepDuration } from "../StepDuration";
import { useText } from "../text";
import styles from "./graph.module.css";

export function StepCard({ id }: NodeProps) {
  const { tree, selected, folds, select, toggle } = useRunPage();
  const step = tree.byKey.get(id);
  if (!step) return null;
  const chosen = selected !== undefined && shownAs(selected, folds) === step;
  return <Card step={step} chosen={chosen} select={select} toggle={toggle} />;
}

interface CardProps {
  step: Step;
  chosen: boolean;
  select: (reference: string) => void;
  toggle: (step: Step) => void;
}

/** The tree is rebuilt at each update, but a plain task whose node is the same looks the same. */
function looksTheSame(a: CardProps, b: CardProps): boolean {
  const plain = !a.step.children.length && !b.step.children.length;
  const same = a.step === b.step || (plain && a.step.node === b.step.node && a.step.name === b.step.name);
  return same && a.chosen === b.chosen && a.select === b.select;
}

const Card = memo(function Card({ step, chosen, select, toggle }: CardProps) {
  const t = useText();
  const state = stateOf(step);
  const stateName = useStateName()(state);
  const folded = canUnfold(step);
  return (
    <div className={styles.card} data-state={state} data-chosen={chosen} data-folded={folded} data-step={step.name}>
      <button
        type="button"
        className={styles.face}
        aria-label={`${step.name}: ${stateName}`}
        aria-pressed={chosen}
        title={step.name}
        onClick={() => select(referenceOf(step))}
      >
        <StateIcon state={state} />
        <span className={`${styles.name} truncate`}>{step.name}</span>
        <span className={`${styles.detail} truncate`}>
          {folded && state !== "Planned" ? <Members step={step} /> : <Detail step={step} state={state} />}
        </span>
      </button>
      <GangBadge step={step} />
      {folded && (
        <button
          type="button"
          className={styles.tool}
          aria-label={t("graph.unfold", { name: step.name })}
          title={t("graph.unfold", { name: step.name })}
          onClick={() => toggle(step)}
        >
          <PlusOutlined aria-hidden />
        </button>
      )}
    </div>
  );
}, looksTheSame);

function GangBadge({ step }: { step: Step }) {
  const t = useGangText();
  const gang = presentNode(step)?.gang;
  if (!gang) return null;
  const [framework, count] = [frameworkTitle(gang.framework), gang.members.length];
  return (
    <span role="img" className={styles.gang} aria-label={t("size", { framework, count })}>
      <ClusterOutlined aria-hidden />
      {framework} × {count}
    </span>
  );
}

function Detail({ step, state }: { step: Step; state: State }) {
  const t = useText();
  const stateName = useStateName()(state);
  if (step.node?.cached) return t("cached");
  if (state === "Running" || state === "Succeeded") return <StepDuration step={step} />;
  if (state !== "Failed" && state !== "Error") return stateName;
  return (
    <span>
      {stateName} · <StepDuration step={step} />
    </span>
  );
}

function Members({ step }: { step: Step }) {
  const t = useText();
  const members = membersOf(step);
  const counts = countByState(members);
  const kind = step.kind === "task" ? "group" : step.kind;
  const allCached = members.length > 0 && members.every(({ node }) => node?.cached);
  return (
    <>
      {counts.length < 3 && members.length < 1000 && (
        <span>{allCached ? t("cached") : t(`members.${kind}`, { count: members.length })}</span>
      )}
      <StateCounts counts={counts} />
    </>
  );
}

export function StepFrame({ id }: NodeProps) {
  const t = useText();
  const nameOf = useStateName();
  const { tree, selected, select, toggle } = useRunPage();
  const step = tree.byKey.get(id);
  if (!step) return null;
  const state = stateOf(step);
  return (
    <div className={styles.frame} data-state={state} data-chosen={selected === step} data-step={step.name}>
      <div className={styles.bar}>
        <button
          type="button"
          className={styles.title}
          aria-label={`${step.name}: ${nameOf(state)}`}
          aria-pressed={selected === step}
          title={step.name}
          onClick={() => select(referenceOf(step))}
        >
          <StateIcon state={state} />
          <span className={`${styles.name} truncate`}>{step.name}</span>
          {step.kind === "loop" && <StateCounts counts={countByState(membersOf(step))} />}
        </button>
        {pageCount(step) > 1 && <Pages step={step} />}
        <button
          type="button"
          className={styles.tool}
          aria-label={t("graph.fold", { name: step.name })}
          title={t("graph.fold", { name: step.name })}
          onClick={() => toggle(step)}
        >
          <MinusOutlined aria-hidden />
        </button>
      </div>
    </div>
  );
}

function Pages({ step }: { step: Step }) {
  const t = useText();
  const common = useCommonText();
  const { folds, turn } = useRunPage();
  const page = pageOf(step, folds);
  const total = step.children.length;
  const turner = (to: number, label: string, Icon: typeof LeftOutlined) => (
    <button
      type="button"
      className={styles.tool}
      aria-label={label}
      onClick={() => turn(step, (to + pageCount(step)) % pageCount(step))}
    >
      <Icon aria-hidden />
    </button>
  );
  return (
    <>
      <span className={`${styles.range} numeric`}>
        {t("graph.range", { from: page * PAGE_SIZE + 1, to: Math.min(total, (page + 1) * PAGE_SIZE), total })}
      </span>
      {turner(page - 1, common("previous"), LeftOutlined)}
      {turner(page + 1, common("next"), RightOutlined)}
    </>
  );
}
