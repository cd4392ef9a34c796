import { CloseOutlined } from "@ant-design/icons";
import { Button, Tabs } from "antd";
import { type KeyboardEvent, lazy, Suspense, useMemo, useState } from "react";
import { useCurveCount } from "@/results/curves/queries";
import { DebugButton } from "@/terminal/DebugButton";
import { useAddress } from "@/ui/address";
import { CodeEditor } from "@/ui/CodeEditor";
import { Empty, ErrorBoundary, Loaded, Loading } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { useRunPage } from "../context";
import { attemptsOf, isDebuggable, logSourceOf, presentNode, taskOf } from "../model/attempts";
import { awaitsApproval, spanOf, spanOfNode, stateOf, stateOfNode } from "../model/states";
import { ancestorsOf, referenceOf, type Step } from "../model/tree";
import type { RunNode } from "../model/types";
import { isLocal, useManifest } from "../queries";
import { stateColour, StateIcon, useStateName } from "../StateMark";
import { useText } from "../text";
import { GangMembers, GangSummary } from "./GangMembers";
import { Members } from "./Members";
import styles from "./panel.module.css";
import { PartialRuns } from "./PartialRuns";
import { TaskPod } from "./TaskPod";
import { AttemptChoice, TaskCause, TaskTimes } from "./TaskSummary";
import { TaskTerminal } from "./TaskTerminal";
import { TaskValues } from "./TaskValues";

const LogViewer = lazy(() => import("../log/LogViewer"));
const RunResults = lazy(async () => ({ default: (await import("@/results/RunResults")).RunResults }));
const TaskUsage = lazy(async () => ({ default: (await import("@/monitoring/TaskUsage")).TaskUsage }));
const TaskStudy = lazy(() => import("@/studies/TaskStudy"));
const RESULT_OUTPUTS = ["mlpipeline-ui-metadata", "mlpipeline-metrics"];

export function TaskPanel({ step }: { step: Step }) {
  const t = useText();
  const common = useCommonText();
  const { run, nodes, select } = useRunPage();
  const [search] = useAddress();
  const task = taskOf(step);
  const attempts = useMemo(() => attemptsOf(task, nodes), [task, nodes]);
  const node = attempts.find((each) => String(each.number) === search.get("node")) ?? presentNode(step);
  const state = node ? stateOfNode(node) : stateOf(step);
  const span = node ? spanOfNode(node) : spanOf(step);
  const stateName = useStateName()(state);
  const around = ancestorsOf(task).findLast((each) => each.kind !== "retry");
  // Between two attempts, the task itself says what it waits for.
  const explained = task.node?.cause && !task.node.finished_at && node === attempts.at(-1) ? task.node : node;

  function closeOnEscape(event: KeyboardEvent<HTMLElement>) {
    const target = event.target as HTMLElement;
    if (event.key === "Escape" && event.currentTarget.contains(target) && !target.matches("input")) select(null);
  }

  return (
    <aside className={styles.panel} aria-label={t("panel.label")} onKeyDown={closeOnEscape}>
      <header className={styles.header}>
        <div className={styles.title}>
          {around && (
            <button type="button" className={`${styles.around} truncate`} onClick={() => select(referenceOf(around))}>
              {around.name} /
            </button>
          )}
          <h2 className="truncate" title={task.name}>
            {task.name}
          </h2>
          <span className={styles.state} style={{ color: state === "Planned" ? undefined : stateColour(state) }}>
            <StateIcon state={state} /> {stateName}
          </span>
          <Button
            type="text"
            size="small"
            aria-label={common("close")}
            icon={<CloseOutlined aria-hidden />}
            onClick={() => select(null)}
          />
        </div>
        {span && state !== "Skipped" && state !== "Omitted" && <TaskTimes span={span} />}
        {node?.gang && <GangSummary gang={node.gang} />}
        {explained && <TaskCause node={explained} />}
        {node && ((node.type === "Suspend" && !awaitsApproval(node)) || node.gang?.framework === "ray") && (
          <Suspense>
            <TaskStudy runId={run.id} nodeId={node.id} live={!node.finished_at} />
          </Suspense>
        )}
        <div className={styles.controls}>
          {node && attempts.length > 1 && <AttemptChoice task={task} attempts={attempts} shown={node} />}
          {node && isDebuggable(node) && (
            <DebugButton request={() => ({ run: run.id, task: node.id, attempt: node.attempt })} />
          )}
          <PartialRuns step={step} />
        </div>
      </header>
      <TaskViews step={step} node={node} />
    </aside>
  );
}

