import {
  BranchesOutlined,
  ClusterOutlined,
  ExclamationCircleFilled,
  MoreOutlined,
  RedoOutlined,
  RetweetOutlined,
  StopOutlined,
  ThunderboltOutlined,
  WarningFilled,
} from "@ant-design/icons";
import { Handle, type NodeProps, Position, useViewportStore } from "@xyflow/react";
import { createContext, memo, useContext } from "react";
import { frameworkTitle, sizeOf } from "@/gangs/frameworks";
import { useGangText } from "@/gangs/text";
import { TemplateIcon } from "@/templates/TemplateIcon";
import { HEADER_HEIGHT, type Port, ROW_HEIGHT } from "../model/geometry";
import type { Point, Problem, Spec, Task } from "../model/types";
import { literalArgument } from "../model/values";
import { useFieldName } from "../naming";
import { useText } from "../text";
import { handleOf, ORDER, rowMiddle, type TaskFlowNode } from "./flow";
import styles from "./TaskNode.module.css";

/** Below this zoom the labels cannot be read and the ports cannot be hit. */
export const DETAIL_ZOOM = 0.36;

export const OpenTaskMenu = createContext<((task: string, at: Point) => void) | null>(null);

export function severityOf(problems: readonly Problem[]): Problem["severity"] | undefined {
  return problems.some(({ severity }) => severity === "error") ? "error" : problems[0]?.severity;
}

type Props = NodeProps<TaskFlowNode>;

export const TaskNode = memo(
  function TaskNode({ data, selected, isConnectable }: Props) {
    const far = useViewportStore(({ transform }) => transform[2] < DETAIL_ZOOM);
    const { task, problems } = data;
    return (
      <div
        className={far ? styles.far : styles.node}
        data-task={task.name}
        data-selected={selected}
        data-skipped={task.skip}
        data-severity={severityOf(problems)}
      >
        {far ? task.name : <Details {...data} connectable={isConnectable} />}
      </div>
    );
  },
  // Its place is not its concern, so a drag does not draw it again.
  (one, other) =>
    one.data === other.data && one.selected === other.selected && one.isConnectable === other.isConnectable,
);

function Details({ task, spec, inputs, outputs, problems, connectable }: Props["data"] & { connectable: boolean }) {
  const t = useText();
  const fieldName = useFieldName();
  const openMenu = useContext(OpenTaskMenu);
  const order = { id: ORDER, isConnectable: connectable, className: styles.order, style: { top: HEADER_HEIGHT / 2 } };

  const port = (side: "input" | "output", { name, label, kind, filled }: Port, row: number) => {
    const shown = label || fieldName(name, spec);
    const alone = !(side === "input" ? outputs : inputs)[row];
    const faulty = side === "input" && problems.some(({ field, severity }) => field === name && severity === "error");
    return (
      <div key={`${side} ${name}`} data-port={side} data-label={shown} data-faulty={faulty}>
        <span
          className={styles.label}
          data-alone={alone}
          title={shown}
          style={{ top: rowMiddle(row) - ROW_HEIGHT / 2 }}
        >
          {shown}
        </span>
        <Handle
          id={handleOf(name)}
          type={side === "input" ? "target" : "source"}
          position={side === "input" ? Position.Left : Position.Right}
          isConnectable={connectable}
          className={styles.port}
          style={{ top: rowMiddle(row) }}
          data-kind={kind}
          data-filled={filled}
        />
      </div>
    );
  };

  return (
    <>
      <header
        className={styles.header}
        style={{ height: HEADER_HEIGHT }}
        data-ruled={inputs.length + outputs.length > 0}
      >
        <TemplateIcon spec={spec} size={30} />
        <div className={styles.names}>
          <strong className="truncate" title={task.name}>
            {task.name}
          </strong>
          <small>
            <span className="truncate">{spec?.title || task.template.name}</span>
            <span>v{task.template.version}</span>
          </small>
        </div>
        {openMenu && (
          <button
            type="button"
            className={`${styles.more} nodrag`}
            aria-label={t("taskMenu", { name: task.name })}
            onClick={({ currentTarget }) => {
              const { left, bottom } = currentTarget.getBoundingClientRect();
              openMenu(task.id, { x: left, y: bottom });
            }}
          >
            <MoreOutlined aria-hidden />
          </button>
        )}
      </header>
      <Handle type="target" position={Position.Left} title={t("orderIn")} {...order} />
      <Handle type="source" position={Position.Right} title={t("orderOut")} {...order} />
      {inputs.map((each, row) => port("input", each, row))}
      {outputs.map((each, row) => port("output", each, row))}
      <Badges task={task} spec={spec} problems={problems} />
    </>
  );
}

function Badges({ task, spec, problems }: { task: Task; spec: Spec | undefined; problems: Problem[] }) {
  const [t, gangs] = [useText(), useGangText()];
  const size = spec?.gang ? sizeOf(spec.gang, (name) => literalArgument(task, spec, name)) : undefined;
  const gang = { framework: frameworkTitle(spec?.gang?.framework ?? ""), count: size };
  const badges = [
    {
      on: spec?.gang,
      Icon: ClusterOutlined,
      label: gangs(size ? "size" : "unknownSize", gang),
      count: `× ${size ?? "?"}`,
    },
    { on: task.loop, Icon: RetweetOutlined, label: t("fields.loop") },
    { on: task.condition, Icon: BranchesOutlined, label: t("fields.condition") },
    { on: task.cache, Icon: ThunderboltOutlined, label: t("fields.cache") },
    { on: task.retries > 0, Icon: RedoOutlined, label: t("fields.retries"), count: task.retries },
    { on: task.skip, Icon: StopOutlined, label: t("fields.skip") },
  ].filter(({ on }) => on);
  const severity = severityOf(problems);
  if (!badges.length && !severity) return null;
  return (
    <div className={styles.badges}>
      {badges.map(({ Icon, label, count }) => (
        <span key={label} role="img" aria-label={label} title={label}>
          <Icon aria-hidden />
          {count ?? (badges.length <= (severity ? 1 : 2) && label)}
        </span>
      ))}
      {severity && (
        <span
          role="img"
          className={styles.problems}
          aria-label={t("problemCount", { count: problems.length })}
          title={problems.map(({ message }) => message).join("\n")}
        >
          {severity === "error" ? <ExclamationCircleFilled aria-hidden /> : <WarningFilled aria-hidden />}
          {problems.length}
        </span>
      )}
    </div>
  );
}
