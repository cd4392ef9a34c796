import { PoweroffOutlined } from "@ant-design/icons";
import { type Look, phaseLook, StateTag } from "@/ui/Phase";
import type { Workload } from "./queries";
import { useText } from "./text";

export const LOOKS: Record<Workload["phase"], Look> = {
  Pending: phaseLook("Pending"),
  Starting: phaseLook("Running"),
  Running: phaseLook("Succeeded"),
  Stopping: { ...phaseLook("Skipped"), Icon: phaseLook("Running").Icon },
  Stopped: { ...phaseLook("Skipped"), Icon: PoweroffOutlined },
  Failed: phaseLook("Failed"),
};

export function WorkloadPhase({ phase }: { phase: Workload["phase"] }) {
  return <StateTag phase={phase} look={LOOKS[phase]} name={useText()(`phase.${phase}`)} />;
}
