import { Select } from "antd";
import { formatDuration } from "@/ui/format";
import { Sentence } from "@/ui/Sentence";
import { formatInstant, useNow } from "@/ui/time";
import { useRunPage } from "../context";
import { barOf } from "../model/gantt";
import { awaitsApproval, hasFailed, isSearching, type Span, stateOfNode } from "../model/states";
import { referenceOf, type Step } from "../model/tree";
import type { RunNode } from "../model/types";
import { StateIcon } from "../StateMark";
import { useText } from "../text";
import styles from "./panel.module.css";

export function TaskTimes({ span }: { span: Span }) {
  const t = useText();
  const { waited, worked } = barOf(span, span.created, useNow(span.finished ? null : 1000), []);
  const facts = [
    [t(span.started ? "panel.started" : "panel.queued"), formatInstant(span.started ?? span.created)],
    [t("panel.ended"), span.finished ? formatInstant(span.finished) : "–"],
    [t("waited"), formatDuration(waited)],
    [t("worked"), span.started ? formatDuration(worked) : "–"],
  ];
  return (
    <dl className={styles.times}>
      {facts.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd className="numeric">{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function TaskCause({ node }: { node: RunNode }) {
  const t = useText();
  const clause = node.cached ? t("panel.fromCache") : (node.cause ?? node.message);
  if (!clause || isSearching(node)) return null; // a search has its study shown instead
  const nextStep = awaitsApproval(node) ? t("cause.approve") : node.next_step;
  const tone = hasFailed(node) ? "failed" : node.finished_at ? "plain" : "waiting";
  return (
    <div className={styles.cause} data-tone={tone}>
      <p>
        <Sentence text={clause} />
      </p>
      {nextStep && (
        <div className="quiet">
          <Sentence text={nextStep} />
        </div>
      )}
    </div>
  );
}

export function AttemptChoice({ task, attempts, shown }: { task: Step; attempts: RunNode[]; shown: RunNode }) {
  const t = useText();
  const { select } = useRunPage();
  const options = attempts.map((node, index) => ({
    value: node.number,
    label: (
      <>
        <StateIcon state={stateOfNode(node)} /> {t("panel.attempt", { number: index + 1, total: attempts.length })}
        {node.replaced && <span className="quiet"> · {t("panel.replaced")}</span>}
      </>
    ),
  }));
  return (
    <Select
      size="small"
      aria-label={t("panel.attempts")}
      value={shown.number}
      options={options}
      popupMatchSelectWidth={false}
      onChange={(number) => select(referenceOf(task), number === attempts.at(-1)?.number ? undefined : number)}
    />
  );
}
