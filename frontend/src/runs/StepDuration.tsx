import { formatDuration } from "@/ui/format";
import { useNow } from "@/ui/time";
import { spanOf } from "./model/states";
import type { Step } from "./model/tree";
import { useText } from "./text";

/** How long it has worked, or if it never started, waited, unless the cache spared it both. */
export function StepDuration({ step }: { step: Step }) {
  const t = useText();
  const span = spanOf(step);
  const now = useNow(span && !span.finished ? 1000 : null);
  if (!span) return null;
  if (step.node?.cached) return <span>{t("cached")}</span>;
  return <span className="numeric">{formatDuration((span.finished ?? now) - (span.started ?? span.created))}</span>;
}
