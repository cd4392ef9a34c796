import { Alert } from "antd";
import { lazy, Suspense, useMemo } from "react";
import { SERIES } from "@/app/palette";
import { MemberSelect, Rank, useChosenMember } from "@/gangs/MemberSelect";
import { useGangText } from "@/gangs/text";
import { Loaded } from "@/ui/states";
import { formatLoad, formatNumber, formatSize } from "./amounts";
import { useTaskUsage, type TaskDetails, type TaskReference } from "./queries";
import { useText } from "./text";
import styles from "./usage.module.css";
import type { Measure } from "./UsageChart";
import { UsageTable } from "./UsageTable";

const UsageChart = lazy(() => import("./UsageChart"));
const [BLUE, ORANGE, GREEN, , PURPLE] = SERIES as [string, string, string, string, string];

export function TaskUsage(reference: TaskReference) {
  return (
    <Loaded query={useTaskUsage(reference)}>
      {(task) => (task.members.length ? <GangUsage gang={task} reference={reference} /> : <Measures task={task} />)}
    </Loaded>
  );
}

function GangUsage({ gang, reference }: { gang: TaskDetails; reference: TaskReference }) {
  const t = useGangText();
  const [chosen, choose] = useChosenMember(gang.members);
  const rows = gang.members.map((member) => ({
    key: member.name,
    name: (
      <>
        <Rank rank={member.rank} /> {member.name}
      </>
    ),
    figures: member,
  }));
  return (
    <div className={`${styles.task} ${styles.gang}`}>
      <header>
        <MemberSelect members={gang.members} />
        {!chosen && <span className="quiet">{t("summed")}</span>}
      </header>
      <Loaded query={useTaskUsage(reference, chosen)}>{(task) => <Measures task={task} />}</Loaded>
      <UsageTable
        label={t("members")}
        heading={t("member")}
        rows={rows}
        shown={chosen}
        onShow={(name) => choose(name === chosen ? null : name)}
      />
    </div>
  );
}

function Measures({ task }: { task: TaskDetails }) {
  const t = useText();
  const measures = useMemo(() => measuresOf(task, t), [task, t]);
  const { note, samples, finished_at, out_of_memory, cpu } = task;
  const isExplained = note !== null && !note.reason.startsWith("Gpu");
  const absence = !finished_at ? "waiting" : cpu.mean === null ? "unmeasured" : "brief";
  return (
    <div className={styles.task}>
      {out_of_memory && !samples.length && <Alert showIcon type="error" title={t("killed")} />}
      {note && <Alert showIcon type="warning" title={t(`notes.${note.reason}`)} />}
      {!samples.length && !isExplained && <p className="quiet">{t(`absent.${absence}`)}</p>}
      <div className={styles.cards}>
        {measures.map((measure) => (
          <MeasureCard key={measure.title} task={task} measure={measure} />
        ))}
      </div>
    </div>
  );
}

function MeasureCard({ task, measure }: { task: TaskDetails; measure: Measure }) {
  const t = useText();
  const { title, format, figures, request, limit } = measure;
  const bounds = (["request", "limit"] as const).filter((bound) => measure[bound] !== null);
  const spoken = [...figures, [t("request"), request] as const, [t("limit"), limit] as const]
    .flatMap(([name, value]) => (value === null ? [] : [`${name} ${format(value)}`]))
    .join(", ");
  return (
    <section className={`panel ${styles.card}`} aria-label={title}>
      <header>
        <h3>{title}</h3>
        <dl>
          {figures.map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd className="numeric">{format(value)}</dd>
            </div>
          ))}
          {bounds.map((bound) => (
            <div key={bound}>
              <dt data-line={bound}>{t(bound)}</dt>
              <dd className="numeric">{format(measure[bound])}</dd>
            </div>
          ))}
        </dl>
      </header>
      {task.samples.some((sample) => measure.mean(sample) !== null) && (
        <Suspense fallback={<div className={styles.chartToCome} />}>
          <UsageChart task={task} measure={measure} label={t("chart", { title, figures: spoken })} />
        </Suspense>
      )}
    </section>
  );
}

function measuresOf({ cpu, memory, gpu, out_of_memory }: TaskDetails, t: ReturnType<typeof useText>): Measure[] {
  const measures: Measure[] = [
    {
      title: t("cores"),
      colour: BLUE,
      request: cpu.request,
      limit: cpu.limit,
      figures: [
        [t("mean"), cpu.mean],
        [t("p95"), cpu.p95],
      ],
      mean: (sample) => sample.cpu,
      peak: (sample) => sample.cpu_peak,
      format: formatNumber,
    },
    {
      title: t("memory"),
      colour: GREEN,
      request: memory.request,
      limit: memory.limit,
      figures: [
        [t("mean"), memory.mean],
        [t("peak"), memory.peak],
      ],
      mean: (sample) => sample.memory,
      peak: (sample) => sample.memory_peak,
      format: formatSize,
      isBytes: true,
      killedAt: out_of_memory ? (memory.limit ?? memory.peak) : null,
    },
  ];
  if (!gpu) return measures;
  const unbounded = { request: null, limit: null };
  return [
    ...measures,
    {
      ...unbounded,
      title: t("gpuLoad", { count: gpu.request }),
      colour: PURPLE,
      figures: [[t("mean"), gpu.mean]],
      mean: (sample) => sample.gpu,
      format: formatLoad,
      most: 1,
    },
    {
      ...unbounded,
      title: t("gpuMemory"),
      colour: ORANGE,
      figures: [[t("peak"), gpu.memory_peak]],
      mean: (sample) => sample.gpu_memory,
      format: formatSize,
      isBytes: true,
    },
  ];
}
