import { BranchesOutlined, RetweetOutlined, StepForwardOutlined, WarningFilled } from "@ant-design/icons";
import { Handle, Position, type NodeProps } from "@xyflow/react";
import type { TemplateSpec } from "@/templates/spec";
import { TemplateIcon } from "@/templates/TemplateIcon";
import { useText } from "../text";
import styles from "./graph.module.css";
import type { OutlineNode, PlacedNode } from "./placing";
import { useSpecOf } from "./specs";

const ICONS = { Pod: "container", Suspend: "approval", HTTP: "api", DAG: "block", Steps: "block" };

export function NodeIcon({ outline, spec }: { outline: OutlineNode; spec: TemplateSpec | undefined }) {
  return <TemplateIcon spec={spec ?? { icon: ICONS[outline.type] }} size={32} />;
}

function Marks({ outline, faulty }: PlacedNode["data"]) {
  const t = useText();
  const marks = [
    { shown: outline.loop, Icon: RetweetOutlined, label: t("node.loop") },
    { shown: outline.conditional, Icon: BranchesOutlined, label: t("node.conditional") },
    { shown: outline.skipped, Icon: StepForwardOutlined, label: t("node.skipped") },
    { shown: faulty, Icon: WarningFilled, label: t("node.problems") },
  ];
  return marks.map(({ shown, Icon, label }) => shown && <Icon key={label} aria-label={label} title={label} />);
}

const ends = (
  <>
    <Handle type="target" position={Position.Left} isConnectable={false} className={styles.end} />
    <Handle type="source" position={Position.Right} isConnectable={false} className={styles.end} />
  </>
);

/** Compilers name a task and its template after one function, and number each apart. */
function repeatsTitle({ title, template }: OutlineNode): boolean {
  const stem = (name: string) => name.replace(/--?\d+$/, "").replaceAll("_", "-");
  return stem(title) === stem(template);
}

function TaskNode({ data, selected }: NodeProps<PlacedNode>) {
  const { outline, faulty } = data;
  const spec = useSpecOf(outline.job_template);
  const caption = spec?.title || (outline.job_template?.name ?? (repeatsTitle(outline) ? "" : outline.template));
  return (
    <div className={styles.task} data-selected={selected} data-faulty={faulty} data-skipped={outline.skipped}>
      <NodeIcon outline={outline} spec={spec} />
      <div className={styles.words}>
        <strong className="truncate" title={outline.title}>
          {outline.title}
        </strong>
        <span className={styles.caption}>
          {caption && <span className="truncate">{caption}</span>}
          <Marks {...data} />
        </span>
      </div>
      {ends}
    </div>
  );
}

function FrameNode({ data }: NodeProps<PlacedNode>) {
  return (
    <div className={styles.frame}>
      <div className={styles.caption}>
        <strong className="truncate">{data.outline.title}</strong>
        <Marks {...data} />
      </div>
      {ends}
    </div>
  );
}

export const NODE_TYPES = { task: TaskNode, frame: FrameNode };
