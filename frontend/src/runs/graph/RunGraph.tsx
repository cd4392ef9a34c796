import { type Edge, type Node, Position, useReactFlow, useViewportStore } from "@xyflow/react";
import { type RefObject, useCallback, useEffect, useEffectEvent, useMemo, useRef } from "react";
import { Canvas } from "@/graph/Canvas";
import { useRunPage } from "../context";
import { shownAs } from "../model/folding";
import { stateOf } from "../model/states";
import { findStep } from "../model/tree";
import { stateColour } from "../StateMark";
import { useText } from "../text";
import { arrange, type Arrangement, type Placed, type Shape, shapesOf } from "./arrangement";
import { bringIntoView, frame } from "./framing";
import styles from "./graph.module.css";
import { StepCard, StepFrame } from "./StepNodes";

const NODE_TYPES = { card: StepCard, frame: StepFrame };
/** A graph of more nodes gets a minimap. */
const SMALL_GRAPH = 24;
/** Frames lie under the edges, which React Flow draws at 0. */
const FRAME_LAYER = -200;

export function RunGraph() {
  const t = useText();
  const { tree, folds } = useRunPage();
  // As text, so that the layout is made anew only when the structure differs, not at each change of state.
  const structure = useMemo(() => JSON.stringify(shapesOf(tree.top, folds)), [tree, folds]);
  const arrangement = useMemo(() => arrange(JSON.parse(structure) as Shape[]), [structure]);
  const nodes = useMemo(() => arrangement.boxes.map(flowNode), [arrangement]);
  const edges = useMemo(() => arrangement.links.map(flowEdge), [arrangement]);
  const moved = useRef(false);
  const colour = useCallback(
    (node: Node) => {
      const step = tree.byKey.get(node.id);
      return step && node.type === "card" ? stateColour(stateOf(step)) : "transparent";
    },
    [tree],
  );

  return (
    <section className={styles.graph} aria-label={t("graph.label")}>
      <Canvas
        nodes={nodes}
        edges={edges}
        nodeTypes={NODE_TYPES}
        minimap={nodes.length > SMALL_GRAPH}
        minimapColour={colour}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        zoomOnDoubleClick={false}
        onMove={(event) => void (moved.current ||= Boolean(event))}
      >
        <Camera arrangement={arrangement} moved={moved} />
      </Canvas>
    </section>
  );
}

/** With its size and handles given, React Flow draws it and its edges without measuring first. */
function flowNode({ id, x, y, width, height, open, depth }: Placed): Node {
  const handle = { y: height / 2, width: 0, height: 0 };
  return {
    id,
    type: open ? "frame" : "card",
    position: { x, y },
    data: {},
    width,
    height,
    measured: { width, height },
    zIndex: open ? FRAME_LAYER + depth : 1,
    handles: [
      { ...handle, type: "target", position: Position.Left, x: 0 },
      { ...handle, type: "source", position: Position.Right, x: width },
    ],
  };
}

function flowEdge({ source, target }: { source: string; target: string }): Edge {
  const className = target.endsWith(".onExit") ? styles.toHandler : undefined;
  return { id: JSON.stringify([source, target]), source, target, className, interactionWidth: 0, ariaRole: "none" };
}

/** Frames the graph until the user moves it. From then on it only keeps the step in hand on the screen. */
function Camera({ arrangement, moved }: { arrangement: Arrangement; moved: RefObject<boolean> }) {
  const { tree, folds, focus, run } = useRunPage();
  const flow = useReactFlow();
  const width = useViewportStore((state) => state.width);
  const height = useViewportStore((state) => state.height);
  const ready = flow.viewportInitialized;
  const placed = useRef(false);

  const aim = useEffectEvent((insist: boolean) => {
    const step = findStep(tree, focus) ?? findStep(tree, run.cause_node_id);
    const key = step && shownAs(step, folds).key;
    const box = arrangement.boxes.find((each) => each.id === key) ?? arrangement.boxes[0];
    if (!box || !ready || !width || !height || (moved.current && !(insist && focus))) return;
    const screen = { width, height };
    const view = moved.current ? bringIntoView(flow.getViewport(), screen, box) : frame(arrangement, screen, box);
    void flow.setViewport(view, { duration: placed.current ? 160 : 0, interpolate: "linear" });
    placed.current = true;
  });
  useEffect(() => aim(false), [arrangement, ready, height]);
  useEffect(() => aim(true), [focus, folds, width]);
  return null;
}
