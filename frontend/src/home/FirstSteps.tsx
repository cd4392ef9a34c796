import {
  CaretRightFilled,
  CloudUploadOutlined,
  DatabaseOutlined,
  FolderAddOutlined,
  LineChartOutlined,
  PartitionOutlined,
  ScissorOutlined,
  ThunderboltOutlined,
} from "@ant-design/icons";
import { Button, type ButtonProps } from "antd";
import { Link, useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { useProjectClusters } from "@/projects/queries";
import { useReportError } from "@/ui/errors";
import styles from "./home.module.css";
import { useRunSample } from "./queries";
import { useText } from "./text";

const SAMPLE_STEPS = [
  ["load", DatabaseOutlined],
  ["split", ScissorOutlined],
  ["train", ThunderboltOutlined],
  ["evaluate", LineChartOutlined],
] as const;

export function SampleButton(props: ButtonProps) {
  const t = useText();
  const project = useProject().name;
  const navigate = useNavigate();
  const onError = useReportError();
  const sample = useRunSample(project);
  const lacksCluster = useProjectClusters(project).data?.length === 0; // the page says so at its top

  function start() {
    sample.mutate(undefined, {
      onSuccess: ({ run }) => void navigate(paths.run(project, run.id, { then: "results" })),
      onError,
    });
  }

  return (
    <Button
      icon={<CaretRightFilled aria-hidden />}
      loading={sample.isPending}
      disabled={lacksCluster}
      onClick={start}
      {...props}
    >
      {t("sample.run")}
    </Button>
  );
}

export function Welcome() {
  const t = useText();
  return (
    <section className={`panel ${styles.welcome}`}>
      <h2>{t("sample.title")}</h2>
      <p>{t("sample.description")}</p>
      <SampleButton type="primary" size="large" />
      <ol aria-hidden className={styles.flow}>
        {SAMPLE_STEPS.map(([step, Icon]) => (
          <li key={step}>
            <Icon className={styles.icon} />
            {t(`sample.${step}`)}
          </li>
        ))}
      </ol>
    </section>
  );
}

export function FirstSteps() {
  const t = useText();
  const project = useProject().name;
  const steps = [
    ["draw", PartitionOutlined, paths.newPipeline(project)],
    ["upload", CloudUploadOutlined, paths.pipelines(project)],
    ["data", FolderAddOutlined, paths.files(project)],
  ] as const;
  return (
    <div className={styles.steps}>
      {steps.map(([step, Icon, to]) => (
        <Link key={step} to={to} className={`panel ${styles.step}`}>
          <Icon aria-hidden className={styles.icon} />
          <div>
            <strong>{t(`start.${step}`)}</strong>
            <div className="quiet">{t(`start.${step}Help`)}</div>
          </div>
        </Link>
      ))}
    </div>
  );
}
