import {
  AimOutlined,
  ApartmentOutlined,
  CalendarOutlined,
  ClockCircleOutlined,
  CloudServerOutlined,
  CopyOutlined,
  ExperimentOutlined,
  FieldTimeOutlined,
  ImportOutlined,
  OrderedListOutlined,
  TagOutlined,
  UserOutlined,
} from "@ant-design/icons";
import { Progress } from "antd";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import { useText as useAppText } from "@/app/text";
import { DatasetsOfRun } from "@/lineage/DatasetsOfRun";
import { Fact, Facts } from "@/ui/Facts";
import { phaseLook } from "@/ui/Phase";
import { Duration, formatInstant, Time } from "@/ui/time";
import { useRunPage } from "../context";
import type { Step } from "../model/tree";
import type { RunView } from "../model/types";
import { isLocal, originOf, usePipelineOf } from "../queries";
import { useText } from "../text";

function SlotFact() {
  const label = useAppText()("slot");
  const { id, project, labels } = useRunPage().run;
  const [schedule, seconds] = [Number(labels["cubeyard/schedule"]), Number(labels["cubeyard/slot"])];
  if (!(schedule > 0 && seconds > 0)) return null;
  return (
    <Fact icon={<ClockCircleOutlined />} label={label}>
      <Link to={paths.slot(project, schedule, seconds, { run: id })}>
        {label} {formatInstant(seconds * 1000)}
      </Link>
    </Fact>
  );
}

function TrialFact() {
  const t = useAppText();
  const { project, labels } = useRunPage().run;
  const [study, trial] = [Number(labels["cubeyard/study"]), Number(labels["cubeyard/trial"])];
  if (!(study > 0 && trial >= 0)) return null;
  return (
    <Fact icon={<AimOutlined />} label={t("studies")}>
      <Link to={paths.study(project, study, { trial })}>{t("trial", { number: trial })}</Link>
    </Fact>
  );
}

export function RunFacts({ view, connected }: { view: RunView; connected: boolean }) {
  const t = useText();
  const { run, tree } = useRunPage();
  const origin = originOf(run);
  const clonedFrom = view.resubmitted_from;
  const group = run.queue?.group ?? view.group;
  const pipeline = usePipelineOf(run).data;
  // The server counts only the tasks made so far, and none that a failure has left out.
  const uncounted = ({ node, children }: Step) => (node ? node.phase === "Omitted" : !children.length);
  const ahead = run.phase === "Succeeded" ? 0 : tree.top.filter(uncounted).length;
  const { ended } = run.progress;
  const cached = [...tree.byKey.values()].filter((step) => step.node?.cached && step.parent?.kind !== "retry").length;
  // Only a step that the platform carries out uses or publishes a dataset.
  const steps = [...tree.byKey.values()].filter(({ node }) => node?.type === "Suspend" && node.finished_at).length;
  const total = run.progress.total + (tree.byNodeId.size ? ahead : 0);
  const ring = (
    <Progress
      type="circle"
      size={13}
      showInfo={false}
      strokeWidth={18}
      percent={total ? (100 * ended) / total : 0}
      strokeColor={phaseLook(run.phase).colour}
    />
  );
  return (
    <Facts connected={connected}>
      {!(run.queue && total === 0) && (
        <Fact icon={ring} label={t("header.progress")}>
          <span className="numeric">{t("header.tasksEnded", { ended, count: total })}</span>
          {cached > 0 && ` · ${t("header.cachedTasks", { cached })}`}
          {run.attempt > 1 && ` · ${t("header.attempt", { attempt: run.attempt })}`}
        </Fact>
      )}
      <Fact icon={<FieldTimeOutlined />} label={t("duration")}>
        <Duration from={run.started_at} to={run.finished_at} />
      </Fact>
      <Fact icon={<CalendarOutlined />} label={t("header.created")}>
        <Time at={run.created_at} />
      </Fact>
      {run.display_name && (
        <Fact icon={<TagOutlined />} label={t("header.workflow")}>
          {run.name}
        </Fact>
      )}
      {run.creator && (
        <Fact icon={<UserOutlined />} label={t("header.creator")}>
          {run.creator}
        </Fact>
      )}
      {!isLocal(run) && (
        <Fact icon={<CloudServerOutlined />} label={t("header.place")}>
          {run.queue ? group : run.cluster}
          {!run.queue && group && group !== run.cluster && ` / ${group}`}
          {run.priority !== 0 && ` · ${t("header.priority", { priority: run.priority })}`}
        </Fact>
      )}
      {run.queue && (
        <Fact icon={<OrderedListOutlined />} label={t("header.queue")}>
          <span className="numeric">{t("header.queued", { place: run.queue.place, length: run.queue.length })}</span>
        </Fact>
      )}
      {run.experiment && (
        <Fact icon={<ExperimentOutlined />} label={t("header.experiment")}>
          <Link to={paths.runs(run.project, { experiment: run.experiment })}>{run.experiment}</Link>
        </Fact>
      )}
      {origin && pipeline && (
        <Fact icon={<ApartmentOutlined />} label={t("header.pipeline")}>
          <Link to={paths.pipeline(run.project, origin.id, { version: origin.version })}>
            {pipeline.name} · v{origin.version}
          </Link>
          {origin.part && ` · ${t("header.partial")}`}
        </Fact>
      )}
      {origin && pipeline === null && (
        <Fact icon={<ApartmentOutlined />} label={t("header.pipeline")}>
          {t("header.pipelineDeleted")}
        </Fact>
      )}
      {steps > 0 && <DatasetsOfRun run={run.id} moment={`${steps} ${run.phase}`} />}
      <SlotFact />
      <TrialFact />
      {origin?.sourceRun && (
        <Fact icon={<ImportOutlined />} label={t("header.source")}>
          <Link to={paths.run(run.project, origin.sourceRun)}>
            {t("header.inputsOf", { id: origin.sourceRun.slice(0, 8) })}
          </Link>
        </Fact>
      )}
      {clonedFrom && (
        <Fact icon={<CopyOutlined />} label={t("header.original")}>
          <Link to={paths.run(run.project, clonedFrom)}>{t("header.cloneOf", { id: clonedFrom.slice(0, 8) })}</Link>
        </Fact>
      )}
    </Facts>
  );
}
