import {
  CheckCircleFilled,
  ClockCircleOutlined,
  CloseCircleFilled,
  ExclamationCircleFilled,
  LoadingOutlined,
  MinusCircleOutlined,
  RightCircleOutlined,
} from "@ant-design/icons";
import { useCommonText } from "./text";
import styles from "./ui.module.css";

const LOOKS = {
  Pending: { Icon: ClockCircleOutlined, colour: "var(--warning)", tint: "var(--warning-soft)" },
  Running: { Icon: LoadingOutlined, colour: "var(--accent)", tint: "var(--accent-soft)" },
  Succeeded: { Icon: CheckCircleFilled, colour: "var(--success)", tint: "var(--success-soft)" },
  Failed: { Icon: CloseCircleFilled, colour: "var(--danger)", tint: "var(--danger-soft)" },
  Error: { Icon: ExclamationCircleFilled, colour: "var(--danger)", tint: "var(--danger-soft)" },
  Skipped: { Icon: RightCircleOutlined, colour: "var(--quiet)", tint: "var(--hover)" },
  Stopped: { Icon: MinusCircleOutlined, colour: "var(--quiet)", tint: "var(--hover)" }, // of a gang's member
  Omitted: { Icon: MinusCircleOutlined, colour: "var(--quiet)", tint: "var(--hover)" },
};

function known(phase: string): keyof typeof LOOKS {
  return phase in LOOKS ? (phase as keyof typeof LOOKS) : "Pending";
}

export function phaseLook(phase: string) {
  return LOOKS[known(phase)];
}

export function hasEnded(phase: string): boolean {
  return phase !== "Pending" && phase !== "Running";
}

export function PhaseIcon({ phase }: { phase: string }) {
  const { Icon, colour } = phaseLook(phase);
  return <Icon aria-label={useCommonText()(`phase.${known(phase)}`)} style={{ color: colour }} />;
}

export function PhaseTag({ phase }: { phase: string }) {
  return <StateTag phase={phase} look={phaseLook(phase)} name={useCommonText()(`phase.${known(phase)}`)} />;
}

export type Look = ReturnType<typeof phaseLook>;

/** For states that are not a run's. */
export function StateTag({ phase, look: { Icon, colour, tint }, name }: { phase: string; look: Look; name: string }) {
  return (
    <span className={styles.phase} style={{ color: colour, background: tint }} data-phase={phase}>
      <Icon aria-hidden />
      {name}
    </span>
  );
}
