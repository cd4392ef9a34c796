import { MoonOutlined, PoweroffOutlined } from "@ant-design/icons";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { formatNumber } from "@/monitoring/amounts";
import { type Look, phaseLook, StateTag } from "@/ui/Phase";
import { colourOf } from "./charts/lines";
import type { Replica, Revision, ServiceSummary } from "./queries";
import styles from "./services.module.css";
import { useText } from "./text";
import { subjectOf } from "./wording";

const QUIET = phaseLook("Stopped");
export const LOOKS: Record<ServiceSummary["state"], Look> = {
  Ready: phaseLook("Succeeded"),
  RollingOut: phaseLook("Running"),
  Waiting: phaseLook("Pending"),
  ScaledToZero: { ...QUIET, Icon: MoonOutlined },
  Degraded: { ...phaseLook("Pending"), Icon: phaseLook("Error").Icon },
  Stopped: { ...QUIET, Icon: PoweroffOutlined },
  Failed: phaseLook("Failed"),
};
const PHASE_LOOKS: Record<Replica["phase"] | Revision["phase"], Look> = {
  Pending: LOOKS.Waiting,
  Starting: LOOKS.RollingOut,
  Ready: LOOKS.Ready,
  Serving: LOOKS.Ready,
  Draining: { ...QUIET, Icon: LOOKS.RollingOut.Icon },
  Stopped: QUIET,
  Retired: QUIET,
  Failed: LOOKS.Failed,
};

export function ServiceState({ state }: Pick<ServiceSummary, "state">) {
  return <StateTag phase={state} look={LOOKS[state]} name={useText()(`states.${state}`)} />;
}

/** Of a revision or a replica. */
export function Phase({ phase }: { phase: keyof typeof PHASE_LOOKS }) {
  return <StateTag phase={phase} look={PHASE_LOOKS[phase]} name={useText()(`phases.${phase}`)} />;
}

export function Role({ role }: Pick<Revision, "role">) {
  return (
    <span className={styles.role} data-role={role}>
      {useText()(`roles.${role}`)}
    </span>
  );
}

/** Its colour and number, and then what it is given. */
export function RevisionMark({ number, children }: { number: number; children?: ReactNode }) {
  return (
    <span className={styles.mark}>
      <i aria-hidden style={{ background: colourOf(number) }} />
      <b className="numeric">#{number}</b> <span className="truncate">{children}</span>
    </span>
  );
}

/** What a revision runs, which leads to its model. */
export function Subject({ revision }: { revision: Revision }) {
  const project = useProject().name;
  const [{ model, version }, text] = [revision, subjectOf(revision)];
  if (model && version)
    return (
      <Link to={paths.modelVersion(project, model, version)} title={text}>
        {text}
      </Link>
    );
  return (
    <span title={text} className={revision.spec.model ? undefined : "mono"}>
      {text}
    </span>
  );
}

export function Split({ revisions }: { revisions: Revision[] }) {
  const t = useText();
  const served = revisions.filter((each) => each.traffic_percent > 0);
  const shares = served.map((each) => `#${each.number} ${formatNumber(each.traffic_percent)}%`).join(", ");
  return (
    <div role="img" aria-label={`${t("split.title")}: ${shares || "–"}`} title={shares} className={styles.split}>
      {served.map(({ number, traffic_percent: share }) => (
        <i key={number} style={{ flexGrow: share, background: colourOf(number) }} />
      ))}
    </div>
  );
}
