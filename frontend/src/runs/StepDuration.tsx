import { formatDuration } from "@/ui/format";
import { useNow } from "@/ui/time";
import { spanOf } from "./model/states";
import type { Step } from "./model/tree";

/** How long it has worked, or if it never started, waited. */
export function StepDuration({ step }: { step: Step }) {
  const span = spanOf(step);
  const now = useNow(span && !span.finished ? 1000 : null);
  if (!span) return null;
  return <span className="numeric">{formatDuration((span.finished ?? now) - (span.started ?? span.created))}</span>;
}
