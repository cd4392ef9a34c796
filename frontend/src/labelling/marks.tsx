import {
  CheckCircleFilled,
  CheckCircleOutlined,
  ClockCircleOutlined,
  RightCircleOutlined,
  RobotOutlined,
  RollbackOutlined,
} from "@ant-design/icons";
import type { CSSProperties } from "react";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { type Look, StateTag } from "@/ui/Phase";
import styles from "./labelling.module.css";
import { type Annotation, type Counts, type Label, type State, STATES } from "./queries";
import { useText } from "./text";

const LOOKS: Record<State, Look> = {
  open: { Icon: ClockCircleOutlined, colour: "var(--quiet)", tint: "var(--hover)" },
  skipped: { Icon: RightCircleOutlined, colour: "var(--quiet)", tint: "var(--hover)" },
  returned: { Icon: RollbackOutlined, colour: "var(--warning)", tint: "var(--warning-soft)" },
  labelled: { Icon: CheckCircleOutlined, colour: "var(--accent)", tint: "var(--accent-soft)" },
  accepted: { Icon: CheckCircleFilled, colour: "var(--success)", tint: "var(--success-soft)" },
};

export const percent = (score: number | null | undefined) => (score == null ? "" : `${Math.round(score * 100)}%`);

export const modelOf = ({ service, model }: Annotation) => [service, model].filter(Boolean).join(" · ");

/** Sets `--label` to a label's colour, and `--on-label` to one that reads on it. */
export function tint(label: Label | undefined): CSSProperties {
  const colour = label?.colour ?? "#475569";
  const channel = (at: number) => parseInt(colour.slice(at, at + 2), 16);
  const light = 0.299 * channel(1) + 0.587 * channel(3) + 0.114 * channel(5) > 150;
  return { "--label": colour, "--on-label": light ? "#000" : "#fff" } as CSSProperties;
}

export function LabelName({ label }: { label: Label | undefined }) {
  return (
    <span className={styles.labelName} style={tint(label)}>
      <span className="truncate" title={label?.name}>
        {label?.name}
      </span>
    </span>
  );
}

/** Says that an annotation is a model's, or was until a person confirmed it. Of any other it says nothing. */
export function ModelMark({ annotation, iconOnly }: { annotation: Annotation; iconOnly?: boolean }) {
  const [t, { source, score }] = [useText(), annotation];
  if (source !== "model" && source !== "confirmed") return null;
  const said = t(`source.${source}`, { model: modelOf(annotation) });
  return (
    <span className={styles.modelMark} title={said}>
      <RobotOutlined aria-label={said} />
      {source === "confirmed" ? <CheckCircleOutlined aria-hidden /> : !iconOnly && percent(score)}
    </span>
  );
}

export function ItemState({ state }: { state: State }) {
  return <StateTag phase={state} look={LOOKS[state]} name={useText()(`state.${state}`)} />;
}

export function StateBar({ counts }: { counts: Counts }) {
  return (
    <div aria-hidden className={styles.bar}>
      {STATES.filter((state) => state !== "open" && counts[state]).map((state) => (
        <i
          key={state}
          style={{
            width: `${(100 * (counts[state] ?? 0)) / counts.total}%`,
            background: state === "skipped" ? "var(--line-strong)" : LOOKS[state].colour,
          }}
        />
      ))}
    </div>
  );
}

export function Completion({ counts }: { counts: Counts }) {
  return (
    <div className={styles.completion}>
      {useText()("done", { done: counts.done.toLocaleString(), total: counts.total.toLocaleString() })}
      <StateBar counts={counts} />
    </div>
  );
}

export function splitReference(reference: string): [name: string, version: string] {
  const [name = "", version = "latest"] = reference.split("@");
  return [name, version];
}

export function DatasetLink({ reference }: { reference: string }) {
  return <Link to={paths.datasetVersion(useProject().name, ...splitReference(reference))}>{reference}</Link>;
}
