import { formatDuration } from "@/ui/format";
import { useNow } from "@/ui/time";
import type { Workload } from "./queries";
import { GPU, GPU_MEMORY } from "./setup";
import { useText } from "./text";

const SHORT_NAMES = new Map([
  [GPU, "GPU"],
  [GPU_MEMORY, "VRAM"],
]);

/** Such as "2 CPU · 4Gi · 1 GPU". */
export function resourcesText({ resources: { cpu, memory, ...others } }: Pick<Workload, "resources">): string {
  const rest = Object.entries(others).map(([name, amount]) => `${amount} ${SHORT_NAMES.get(name) ?? name}`);
  return [cpu && `${cpu} CPU`, memory, ...rest].filter(Boolean).join(" · ");
}

export function placeText({ cluster, group }: Record<"cluster" | "group", string | null>): string | null {
  return group ? `${cluster} / ${group}` : cluster;
}

/** The folder that a TensorBoard shows, or the task that a terminal is for. */
export function subjectText({ options: { folder, task } }: Workload): string | undefined {
  return [folder, task].find((each) => typeof each === "string");
}

/** When it stops if nothing happens in it. After the warning, that counts down. */
export function useIdleText({ stops_at: at, is_warned: isWarned }: Workload): string | undefined {
  const t = useText();
  const now = useNow(at ? (isWarned ? 1000 : 30_000) : null);
  if (!at) return undefined;
  const left = Date.parse(at) - now;
  if (left < 1000) return t("idle.due");
  const minutes = Math.round(left / 60_000);
  if (isWarned || !minutes) return t("idle.warning", { time: formatDuration(left).replace(/\.\d/, "") });
  return t("idle.stopsIn", { time: formatDuration(minutes * 60_000).replace(/ 0 \w+$/, "") });
}
