import { Button, Drawer } from "antd";
import { lazy, Suspense } from "react";
import { useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { ValueList } from "@/runs/panel/ValueList";
import { Section } from "@/ui/Page";
import { Sentence } from "@/ui/Sentence";
import { Duration, formatInstant } from "@/ui/time";
import { StateMark } from "./marks";
import type { Study, Trial } from "./model";
import styles from "./studies.module.css";
import { RerunButton } from "./StudyActions";
import { useText } from "./text";

const CurvesCard = lazy(async () => ({ default: (await import("./charts/CurvesCard")).CurvesCard }));

interface TrialDrawerProps {
  study: Study;
  trial: Trial;
  version: number;
  onClose: () => void;
}

export function TrialDrawer({ study, trial, version, onClose }: TrialDrawerProps) {
  const t = useText();
  const navigate = useNavigate();
  const { number, run_id: run, cause } = trial;
  const entries = (values: object) => Object.entries(values).map(([name, value]) => ({ name, value: String(value) }));
  const buttons = (
    <div className={styles.buttons}>
      {run && <Button onClick={() => void navigate(paths.run(study.project, run))}>{t("trials.openRun")}</Button>}
      <RerunButton study={study} trial={number}>
        {t("trials.rerun")}
      </RerunButton>
    </div>
  );
  return (
    <Drawer open size={560} title={t("trial", { number })} extra={buttons} onClose={onClose}>
      <div className={styles.drawer}>
        <div className={styles.buttons}>
          <StateMark state={trial.state} />
          <span className="quiet numeric">
            {formatInstant(trial.started_at)} · <Duration from={trial.started_at} to={trial.finished_at} />
            {trial.outside_key && ` · ${trial.outside_key}`}
          </span>
        </div>
        {cause && (
          <p data-state={trial.state}>
            <Sentence text={cause} />
          </p>
        )}
        <Section title={t("parameters")}>
          <ValueList entries={entries(trial.parameters)} />
        </Section>
        {Object.keys(trial.metrics).length > 0 && (
          <Section title={t("metrics")}>
            <ValueList entries={entries(trial.metrics)} />
          </Section>
        )}
        {trial.last_step !== null && (
          <Suspense>
            <CurvesCard study={study} version={version} only={number} />
          </Suspense>
        )}
      </div>
    </Drawer>
  );
}
