import { Button, Progress } from "antd";
import { useState } from "react";
import { formatNumber } from "@/monitoring/amounts";
import { Confirm } from "@/ui/Confirm";
import { useReportError } from "@/ui/errors";
import { FormDialog } from "@/ui/FormDialog";
import { Section } from "@/ui/Page";
import { useNeedsRole } from "@/ui/role";
import { Sentence } from "@/ui/Sentence";
import { useCommonText } from "@/ui/text";
import { colourOf } from "../charts/lines";
import { type Rollout, rolloutOf } from "../form/draft";
import { ROLLOUT_FIELDS, RolloutFields } from "../form/RolloutFields";
import { RevisionMark, Role, Split, Subject } from "../marks";
import { type Revision, type Service, useSteering } from "../queries";
import styles from "../services.module.css";
import { useText } from "../text";

interface RevisionProps {
  service: Service;
  revision: Revision;
}

export function LiveRevisions({ service }: { service: Service }) {
  const t = useText();
  return (
    <Section title={t("split.title")}>
      <div className={styles.live}>
        <Split revisions={service.revisions} />
        <ul aria-label={t("split.live")}>
          {service.revisions.map((revision) => (
            <LiveRevision key={revision.number} service={service} revision={revision} />
          ))}
        </ul>
      </div>
    </Section>
  );
}

function LiveRevision({ service, revision }: RevisionProps) {
  const t = useText();
  const { number, role, rollout, provider, cause, ready_replicas: ready, wanted_replicas: wanted } = revision;
  const percent = formatNumber(rollout.percent);
  const notes = [
    role === "shadow" && t("split.copies", { percent }),
    role === "canary" && revision.traffic_percent !== rollout.percent && t("split.once", { percent }),
    role === "canary" && rollout.header && t("split.byHeader", { ...rollout.header }),
    (role === "canary" || role === "next") &&
      rollout.max_error_percent !== null &&
      t("split.guarded", { percent: rollout.max_error_percent }),
    revision.scaled_by !== "cubeyard" && t("split.delegated"),
    provider,
  ];
  return (
    <li aria-label={`${t("revision")} ${number}`}>
      <strong className="numeric">{role === "shadow" ? "–" : `${formatNumber(revision.traffic_percent)}%`}</strong>
      <div>
        <div className={styles.named}>
          <RevisionMark number={number}>
            <Subject revision={revision} />
          </RevisionMark>
          <Role role={role} />
        </div>
        <small>{notes.filter(Boolean).join(" · ")}</small>
        {cause && (
          <small data-cause>
            <Sentence text={cause} />
          </small>
        )}
      </div>
      <div>
        <small className="numeric">{t("replicas.ready", { ready, wanted })}</small>
        <Progress
          aria-label={t("replicas.title")}
          size={{ height: 4 }}
          showInfo={false}
          status={ready < wanted ? "active" : "normal"}
          strokeColor={colourOf(number)}
          percent={(100 * ready) / Math.max(ready, wanted, 1)}
        />
      </div>
      <div className={styles.steering}>{role !== "stable" && <Steering service={service} revision={revision} />}</div>
    </li>
  );
}

function Steering({ service, revision }: RevisionProps) {
  const t = useText();
  const [needsRole, onError] = [useNeedsRole(), useReportError()];
  const { promotion, withdrawal } = useSteering(service, revision.number);
  const [adjusting, setAdjusting] = useState(false);
  const { number, role } = revision;
  return (
    <>
      {role !== "next" && (
        <>
          <Button size="small" onClick={() => setAdjusting(true)} {...needsRole}>
            {t("split.adjust")}
          </Button>
          <Confirm
            title={t("split.promoteTitle", { number })}
            description={t("split.promoteHelp")}
            okText={t("split.promote")}
            okButtonProps={{}}
            onConfirm={() => promotion.mutate(undefined, { onError })}
          >
            <Button size="small" color="primary" variant="outlined" loading={promotion.isPending} {...needsRole}>
              {t("split.promote")}
            </Button>
          </Confirm>
        </>
      )}
      <Confirm
        title={t("split.withdrawTitle", { number })}
        description={t("split.withdrawHelp")}
        okText={t("split.withdraw")}
        placement="topRight"
        onConfirm={() => withdrawal.mutate(undefined, { onError })}
      >
        <Button size="small" loading={withdrawal.isPending} {...needsRole}>
          {t("split.withdraw")}
        </Button>
      </Confirm>
      {adjusting && <AdjustDialog service={service} revision={revision} onClose={() => setAdjusting(false)} />}
    </>
  );
}

function AdjustDialog({ service, revision, onClose }: RevisionProps & { onClose: () => void }) {
  const [t, common] = [useText(), useCommonText()];
  const { adjusting } = useSteering(service, revision.number);
  const [rollout, setRollout] = useState<Rollout>(revision.rollout);
  return (
    <FormDialog
      width={680}
      title={t("split.adjustTitle", { number: revision.number })}
      okText={common("save")}
      request={adjusting}
      fields={ROLLOUT_FIELDS}
      onSubmit={() => adjusting.mutate(rolloutOf(rollout), { onSuccess: onClose })}
      onClose={onClose}
    >
      <RolloutFields value={rollout} onChange={setRollout} refusal={adjusting.error} />
    </FormDialog>
  );
}
