import { ApartmentOutlined } from "@ant-design/icons";
import { MarkerType, Panel, useNodesState, useReactFlow, useViewportStore } from "@xyflow/react";
import { Alert, Button } from "antd";
import { useEffect, useState } from "react";
import { useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { useCan, useProject } from "@/app/session";
import { Canvas } from "@/graph/Canvas";
import { Empty } from "@/ui/states";
import type { Version } from "../queries";
import { useText } from "../text";
import styles from "./graph.module.css";
import { NODE_TYPES } from "./nodes";
import { place } from "./placing";
import { TaskDetails } from "./TaskDetails";

const EDGES = { focusable: false, selectable: false, markerEnd: { type: MarkerType.ArrowClosed, color: "#868ea0" } };
const NODES_WITHOUT_MINIMAP = 12;

const MARGIN = 24;

/** The details take the right of the canvas, where the chosen task may have been. */
function KeepInSight({ id }: { id: string }) {
  const { getNodesBounds, getViewport, setViewport } = useReactFlow();
  const room = useViewportStore(({ width }) => width);
  useEffect(() => {
    const [box, view] = [getNodesBounds([id]), getViewport()];
    const left = view.x + box.x * view.zoom;
    const shift = Math.min(left + box.width * view.zoom + MARGIN - room, left - MARGIN);
    if (shift > 0) void setViewport({ ...view, x: view.x - shift }, { duration: 200 });
  }, [id, room, getNodesBounds, getViewport, setViewport]);
  return null;
}

/** A version's tasks, to look at. Give it a key, as it is laid out once. */
export function VersionGraph({ pipelineId, version }: { pipelineId: number; version: Version }) {
  const t = useText();
  const project = useProject().name;
  const mayEdit = useCan("developer");
  const navigate = useNavigate();
  const [placed] = useState(() => place(version));
  const [nodes, setNodes, onNodesChange] = useNodesState(placed.nodes);
  const chosen = nodes.find((node) => node.selected)?.data.outline;

  if (!nodes.length) {
    return (
      <Empty
        icon={<ApartmentOutlined />}
        title={t("page.noTasks")}
        description={version.graph && t("page.noTasksHelp")}
      >
        {version.graph && (
          <Button type="primary" disabled={!mayEdit} onClick={() => void navigate(paths.editor(project, pipelineId))}>
            {t("page.openEditor")}
          </Button>
        )}
      </Empty>
    );
  }
  return (
    <div className={styles.graph}>
      <div className={styles.canvas}>
        <Canvas
          fitView
          nodes={nodes}
          edges={placed.edges}
          onNodesChange={onNodesChange}
          nodeTypes={NODE_TYPES}
          defaultEdgeOptions={EDGES}
          nodesDraggable={false}
          nodesConnectable={false}
          deleteKeyCode={null}
          multiSelectionKeyCode={null}
          selectionKeyCode={null}
          elevateNodesOnSelect={false}
          minimap={nodes.length > NODES_WITHOUT_MINIMAP}
        >
          {chosen && <KeepInSight id={chosen.id} />}
          {version.outline.truncated && (
            <Panel position="top-left">
              <Alert showIcon type="info" title={t("page.truncated")} />
            </Panel>
          )}
        </Canvas>
      </div>
      {chosen && (
        <TaskDetails
          pipelineId={pipelineId}
          version={version}
          outline={chosen}
          onClose={() => setNodes((all) => all.map((node) => (node.selected ? { ...node, selected: false } : node)))}
        />
      )}
    </div>
  );
}
