import { Typography } from "antd";
import type { LogFolder } from "@/notebooks/queries";
import { TensorBoardButton } from "@/notebooks/TensorBoardButton";
import { Sentence } from "@/ui/Sentence";
import { Card } from "./Card";
import styles from "./results.module.css";
import { useText } from "./text";

export function TensorBoardCard({ runId, logs }: { runId: string; logs: LogFolder }) {
  const t = useText();
  const { node_id: node, attempt, folder, title, finished, problem } = logs;
  const source = { run: runId, node, attempt, folder };
  return (
    <Card title={title ?? t("type.tensorboard")}>
      <p className={styles.hint}>
        {problem ? <Sentence text={problem} /> : t(finished ? "tensorboard.written" : "tensorboard.growing")}
      </p>
      <div className={styles.logFolder}>
        <Typography.Text copyable className="mono">
          {folder}
        </Typography.Text>
        <TensorBoardButton type="primary" source={source} disabled={Boolean(problem)}>
          {t("tensorboard.open")}
        </TensorBoardButton>
      </div>
    </Card>
  );
}
