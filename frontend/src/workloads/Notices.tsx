import { ClockCircleOutlined } from "@ant-design/icons";
import { Banner } from "@/ui/Banner";
import { KeepButton } from "./Actions";
import { useKindName } from "./kinds";
import { isChanging, type Workload } from "./queries";
import { useText } from "./text";
import { useIdleText } from "./wording";
import { LOOKS } from "./WorkloadPhase";

const TONES = { Pending: "warning", Starting: "warning", Failed: "danger" } as const;

/** Why it waits, failed or stopped, or that it is about to be stopped. `opens` says that the page will go on to it. */
export function Notices({ workload, opens }: { workload: Workload; opens: boolean }) {
  const t = useText();
  const idle = useIdleText(workload);
  const program = useKindName()(workload.kind);
  const { phase, cause, next_step: nextStep } = workload;
  const { Icon, colour } = LOOKS[phase];
  const about = { label: t("cause"), icon: <Icon aria-hidden style={{ color: colour }} /> };

  if (workload.is_warned && idle) {
    const clock = <ClockCircleOutlined aria-hidden style={{ color: "var(--warning)" }} />;
    return (
      <Banner quiet label={t("idle.label")} tone="warning" icon={clock} cause={idle}>
        {workload.is_mine && <KeepButton workload={workload} />}
      </Banner>
    );
  }
  if (cause) {
    const tone = phase in TONES ? TONES[phase as keyof typeof TONES] : "plain";
    return <Banner {...about} tone={tone} cause={cause} nextStep={nextStep} />;
  }
  if (!opens || !isChanging(workload)) return null;
  return <Banner {...about} tone="info" cause={t("starting", { program })} nextStep={t("goesOn")} />;
}