function TaskViews({ step, node }: { step: Step; node: RunNode | undefined }) {
  const t = useText();
  const { run, nodes, tree } = useRunPage();
  const [search, change] = useAddress();
  const holder = node?.replaced ? undefined : (tree.byNodeId.get(node?.id ?? "") ?? step);
  const isTask = node?.type === "Pod" || node?.type === "Container";
  /** The node whose terminal was opened. Its shell goes on behind the other views. */
  const [entered, setEntered] = useState<number>();
  const hasTerminal = isTask && entered === node.number;
  const logged = { runId: run.id, nodeId: node?.id, attempt: node?.attempt, live: !node?.finished_at };
  const curves = useCurveCount(logged, node !== undefined && node.type !== "Skipped");
  const offered = {
    log: isTask && !node.cached,
    gang: Boolean(node?.gang),
    members: Boolean(holder?.children.length),
    values: node !== undefined && node.type !== "Skipped" && node.type !== "TaskGroup",
    results: curves > 0 || node?.artifacts.some((name) => RESULT_OUTPUTS.includes(name)),
    usage: node?.type === "Pod" && !node.cached && node.started_at !== null,
    manifest: node !== undefined && node.type !== "Skipped",
    pod: isTask && !isLocal(run) && !node.cached,
    terminal: hasTerminal || (isTask && (!node.finished_at || search.get("view") === "terminal")),
  };
  const views = (Object.keys(offered) as (keyof typeof offered)[]).filter((view) => offered[view]);
  // While a gang has no log, its members say what it waits for.
  const first = node?.gang && !node.logs.length ? "gang" : views[0];
  const view = views.find((each) => each === search.get("view")) ?? first;
  if (!view) return <Empty title={t(node || run.finished_at ? "panel.didNotRun" : "panel.notStarted")} />;
  if (view === "terminal" && !hasTerminal) setEntered(node?.number);

  function content() {
    if (view === "terminal") return null;
    if (view === "members" || !node) return holder && <Members step={holder} />;
    if (view === "gang") return node.gang && <GangMembers node={node} gang={node.gang} />;
    if (view === "manifest") return <Manifest runId={run.id} node={node} />;
    if (view === "pod") return <TaskPod node={node} />;
    if (view === "usage") {
      return (
        <div className={styles.sheet}>
          <TaskUsage runId={run.id} nodeId={node.id} attempt={node.attempt} ended={node.finished_at !== null} />
        </div>
      );
    }
    if (view === "log") {
      const source = logSourceOf(node, nodes);
      if (source) return <LogViewer runId={run.id} source={source} />;
      return <Empty title={t(node.finished_at ? "log.never" : "log.notYet")} />;
    }
    return (
      <div className={styles.sheet}>
        {view === "values" ? (
          <TaskValues runId={run.id} node={node} />
        ) : (
          <RunResults {...logged} refreshKey={node.phase} />
        )}
      </div>
    );
  }

  const label = (key: typeof view) => t(key === "members" && holder?.kind === "loop" ? "panel.items" : `panel.${key}`);
  return (
    <>
      <Tabs
        size="small"
        className={styles.tabs}
        activeKey={view}
        items={views.map((key) => ({ key, label: label(key) }))}
        onChange={(view) => change({ view })}
      />
      <ErrorBoundary key={`${view} ${node?.number}`}>
        <Suspense fallback={<Loading />}>{content()}</Suspense>
      </ErrorBoundary>
      {hasTerminal && (
        <div key={node.number} className={styles.kept} hidden={view !== "terminal"}>
          <ErrorBoundary>
            <Suspense fallback={<Loading />}>
              <TaskTerminal node={node} />
            </Suspense>
          </ErrorBoundary>
        </div>
      )}
    </>
  );
}

function Manifest({ runId, node }: { runId: string; node: RunNode }) {
  const t = useText();
  const query = useManifest(runId, node);
  return (
    <Loaded query={query}>
      {(text) => <CodeEditor fill language="yaml" label={t("panel.manifest")} value={text} />}
    </Loaded>
  );
}
