import { LineChartOutlined } from "@ant-design/icons";
import { Tag } from "antd";
import { useAddress } from "@/ui/address";
import { Pager } from "@/ui/Pager";
import { Empty, Loaded } from "@/ui/states";
import { useRunUsage, type Task } from "./queries";
import { TaskUsage } from "./TaskUsage";
import { useText } from "./text";
import styles from "./usage.module.css";
import { UsageTable } from "./UsageTable";

export function RunUsage({ runId, ended }: { runId: string; ended: boolean }) {
  const t = useText();
  const [address, change] = useAddress();
  const cursor = address.get("cursor") ?? undefined;
  return (
    <Loaded query={useRunUsage(runId, ended, cursor)}>
      {({ items, next_cursor }) => {
        const shown = items.find((task) => String(task.node_number) === address.get("chart")) ?? mostTelling(items);
        if (!shown) return <Empty icon={<LineChartOutlined />} title={t(ended ? "noneRan" : "noneYet")} />;
        const { node_id, node_number, attempt, finished_at, label } = shown;
        return (
          <div className={styles.run}>
            <h2 className="truncate">{label}</h2>
            <TaskUsage
              key={node_number}
              runId={runId}
              nodeId={node_id}
              attempt={attempt}
              ended={finished_at !== null}
            />
            {(items.length > 1 || cursor) && (
              <TaskTable tasks={items} shown={shown} onShow={(chart) => change({ chart, cursor })} />
            )}
            <Pager cursor={cursor} next={next_cursor} onChange={(cursor) => change({ cursor, chart: null })} />
          </div>
        );
      }}
    </Loaded>
  );
}

/** One that runs, or else one that ran out of memory, or else the longest. */
function mostTelling(tasks: Task[]): Task | undefined {
  const length = ({ started_at, finished_at }: Task) => Date.parse(finished_at ?? started_at) - Date.parse(started_at);
  const longest = tasks.toSorted((one, other) => length(other) - length(one))[0];
  return tasks.find((task) => !task.finished_at) ?? tasks.findLast((task) => task.out_of_memory) ?? longest;
}

function TaskTable({ tasks, shown, onShow }: { tasks: Task[]; shown: Task; onShow: (number: string) => void }) {
  const t = useText();
  const hasAttempts = tasks.some((task) => task.attempt > 1);
  const rows = tasks.map((task) => ({
    key: String(task.node_number),
    name: task.label,
    tag: hasAttempts && <Tag>{t("attempt", { number: task.attempt })}</Tag>,
    figures: task,
  }));
  return (
    <UsageTable
      label={t("tasks")}
      heading={t("columns.task")}
      shown={String(shown.node_number)}
      {...{ rows, onShow }}
    />
  );
}
