import { ArrowDownOutlined, ArrowUpOutlined } from "@ant-design/icons";
import { Button } from "antd";
import { Banner } from "@/ui/Banner";
import { formatDuration } from "@/ui/format";
import { Section } from "@/ui/Page";
import { lookOf, TrialBar, useProgressText } from "./marks";
import { formatParameter, formatScore, hasEnded, TRIAL_STATES, type Objective, type Study } from "./model";
import styles from "./studies.module.css";
import { RerunButton } from "./StudyActions";
import { useText } from "./text";

const TONES = {
  running: "info",
  paused: "warning",
  stopping: "warning",
  succeeded: "success",
  failed: "danger",
  stopped: "plain",
} as const;

/** It stays while the study runs, or the page would jump whenever the study waits for a moment. */
export function StudyBanner({ study: { state, cause, next_step, counts } }: { study: Study }) {
  const t = useText();
  if (!cause && state !== "running") return null;
  const { Icon, colour } = lookOf(state === "running" && cause ? "pending" : state);
  return (
    <div className={`panel ${styles.cause}`}>
      <Banner
        label={t("cause")}
        tone={state === "running" && cause ? "warning" : TONES[state]}
        quiet={state === "running"}
        icon={<Icon aria-hidden style={{ color: colour }} />}
        cause={cause ?? t("underWay", { count: counts.running + counts.pending })}
        nextStep={next_step}
      />
    </div>
  );
}

function Direction({ objective: { direction } }: { objective: Objective }) {
  const label = useText()(`direction.${direction}`);
  const Icon = direction === "minimize" ? ArrowDownOutlined : ArrowUpOutlined;
  return <Icon aria-label={label} title={label} className={styles.direction} />;
}

export function BestPanel({ study, onOpen }: { study: Study; onOpen: (trial: number) => void }) {
  const t = useText();
  const { best_trial: best, objectives } = study;
  const actions = best && (
    <div className={styles.buttons}>
      <Button type="link" size="small" onClick={() => onOpen(best.number)}>
        {t("trial", { number: best.number })}
      </Button>
      <RerunButton study={study} trial={best.number} type={hasEnded(study) ? "primary" : "default"}>
        {t("best.rerun")}
      </RerunButton>
    </div>
  );
  return (
    <Section title={t(hasEnded(study) ? "best.trial" : "best.soFar")} actions={actions}>
      <div className={styles.best}>
        <dl className={styles.scores}>
          {objectives.map((objective, index) => (
            <div key={objective.metric}>
              <dt>
                <span className="truncate" title={objective.metric}>
                  {objective.metric}
                </span>
                <Direction objective={objective} />
              </dt>
              <dd className="numeric" title={String(best?.values[index] ?? "")}>
                {formatScore(best?.values[index])}
              </dd>
              {objective.goal !== null && (
                <dd className={styles.note}>{t("best.goal", { goal: formatScore(objective.goal) })}</dd>
              )}
            </div>
          ))}
        </dl>
        {best ? (
          <dl className={styles.parameters} aria-label={t("parameters")}>
            {Object.entries(best.parameters).map(([name, text]) => (
              <div key={name} title={`${name} = ${text}`}>
                <dt className="truncate">{name}</dt>
                <dd className="mono truncate">{formatParameter(text)}</dd>
              </div>
            ))}
          </dl>
        ) : (
          <p className="quiet">{t(hasEnded(study) ? "best.never" : "best.notYet")}</p>
        )}
        {study.best.length > 1 && (
          <p className={styles.note}>
            {t("best.ofFront", { count: study.best.length, metric: objectives[0]?.metric })}
          </p>
        )}
      </div>
    </Section>
  );
}

export function ProgressPanel({ study }: { study: Study }) {
  const [t, progress] = [useText(), useProgressText()];
  const { counts, budget, parallelism } = study;
  const limits = [
    parallelism !== null && t("progress.atOnce", { parallelism }),
    budget.seconds !== null && t("progress.within", { time: formatDuration(budget.seconds * 1000) }),
    budget.failures !== null && t("progress.mayFail", { failures: budget.failures }),
  ].filter(Boolean);
  return (
    <Section title={t("progress.title")} actions={<span className="numeric">{progress(study)}</span>}>
      <div className={styles.progress}>
        <TrialBar study={study} />
        <ul>
          {TRIAL_STATES.filter((state) => counts[state]).map((state) => (
            <li key={state}>
              <i aria-hidden data-state={state} />
              {t(`state.${state}`)} <b className="numeric">{counts[state]}</b>
            </li>
          ))}
        </ul>
        <p className={styles.note}>{study.outside ? t("progress.outside") : limits.join(" · ")}</p>
      </div>
    </Section>
  );
}
