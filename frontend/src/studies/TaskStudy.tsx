import { AimOutlined } from "@ant-design/icons";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import { TrialBar, useProgressText } from "./marks";
import { formatScore } from "./model";
import { useStudiesOfRun } from "./queries";
import styles from "./studies.module.css";
import { useText } from "./text";

/** In a task's panel: the study that the task has started, if any. */
export default function TaskStudy({ runId, nodeId, live }: { runId: string; nodeId: string; live: boolean }) {
  const [t, progress] = [useText(), useProgressText()];
  const study = useStudiesOfRun(runId, live).data?.items.find(({ task }) => task?.node_id === nodeId);
  if (!study) return null;
  const { best_trial: best, objectives } = study;
  return (
    <div className={styles.ofTask}>
      <Link to={paths.study(study.project, study.id)} className="truncate">
        <AimOutlined aria-hidden /> {t("studyNamed", { name: study.name })}
      </Link>
      <span className="quiet numeric truncate">
        {progress(study)}
        {best && ` · ${t("best.title")} ${objectives[0]?.metric} ${formatScore(best.values[0])}`}
      </span>
      <TrialBar study={study} />
    </div>
  );
}
