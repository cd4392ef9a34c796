import { Splitter } from "antd";
import { useEffect, useState } from "react";
import { useParams } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { ExpiryNotice } from "@/cleanup/RunRetention";
import { runTitle } from "@/ui/format";
import { Page } from "@/ui/Page";
import { PhaseTag } from "@/ui/Phase";
import { ErrorBoundary, Loaded } from "@/ui/states";
import { RunPageContext, useRunPageState } from "./context";
import { CauseBanner } from "./header/CauseBanner";
import { RunActions } from "./header/RunActions";
import { RunFacts } from "./header/RunFacts";
import type { PlannedTask } from "./model/plan";
import type { RunView } from "./model/types";
import { isCompiledFromCode } from "./model/values";
import { TaskPanel } from "./panel/TaskPanel";
import { usePlan, useRun } from "./queries";
import { RunRedirect } from "./RunRedirect";
import styles from "./runs.module.css";
import { RunTabs } from "./tabs/RunTabs";
import { useText } from "./text";
import { useLiveRun } from "./useLiveRun";

const NO_PLAN: PlannedTask[] = [];

export function RunPage() {
  const reference = useParams().run ?? "";
  const project = useProject().name;
  const query = useRun(reference);
  return (
    <Loaded query={query}>
      {(run) =>
        run.id === reference && run.project === project ? (
          <LiveRunPage key={run.id} view={run} refresh={query.refetch} />
        ) : (
          <RunRedirect />
        )
      }
    </Loaded>
  );
}

function LiveRunPage({ view, refresh }: { view: RunView; refresh: () => unknown }) {
  const t = useText();
  const { live, connected } = useLiveRun(view.id, view.attempt);
  const plan = usePlan(view.id);
  const run = live.run && live.run.attempt >= view.attempt ? live.run : view;
  const state = useRunPageState(run, live, plan.data ?? NO_PLAN, isCompiledFromCode(view));
  const [panelWidth, setPanelWidth] = useState<number | string>("42%");

  // The stream has neither the run's outputs nor the group that admitted it.
  const outdated = (run.finished_at !== null && view.finished_at === null) || (!run.queue && Boolean(view.queue));
  useEffect(() => void (outdated && refresh()), [outdated, refresh]);

  const { selected } = state;
  return (
    <RunPageContext value={state}>
      <Page
        fill
        title={runTitle(run)}
        trail={[{ label: t("runs"), to: paths.runs(run.project) }]}
        badge={
          <span role="status" aria-label={t("header.state")} className={styles.badge}>
            <PhaseTag phase={run.phase} />
          </span>
        }
        description={<RunFacts view={view} connected={connected} />}
        actions={<RunActions view={view} />}
      >
        <ExpiryNotice run={run} />
        <CauseBanner />
        <Splitter className={styles.split} onResize={(sizes) => setPanelWidth(sizes[1] ?? 0)}>
          <Splitter.Panel className={styles.column} min={280}>
            <RunTabs view={view} ready={live.run !== undefined && !plan.isPending} />
          </Splitter.Panel>
          {selected && (
            <Splitter.Panel className={styles.column} size={panelWidth} min={380}>
              <ErrorBoundary key={selected.key}>
                <TaskPanel step={selected} />
              </ErrorBoundary>
            </Splitter.Panel>
          )}
        </Splitter>
      </Page>
    </RunPageContext>
  );
}
