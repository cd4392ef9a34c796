import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { runTitle } from "@/ui/format";
import { Section } from "@/ui/Page";
import { Time } from "@/ui/time";
import styles from "./models.module.css";
import type { Version } from "./queries";
import { useText } from "./text";

type Task = Schemas["LineageTask"];

export function Lineage({ version: { lineage, run_id: runId } }: { version: Version }) {
  const t = useText();
  const { source = "upload", path, run, tasks = [] } = lineage;
  return (
    <Section title={t("lineage.title")}>
      <ol className={styles.lineage} aria-label={t("lineage.title")}>
        <li>
          <h3>
            <small>{t(`lineage.${source}`)}</small>
            {source !== "workspace" ? path : path ? `/workspaces/shared/${path}` : t("lineage.private")}
          </h3>
        </li>
        {tasks.map((task) => (
          <TaskStep key={task.node_id} task={task} tasks={tasks} runId={runId} />
        ))}
        {run && <RunStep run={run} exists={runId !== null} />}
      </ol>
    </Section>
  );
}

function TaskStep({ task, tasks, runId }: { task: Task; tasks: Task[]; runId: string | null }) {
  const [t, project] = [useText(), useProject().name];
  const inputs = (task.inputs ?? []).map(({ name, node_id, output, location }): [string, string] => {
    const maker = tasks.find((each) => each.node_id === node_id);
    return [name, maker ? `${maker.task} › ${output}` : (location ?? t("lineage.inline"))];
  });
  return (
    <li>
      <h3>
        <small>{t("lineage.task")}</small>
        {runId ? <Link to={paths.run(project, runId, { task: task.node_id })}>{task.task}</Link> : task.task}
      </h3>
      <Values entries={[...inputs, ...Object.entries(task.parameters ?? {})]} />
    </li>
  );
}

function RunStep({ run, exists }: { run: Schemas["LineageRun"]; exists: boolean }) {
  const [t, project] = [useText(), useProject().name];
  return (
    <>
      <li>
        <h3>
          <small>{t("lineage.inRun")}</small>
          {exists ? <Link to={paths.run(project, run.id)}>{runTitle(run)}</Link> : runTitle(run)}
        </h3>
        <div className="quiet">
          <Time at={run.created_at} /> ·{" "}
          {[run.creator, run.cluster, !exists && t("lineage.deleted")].filter(Boolean).join(" · ")}
        </div>
        <Values entries={Object.entries(run.parameters ?? {})} />
      </li>
      {run.pipeline && (
        <li>
          <h3>
            <small>{t("lineage.pipeline")}</small>
            <Link to={paths.pipeline(project, run.pipeline.id)}>{run.pipeline.name}</Link>
            <span className="quiet">v{run.pipeline.version}</span>
          </h3>
        </li>
      )}
    </>
  );
}

function Values({ entries }: { entries: [string, string][] }) {
  if (!entries.length) return null;
  return (
    <dl>
      {entries.map(([name, value], place) => (
        <div key={place}>
          <dt className="truncate" title={name}>
            {name}
          </dt>
          <dd className="mono truncate" title={value}>
            {value || "–"}
          </dd>
        </div>
      ))}
    </dl>
  );
}
