import { DownloadOutlined } from "@ant-design/icons";
import { Alert, Button, Tag } from "antd";
import { useMemo } from "react";
import { apiUrl } from "@/api/client";
import { SERIES } from "@/app/palette";
import shared from "../results.module.css";
import { seriesColour } from "../RocChart";
import { useText } from "../text";
import { CurveGrid } from "./CurveGrid";
import { dashOf, type Source } from "./lines";
import type { Logged, SeriesOf } from "./queries";

const SHOWN_PROBLEMS = 3;

export function RunCurves({ of, logged, onMore }: { of: SeriesOf; logged: Logged; onMore: () => void }) {
  const t = useText();
  const { tasks, more } = logged;
  const sources = useMemo(
    () =>
      tasks.map(({ node_id, task, cached, series }, place): Source => ({
        id: node_id,
        name: cached ? t("curves.cached", { task }) : task,
        colour: seriesColour(place),
        dash: dashOf(Math.floor(place / SERIES.length)),
        series,
      })),
    [tasks, t],
  );
  const faulty = tasks.filter(({ problem }) => problem).slice(0, SHOWN_PROBLEMS);
  const href = apiUrl("/api/v1/runs/{run}/series.csv", { run: of.runId }, { node: of.nodeId, attempt: of.attempt });
  return (
    <CurveGrid
      sources={sources}
      named={tasks.some(({ node_id }) => node_id !== of.nodeId)}
      badge={tasks.some(({ finished }) => !finished) && <Tag color="processing">{t("curves.live")}</Tag>}
      actions={
        <Button size="small" icon={<DownloadOutlined aria-hidden />} href={href} download>
          {t("exportCsv")}
        </Button>
      }
    >
      {faulty.map(({ node_id, task, problem }) => (
        <Alert
          key={node_id}
          showIcon
          type="warning"
          className={shared.fault}
          title={t("metricsOf", { task })}
          description={problem}
        />
      ))}
      {more && <Button onClick={onMore}>{t("curves.moreTasks")}</Button>}
    </CurveGrid>
  );
}
