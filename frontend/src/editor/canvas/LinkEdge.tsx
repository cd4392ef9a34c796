import { CloseOutlined } from "@ant-design/icons";
import { BaseEdge, EdgeLabelRenderer, type EdgeProps, getBezierPath, getSmoothStepPath } from "@xyflow/react";
import { memo } from "react";
import { removeLinks } from "../model/links";
import type { Point } from "../model/types";
import { useEditor } from "../store";
import { useText } from "../text";
import styles from "./canvas.module.css";
import type { LinkFlowEdge } from "./flow";

export const LinkEdge = memo(function LinkEdge(edge: EdgeProps<LinkFlowEdge>) {
  // A curve that leads backwards would cut across its own two nodes.
  const [path, x, y] =
    edge.targetX < edge.sourceX - 8 ? getSmoothStepPath({ ...edge, borderRadius: 12 }) : getBezierPath(edge);
  return (
    <>
      <BaseEdge path={path} markerEnd={edge.markerEnd} className={styles.link} data-link={edge.data?.kind} />
      {edge.selected && <RemoveButton id={edge.id} at={{ x, y }} />}
    </>
  );
});

function RemoveButton({ id, at }: { id: string; at: Point }) {
  const t = useText();
  const edit = useEditor((state) => state.edit);
  if (!useEditor(({ readOnly, selection }) => !readOnly && selection.size === 1)) return null;
  return (
    <EdgeLabelRenderer>
      <button
        type="button"
        className={`${styles.removeLink} nodrag nopan`}
        // Beside the middle, where the second click of a double click does not land.
        style={{ transform: `translate(${at.x - 10}px, ${at.y - 28}px)` }}
        aria-label={t("removeEdge")}
        title={t("removeEdge")}
        onClick={() => edit((graph) => removeLinks(graph, new Set([id])))}
      >
        <CloseOutlined aria-hidden />
      </button>
    </EdgeLabelRenderer>
  );
}
