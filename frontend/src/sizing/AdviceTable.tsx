import { Table, Tag, Tooltip, type TableColumnsType } from "antd";
import { formatBytes } from "@/ui/format";
import type { Resource, TaskAdvice } from "./queries";
import styles from "./sizing.module.css";
import { useText } from "./text";

const FIGURES = ["median", "p95", "peak"] as const;
const NOTHING = <span className="quiet">–</span>;
const twoDigits = (amount: number) => String(amount < 100 ? Number(amount.toPrecision(2)) : Math.round(amount));

interface AdviceTableProps {
  tasks: TaskAdvice[];
  resource: Resource;
  minRuns: number;
}

export function AdviceTable({ tasks, resource, minRuns }: AdviceTableProps) {
  const t = useText();
  const figure = (amount: number) => (resource === "cpu" ? `${Math.round(amount * 1000)}m` : formatBytes(amount));
  const columns: TableColumnsType<TaskAdvice> = [
    {
      key: "task",
      title: t("task"),
      render: (_, task) => (
        <div className={styles.task}>
          <span className="truncate" title={task.title}>
            {task.title}
          </span>
          {task.items > 1 && (
            <Tooltip title={t("itemsHelp")}>
              <Tag>{t("items", { items: task.items })}</Tag>
            </Tooltip>
          )}
          {task.is_gang && <Tag>{t("perMember")}</Tag>}
          {task[resource].starved_runs > 0 && (
            <Tag color="warning">{t(`starved.${resource}`, { count: task[resource].starved_runs })}</Tag>
          )}
          {task.obstacle && (
            <Tooltip title={t(`obstacle.${task.obstacle}`)}>
              <Tag>{t("byHand")}</Tag>
            </Tooltip>
          )}
        </div>
      ),
    },
    {
      key: "asks",
      title: t("asks"),
      width: 140,
      render: (_, { [resource]: { request, limit } }) => (
        <>
          {request ?? NOTHING}
          {limit && limit !== request && <small className="quiet"> {t("limit", { limit })}</small>}
        </>
      ),
    },
    {
      key: "recommended",
      title: t("recommended"),
      width: 150,
      render: (_, { [resource]: { recommended, runs } }) =>
        recommended ? (
          <strong>{recommended}</strong>
        ) : (
          <span className="quiet">{t("more", { count: minRuns - runs })}</span>
        ),
    },
    { key: "runs", title: t("runs"), width: 80, align: "right", render: (_, task) => task[resource].runs },
    ...FIGURES.map((name) => ({
      key: name,
      title: t(name),
      width: 104,
      align: "right" as const,
      render: (_: unknown, { [resource]: { [name]: amount } }: TaskAdvice) =>
        amount === null ? NOTHING : figure(amount),
    })),
    {
      key: "saving",
      title: t("saving"),
      width: 250,
      align: "right",
      render: (_, { [resource]: { saving } }) => {
        if (!saving) return NOTHING;
        const amount = t(`hours.${resource}`, {
          hours: Math.abs(saving) < 0.01 ? "< 0.01" : twoDigits(Math.abs(saving)),
        });
        return (
          <span className={saving > 0 ? styles.saved : styles.needed}>
            {saving > 0 ? amount : t("needs", { amount })}
          </span>
        );
      },
    },
  ];
  return (
    <Table
      className="padded"
      size="middle"
      rowKey="template"
      tableLayout="fixed"
      scroll={{ x: 1100 }}
      pagination={false}
      columns={columns}
      dataSource={tasks}
    />
  );
}
