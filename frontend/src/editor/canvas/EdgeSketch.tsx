import { ViewportPortal } from "@xyflow/react";
import { memo } from "react";
import styles from "./canvas.module.css";
import type { LinkFlowEdge, TaskFlowNode } from "./flow";

function end(node: TaskFlowNode | undefined, type: "source" | "target", id: string | null | undefined) {
  const { x = 0, y = 0, height = 0 } = node?.handles?.find((each) => each.type === type && each.id === id) ?? {};
  return { x: (node?.position.x ?? 0) + x, y: (node?.position.y ?? 0) + y + height / 2 };
}

/** Many edges as one path for each kind. An element for each would cost more than all else in every frame. */
export const EdgeSketch = memo(function EdgeSketch({ nodes, edges }: { nodes: TaskFlowNode[]; edges: LinkFlowEdge[] }) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const paths = { order: "", file: "", value: "" };
  for (const edge of edges) {
    const from = end(byId.get(edge.source), "source", edge.sourceHandle);
    const to = end(byId.get(edge.target), "target", edge.targetHandle);
    const middle = (from.x + to.x) / 2;
    paths[edge.data?.kind ?? "order"] += `M${from.x} ${from.y}C${middle} ${from.y} ${middle} ${to.y} ${to.x} ${to.y}`;
  }
  return (
    <ViewportPortal>
      <svg aria-hidden className={styles.sketch} data-sketched-edges={edges.length}>
        {Object.entries(paths).map(([kind, path]) => (
          <path key={kind} d={path} className={styles.link} data-link={kind} />
        ))}
      </svg>
    </ViewportPortal>
  );
});
