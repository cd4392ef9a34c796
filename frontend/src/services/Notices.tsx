import { Button } from "antd";
import { useState } from "react";
import { useAddress } from "@/ui/address";
import { Banner } from "@/ui/Banner";
import { useCommonText } from "@/ui/text";
import { LOOKS } from "./marks";
import type { Service } from "./queries";
import { useText } from "./text";

const TONES = {
  Ready: "info",
  RollingOut: "info",
  Waiting: "warning",
  Degraded: "warning",
  ScaledToZero: "plain",
  Stopped: "plain",
  Failed: "danger",
} as const;

function iconOf(state: Service["state"]) {
  const { Icon, colour } = LOOKS[state];
  return <Icon aria-hidden style={{ color: colour }} />;
}

/** Why it is in its state, and a rollout that failed while the old revision went on serving. */
export function Notices({ service }: { service: Service }) {
  const [t, common] = [useText(), useCommonText()];
  const [, change] = useAddress();
  const [dismissed, dismiss] = useState<number>();
  const { state, cause, next_step: nextStep, failed_rollout: failure } = service;
  const logOf = (revision?: number) => (
    <Button
      size="small"
      onClick={() => change({ tab: "replicas", revision: revision?.toString(), replica: null }, { push: true })}
    >
      {t("showLog")}
    </Button>
  );
  return (
    <>
      {cause && (
        <Banner label={t("cause")} tone={TONES[state]} icon={iconOf(state)} cause={cause} nextStep={nextStep}>
          {(state === "Failed" || state === "Degraded") && logOf()}
        </Banner>
      )}
      {failure && failure.revision !== dismissed && (
        <Banner
          label={t("failedRollout")}
          tone="danger"
          icon={iconOf("Failed")}
          cause={failure.message}
          nextStep={[failure.cause, failure.next_step].filter(Boolean).join(" ")}
        >
          {logOf(failure.revision)}
          <Button size="small" type="text" onClick={() => dismiss(failure.revision)}>
            {common("close")}
          </Button>
        </Banner>
      )}
    </>
  );
}
