import { CaretRightOutlined } from "@ant-design/icons";
import { Button, Table, Tooltip, type TableColumnsType } from "antd";
import { useState } from "react";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import { useCan, useProject } from "@/app/session";
import { runTitle } from "@/ui/format";
import { PhaseIcon } from "@/ui/Phase";
import { useCommonText } from "@/ui/text";
import { Time } from "@/ui/time";
import styles from "./pages.module.css";
import { PipelineMenu } from "./PipelineMenu";
import type { Pipeline } from "./queries";
import { RunDialog } from "./RunDialog";
import { useText } from "./text";
import { VersionTags } from "./VersionTags";

export function PipelineTable({ pipelines }: { pipelines: Pipeline[] }) {
  const [t, common] = [useText(), useCommonText()];
  const project = useProject().name;
  const mayRun = useCan("developer");
  const [running, setRunning] = useState<Pipeline>();
  const columns: TableColumnsType<Pipeline> = [
    {
      key: "name",
      title: common("name"),
      render: (_, { id, name, description }) => (
        <div className={styles.stack}>
          <Link to={paths.pipeline(project, id)} title={name} className={`${styles.name} truncate`}>
            {name}
          </Link>
          {description && (
            <small className="truncate" title={description}>
              {description}
            </small>
          )}
        </div>
      ),
    },
    { key: "runs", title: t("list.runs"), width: 170, render: (_, each) => <RecentRuns runs={each.recent_runs} /> },
    {
      key: "version",
      title: t("list.version"),
      width: 180,
      render: (_, { latest }) => (
        <div className={styles.stack}>
          <span className={styles.inline}>
            v{latest.number} <VersionTags version={latest} />
          </span>
          <small>{t("tasks", { count: latest.task_count })}</small>
        </div>
      ),
    },
    {
      key: "saved",
      title: t("list.saved"),
      width: 160,
      render: (_, { latest }) => (
        <div className={styles.stack}>
          <Time at={latest.created_at} />
          <small className="truncate">{latest.author}</small>
        </div>
      ),
    },
    {
      key: "actions",
      title: <span className="offscreen">{t("list.actions")}</span>,
      width: 150,
      render: (_, pipeline) => (
        <div className={styles.rowActions}>
          <Button
            icon={<CaretRightOutlined aria-hidden />}
            aria-label={t("list.runNamed", { name: pipeline.name })}
            title={mayRun ? undefined : common("needsDeveloper")}
            disabled={!mayRun}
            onClick={() => setRunning(pipeline)}
          >
            {t("run.button")}
          </Button>
          <PipelineMenu pipeline={pipeline} version={pipeline.latest} inList />
        </div>
      ),
    },
  ];
  return (
    <>
      <Table
        rowKey="id"
        size="medium"
        className={styles.table}
        tableLayout="fixed"
        scroll={{ x: 860 }}
        pagination={false}
        columns={columns}
        dataSource={pipelines}
      />
      {running && (
        <RunDialog
          open
          pipelineId={running.id}
          version={running.latest.number}
          name={running.name}
          onClose={() => setRunning(undefined)}
        />
      )}
    </>
  );
}

/** The newest comes first. */
function RecentRuns({ runs }: { runs: Pipeline["recent_runs"] }) {
  const t = useText();
  const project = useProject().name;
  const [newest] = runs;
  if (!newest) return <span className="quiet">{t("list.neverRun")}</span>;
  return (
    <div className={styles.stack}>
      <span className={styles.recent}>
        {runs.map(({ id, phase, created_at, ...named }) => (
          <Tooltip
            key={id}
            title={
              <>
                {runTitle(named)} · <Time at={created_at} />
              </>
            }
          >
            <Link to={paths.run(project, id)}>
              <span className="offscreen">{runTitle(named)}</span>
              <PhaseIcon phase={phase} />
            </Link>
          </Tooltip>
        ))}
      </span>
      <small>
        <Time at={newest.created_at} />
      </small>
    </div>
  );
}
