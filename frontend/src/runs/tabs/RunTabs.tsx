import { ArrowRightOutlined, BarChartOutlined } from "@ant-design/icons";
import { Button, Tabs } from "antd";
import { lazy, Suspense, useEffect } from "react";
import { useCurveCount } from "@/results/curves/queries";
import { useAddress } from "@/ui/address";
import { CodeEditor } from "@/ui/CodeEditor";
import { Empty, ErrorBoundary, Loaded, Loading } from "@/ui/states";
import { useRunPage } from "../context";
import { RunGraph } from "../graph/RunGraph";
import type { RunView } from "../model/types";
import { progressKey, useVisualizationCount, useWorkflowText } from "../queries";
import { useText } from "../text";
import { Gantt } from "./Gantt";
import { RunValues } from "./RunValues";
import styles from "./tabs.module.css";
import { Timeline } from "./Timeline";

const RunResults = lazy(async () => ({ default: (await import("@/results/RunResults")).RunResults }));
const RunUsage = lazy(async () => ({ default: (await import("@/monitoring/RunUsage")).RunUsage }));
const TABS = ["graph", "gantt", "timeline", "results", "usage", "values", "yaml"] as const;

/** `ready` says that the stream and the outline have answered. */
export function RunTabs({ view, ready }: { view: RunView; ready: boolean }) {
  const t = useText();
  const { run, tree } = useRunPage();
  const [search, change] = useAddress();
  const tab = TABS.find((each) => each === search.get("tab")) ?? "graph";
  const live = run.finished_at === null;
  const { count: visualizations, more } = useVisualizationCount(run);
  const curves = useCurveCount({ runId: run.id, live }, run.started_at !== null);
  const charts = visualizations + curves;

  // `?then=results` turns to the results at the end, unless the user is looking at something else by then.
  const due = search.get("then") === "results" && run.phase === "Succeeded";
  const occupied = search.has("tab") || search.has("task");
  useEffect(() => {
    if (due) change({ then: null, ...(!occupied && { tab: "results" }) });
  }, [due, occupied, change]);

  function content() {
    if (tab === "values") return <RunValues view={view} />;
    if (tab === "yaml") return <WorkflowText />;
    if (tab === "results") {
      return (
        <div className={styles.sheet}>
          <RunResults runId={run.id} live={live} refreshKey={progressKey(run)} />
        </div>
      );
    }
    if (tab === "usage") {
      return (
        <div className={styles.sheet}>
          <RunUsage runId={run.id} ended={run.finished_at !== null} />
        </div>
      );
    }
    if (!ready) return <Loading />;
    if (tab === "timeline") return <Timeline />;
    if (!tree.top.length) return <Empty title={t("graph.empty")} description={t("graph.emptyHint")} />;
    return tab === "gantt" ? <Gantt /> : <RunGraph />;
  }

  const items = TABS.map((key) => ({
    key,
    label: (
      <>
        {t(`tabs.${key}`)}
        {key === "results" && charts > 0 && (
          <span aria-hidden className={styles.count}>
            {charts}
            {more && "+"}
          </span>
        )}
      </>
    ),
  }));
  return (
    <>
      <Tabs className={styles.tabs} activeKey={tab} items={items} onChange={(tab) => change({ tab }, { push: true })} />
      <div className={styles.body}>
        <ErrorBoundary key={tab}>
          <Suspense fallback={<Loading />}>{content()}</Suspense>
        </ErrorBoundary>
        {tab === "graph" && charts > 0 && (
          <Button
            type="primary"
            shape="round"
            className={styles.invitation}
            icon={<BarChartOutlined aria-hidden />}
            onClick={() => change({ tab: "results" }, { push: true })}
          >
            {t(live ? "tabs.seeLive" : "tabs.seeCharts")}
            <ArrowRightOutlined aria-hidden />
          </Button>
        )}
      </div>
    </>
  );
}

function WorkflowText() {
  const t = useText();
  const query = useWorkflowText(useRunPage().run);
  return (
    <Loaded query={query}>{(text) => <CodeEditor fill language="yaml" label={t("tabs.yaml")} value={text} />}</Loaded>
  );
}
