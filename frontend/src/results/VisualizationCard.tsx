import { ExportOutlined } from "@ant-design/icons";
import { Alert, Button, Tooltip } from "antd";
import { useMemo } from "react";
import { apiUrl } from "@/api/client";
import { Markdown } from "@/ui/Markdown";
import { Card } from "./Card";
import { ConfusionMatrix } from "./ConfusionMatrix";
import type { TaskVisualizations, Visualization } from "./queries";
import { ResultTable } from "./ResultTable";
import styles from "./results.module.css";
import { curvesOf, RocChart } from "./RocChart";
import { useText } from "./text";

interface VisualizationCardProps {
  runId: string;
  task: TaskVisualizations;
  visualization: Visualization;
}

export function VisualizationCard({
  runId,
  task,
  visualization: { index, title: given, content },
}: VisualizationCardProps) {
  const t = useText();
  const title = given ?? t(`type.${content.type}`);
  switch (content.type) {
    case "confusion_matrix":
      return <ConfusionMatrix title={title} matrix={content} />;
    case "roc":
      return <RocCard title={title} all={task.visualizations} />;
    case "table":
      return <ResultTable title={title} table={content} />;
    case "markdown":
      return (
        <Card title={title}>
          <div className={styles.notes} tabIndex={0}>
            <Markdown>{content.text}</Markdown>
          </div>
        </Card>
      );
    case "web-app": {
      const path = { run: runId, node: task.node_id, index };
      const route = "/api/v1/runs/{run}/nodes/{node}/visualizations/{index}/page";
      return <PageCard title={title} address={apiUrl(route, path, { attempt: task.attempt })} />;
    }
    case "tensorboard":
      return null; // these have a list of their own, which knows them while the task runs
    case "problem": {
      const about = given ?? content.declared_type;
      const heading = t("malformed", { number: index + 1 }) + (about ? ` (${about})` : "");
      return <Alert showIcon type="warning" className={styles.fault} title={heading} description={content.cause} />;
    }
  }
}

/** All the curves of a task share one chart. */
function RocCard({ title, all }: { title: string; all: Visualization[] }) {
  const t = useText();
  const curves = useMemo(() => curvesOf(all), [all]);
  const several = all.filter(({ content }) => content.type === "roc").length > 1;
  return (
    <Card title={several ? t("compare.curves") : title}>
      <RocChart curves={curves} />
    </Card>
  );
}

function PageCard({ title, address }: { title: string; address: string }) {
  const t = useText();
  const actions = (
    <span className={styles.cardActions}>
      <small className="truncate">{t("sandboxed")}</small>
      <Tooltip title={t("openAlone")}>
        <Button
          type="text"
          size="small"
          href={address}
          target="_blank"
          aria-label={t("openAlone")}
          icon={<ExportOutlined />}
        />
      </Tooltip>
    </span>
  );
  return (
    <Card wide flush title={title} actions={actions}>
      <div className={styles.frame}>
        <iframe title={title} src={address} sandbox="allow-scripts" referrerPolicy="no-referrer" loading="lazy" />
      </div>
    </Card>
  );
}
