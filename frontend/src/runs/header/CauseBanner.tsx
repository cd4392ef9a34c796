import { Button } from "antd";
import { useMemo } from "react";
import { DebugButton } from "@/terminal/DebugButton";
import { Banner } from "@/ui/Banner";
import { useRunPage } from "../context";
import { LogBuffer } from "../log/buffer";
import { isDebuggable, type LogSource, logSourceOf, presentNode } from "../model/attempts";
import { hasFailed, isSearching } from "../model/states";
import { findStep, referenceOf } from "../model/tree";
import { useLastLines } from "../queries";
import { StateIcon } from "../StateMark";
import { useText } from "../text";
import styles from "./header.module.css";

const SHOWN_LINES = 5;

/** Why the run waits or failed, and what to do about it. */
export function CauseBanner() {
  const t = useText();
  const { run, tree, nodes, select } = useRunPage();
  const failed = hasFailed(run);
  const paused = run.suspended && !run.finished_at;
  const cause = run.cause ?? (paused ? t("cause.paused") : null);
  if (!cause) return null;

  const step = findStep(tree, run.cause_node_id);
  const node = step && presentNode(step);
  const log = failed && node ? logSourceOf(node, nodes) : undefined;
  // The server's next step is a command here, where there is a button.
  const held = run.reason === "Suspended" || !run.cause;
  const nextStep = held ? t(paused ? "cause.resume" : "cause.approve") : run.next_step;
  return (
    <Banner
      label={t("cause.label")}
      tone={failed ? "danger" : isSearching(run) ? "info" : "warning"}
      icon={<StateIcon state={failed ? "Failed" : held ? "Suspended" : isSearching(run) ? "Running" : "Pending"} />}
      cause={cause}
      nextStep={isSearching(run) ? null : nextStep}
      aside={log && <LastLines runId={run.id} source={log} />}
    >
      {step && (
        <Button size="small" onClick={() => select(referenceOf(step))}>
          {t("cause.showTask")}
        </Button>
      )}
      {failed && node && isDebuggable(node) && (
        <DebugButton request={() => ({ run: run.id, task: node.id, attempt: node.attempt })} />
      )}
    </Banner>
  );
}

function LastLines({ runId, source: { node, container } }: { runId: string; source: LogSource }) {
  const t = useText();
  const culprit = node.gang?.members.find(hasFailed)?.name;
  const text = useLastLines({ run: runId, node: node.id, attempt: node.attempt, container: culprit ?? container }).data;
  const shown = useMemo(() => {
    const buffer = new LogBuffer();
    buffer.append({ offset: 0, next_offset: 0, text: text ?? "" });
    return buffer.plain.slice(0, buffer.lineCount).slice(-SHOWN_LINES).join("\n").trimEnd();
  }, [text]);
  if (!shown) return null;
  return (
    <figure className={styles.lastLines} aria-label={t("cause.lastLines")} tabIndex={0}>
      <pre>{shown}</pre>
    </figure>
  );
}
