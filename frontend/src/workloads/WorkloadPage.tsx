import { DeleteOutlined, LockOutlined } from "@ant-design/icons";
import { Tabs } from "antd";
import { lazy, Suspense, useEffect } from "react";
import { Link, Navigate, useLocation, useNavigate, useParams } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { useText as useAppText } from "@/app/text";
import { LastSave, SaveButton } from "@/images/ShellSaves";
import { Installation } from "@/notebooks/Installation";
import tabs from "@/runs/tabs/tabs.module.css";
import { useAddress } from "@/ui/address";
import { useReportError } from "@/ui/errors";
import { Page } from "@/ui/Page";
import { Empty, ErrorBoundary, Loaded, Loading } from "@/ui/states";
import { Actions } from "./Actions";
import { destinationOf } from "./destination";
import { hasProgram } from "./kinds";
import { Notices } from "./Notices";
import { Progress } from "./Progress";
import { useLiveWorkload, useVerb, useWorkload, type Workload, type WorkloadEvent } from "./queries";
import { useText } from "./text";
import { WorkloadFacts } from "./WorkloadFacts";
import { WorkloadPhase } from "./WorkloadPhase";
import styles from "./workloads.module.css";

const WorkloadTerminal = lazy(() => import("@/terminal/WorkloadTerminal"));
const TABS = ["terminal", "timeline"] as const;

export function WorkloadPage() {
  const project = useProject().name;
  const { search } = useLocation();
  return (
    <Loaded query={useWorkload(useParams().workload ?? "")}>
      {(workload) =>
        workload.project === project ? (
          <LivePage key={workload.id} workload={workload} />
        ) : (
          <Navigate replace to={paths.workload(workload.project, workload.id) + search} />
        )
      }
    </Loaded>
  );
}

function LivePage({ workload }: { workload: Workload }) {
  const t = useText();
  const places = useAppText();
  const navigate = useNavigate();
  const [search] = useAddress();
  const { id, project, kind, url, phase, is_mine: isMine } = workload;
  const { events, connected, deleted } = useLiveWorkload(id);
  const list = kind.startsWith("image-") ? "images" : "notebooks";
  const above = { label: places(list), to: paths[list](project) };
  const isOwnShell = isMine && kind === "image-shell";

  // In this very tab, which no browser blocks, and in this page's place, so that Back does not lead here and on again.
  const opens = search.has("open") && isMine && hasProgram(kind);
  const destination = opens && url && destinationOf(url, search.get("next"), location.origin);
  useEffect(() => void (destination && location.replace(destination)), [destination]);

  if (deleted) {
    return (
      <Empty icon={<DeleteOutlined />} title={t("deleted", { name: workload.name })}>
        <Link to={above.to}>{above.label}</Link>
      </Empty>
    );
  }
  return (
    <Page
      fill
      title={workload.name}
      trail={[above]}
      badge={
        <span role="status" aria-label={t("state")} className={styles.badge}>
          <WorkloadPhase phase={phase} />
        </span>
      }
      description={<WorkloadFacts workload={workload} connected={connected} />}
      actions={
        <>
          {isOwnShell && phase === "Running" && <SaveButton shell={id} />}
          <Actions onItsPage workload={workload} onDeleted={() => void navigate(above.to)} />
        </>
      }
    >
      <Notices workload={workload} opens={opens} />
      {isOwnShell && <LastSave shell={id} />}
      <ErrorBoundary>
        <Body workload={workload} events={events} />
      </ErrorBoundary>
    </Page>
  );
}

function Body({ workload, events }: { workload: Workload; events: WorkloadEvent[] }) {
  const t = useText();
  const [search, change] = useAddress();
  const starting = useVerb(workload.id);
  const onError = useReportError();
  if (!workload.is_mine) {
    return <Empty icon={<LockOutlined />} title={t("theirs.title")} description={t("theirs.help")} />;
  }
  const progress = <Progress workload={workload} events={events} />;
  if (!workload.has_console || workload.phase !== "Running") {
    return (
      <>
        {workload.reason === "ProgramMissing" && workload.way === "process" && (
          <div className={styles.offer}>
            <Installation program={workload.kind} onInstalled={() => starting.mutate("start", { onError })} />
          </div>
        )}
        {progress}
      </>
    );
  }
  const tab = TABS.find((each) => each === search.get("tab")) ?? "terminal";
  return (
    <>
      <Tabs
        className={tabs.tabs}
        activeKey={tab}
        items={TABS.map((key) => ({ key, label: t(`tabs.${key}`) }))}
        onChange={(tab) => change({ tab })}
      />
      <Suspense fallback={<Loading />}>
        {tab === "terminal" ? <WorkloadTerminal key={workload.start} id={workload.id} /> : progress}
      </Suspense>
    </>
  );
}
