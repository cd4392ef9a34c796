import { PartitionOutlined } from "@ant-design/icons";
import { type EdgeChangeset, type NodeChangeset, SelectionMode, useViewportStore } from "@xyflow/react";
import { memo, type MouseEvent, useCallback, useMemo, useState } from "react";
import { Canvas } from "@/graph/Canvas";
import { Empty } from "@/ui/states";
import { useCatalog } from "../catalog";
import { useCommands } from "../commands";
import { boxesOf } from "../model/geometry";
import { moveTasks } from "../model/tasks";
import type { Point } from "../model/types";
import type { RunPart } from "../saving/Actions";
import { graphOf, useEditor, useEditorStore } from "../store";
import { useText } from "../text";
import styles from "./canvas.module.css";
import { useConnecting } from "./connecting";
import { EdgeSketch } from "./EdgeSketch";
import { createFlowBuilder, type LinkFlowEdge, type TaskFlowNode } from "./flow";
import { LinkEdge } from "./LinkEdge";
import { type MenuAtPoint, PointMenu } from "./PointMenu";
import { DETAIL_ZOOM, OpenTaskMenu, severityOf, TaskNode } from "./TaskNode";
import { Tools } from "./Tools";
import { MIN_ZOOM, useFirstViewport } from "./viewport";

const NODE_TYPES = { task: TaskNode };
const EDGE_TYPES = { link: LinkEdge };
const ADDING_KEYS = ["Shift", "Meta", "Control"];
/** With more edges than this, a view from far out only sketches them. */
const SKETCH_ABOVE = 150;
const STILL: ReadonlyMap<string, Point> = new Map();

function minimapColour({ selected, data }: TaskFlowNode): string {
  if (selected) return "var(--accent)";
  return severityOf(data.problems) === "error" ? "var(--danger)" : "var(--line-strong)";
}

/** The elements to draw. Places in the middle of a drag stay here, so the store sees one change when it ends. */
function useElements() {
  const store = useEditorStore();
  const { specOf } = useCatalog();
  const tasks = useEditor((state) => graphOf(state).tasks);
  const problems = useEditor((state) => state.problems);
  const selection = useEditor((state) => state.selection);
  const [build] = useState(createFlowBuilder);
  const [moving, setMoving] = useState(STILL);
  const resting = useMemo(() => build(tasks, specOf, problems, selection), [build, tasks, specOf, problems, selection]);
  const nodes = useMemo(
    () =>
      resting.nodes.map((node) => {
        const position = moving.get(node.id);
        return position ? { ...node, position, dragging: true } : node;
      }),
    [resting, moving],
  );

  const far = useViewportStore(({ transform }) => transform[2] < DETAIL_ZOOM);
  const movers = [...moving.keys()].join(" ");
  const { edges, sketch } = useMemo(() => {
    if (!far || resting.edges.length <= SKETCH_ABOVE) return { edges: resting.edges };
    const ids = new Set(movers.split(" "));
    const moves = ({ source, target }: LinkFlowEdge) => ids.has(source) || ids.has(target);
    const still = resting.edges.filter((edge) => !moves(edge));
    return { edges: resting.edges.filter(moves), sketch: { nodes: resting.nodes, edges: still } };
  }, [far, resting, movers]);

  const handlers = useMemo(() => {
    let dragged = false;
    function select(changes: { id: string; selected: boolean }[]) {
      if (!changes.length) return;
      const ids = new Set(store.getState().selection);
      for (const { id, selected } of changes) ids[selected ? "add" : "delete"](id);
      store.getState().select(ids);
    }
    function onNodesChange(changes: NodeChangeset<TaskFlowNode>) {
      select(changes.getByType("select"));
      const moves = changes.getByType("position");
      if (!moves.length) return;
      const positions = new Map(moves.flatMap(({ id, position }) => (position ? [[id, position] as const] : [])));
      const dragging = moves.some((move) => move.dragging);
      if (!dragging) store.getState().edit((graph) => moveTasks(graph, positions), dragged ? undefined : "arrow keys");
      setMoving(dragging ? positions : STILL);
      dragged = dragging;
    }
    const onEdgesChange = (changes: EdgeChangeset<LinkFlowEdge>) => select(changes.getByType("select"));
    return { onNodesChange, onEdgesChange };
  }, [store]);
  return { nodes, edges, sketch, ...handlers };
}

export const EditorCanvas = memo(function EditorCanvas({ onRun }: { onRun: (part: RunPart) => void }) {
  const t = useText();
  const store = useEditorStore();
  const commands = useCommands();
  const readOnly = useEditor((state) => state.readOnly);
  const { sketch, ...elements } = useElements();
  const empty = elements.nodes.length === 0;
  const { specOf } = useCatalog();
  const { frame, viewport } = useFirstViewport(() => boxesOf(graphOf(store.getState()).tasks, specOf));
  const [menu, setMenu] = useState<MenuAtPoint>();
  const connecting = useConnecting(setMenu);

  const openMenu = useCallback(
    (task: string | undefined, at: Point) => {
      const { selection, select } = store.getState();
      if (task !== undefined && !selection.has(task)) select([task]);
      const runs = (["only", "from"] as const).flatMap((mode) =>
        task === undefined ? [] : { key: mode, label: t(`run.${mode}`), onClick: () => onRun({ task, mode }) },
      );
      const edits = (["duplicate", "copy", "remove"] as const).map((key) => ({
        key,
        label: t(`commands.${key}`),
        danger: key === "remove",
        onClick: commands[key],
      }));
      setMenu({ at, items: [...runs, ...(runs.length ? [{ type: "divider" as const }] : []), ...edits] });
    },
    [store, t, commands, onRun],
  );
  const onContextMenu = useCallback(
    (event: MouseEvent, subject: TaskFlowNode | TaskFlowNode[]) => {
      event.preventDefault();
      openMenu(Array.isArray(subject) ? undefined : subject.id, { x: event.clientX, y: event.clientY });
    },
    [openMenu],
  );

  return (
    <div ref={frame} className={styles.canvas} data-canvas>
      <OpenTaskMenu value={readOnly ? null : openMenu}>
        {viewport && (
          <Canvas<TaskFlowNode, LinkFlowEdge>
            {...elements}
            {...connecting}
            nodeTypes={NODE_TYPES}
            edgeTypes={EDGE_TYPES}
            defaultViewport={viewport}
            minZoom={MIN_ZOOM}
            onlyRenderVisibleElements
            nodesDraggable={!readOnly}
            nodesConnectable={!readOnly}
            connectOnClick={false}
            connectionRadius={22}
            deleteKeyCode={null}
            multiSelectionKeyCode={ADDING_KEYS}
            selectionMode={SelectionMode.Partial}
            selectNodesOnDrag={false}
            zoomOnDoubleClick={false}
            zIndexMode="manual"
            onNodeContextMenu={readOnly ? undefined : onContextMenu}
            onSelectionContextMenu={readOnly ? undefined : onContextMenu}
            minimap={!empty}
            minimapColour={minimapColour}
          >
            <Tools />
            {sketch && <EdgeSketch {...sketch} />}
          </Canvas>
        )}
      </OpenTaskMenu>
      {empty && (
        <div className={styles.empty}>
          <Empty
            icon={<PartitionOutlined />}
            title={t(readOnly ? "empty.viewer" : "empty.title")}
            description={!readOnly && t("empty.how")}
          />
        </div>
      )}
      {menu && <PointMenu {...menu} onClose={() => setMenu(undefined)} />}
    </div>
  );
});
