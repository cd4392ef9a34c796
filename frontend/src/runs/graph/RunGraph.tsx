import { ApartmentOutlined } from "@ant-design/icons";
import { type Node, Panel, ViewportPortal } from "@xyflow/react";
import { Button } from "antd";
import { memo, useCallback, useMemo, useRef, useState } from "react";
import { Canvas } from "@/graph/Canvas";
import { useRunPage } from "../context";
import { stateOf } from "../model/states";
import { stateColour } from "../StateMark";
import { useText } from "../text";
import { arrange, type Placed, type Shape, shapesOf } from "./arrangement";
import { Camera } from "./Camera";
import { type Direction, pathOf, type Route } from "./flow";
import { directionFor } from "./framing";
import styles from "./graph.module.css";
import { StepCard, StepFrame } from "./StepNodes";

const NODE_TYPES = { card: StepCard, frame: StepFrame };
/** What the navigation and the header take of the window, roughly. */
const AROUND = { width: 60, height: 200 };
/** A graph of more nodes gets a minimap. */
const SMALL_GRAPH = 16;
/** Of a graph of more nodes, only those on the screen are drawn. */
const LARGE_GRAPH = 150;
/** Frames lie under the links, which are at 0. */
const FRAME_LAYER = -200;

export function RunGraph() {
  const t = useText();
  const { tree, folds } = useRunPage();
  // As text, so that the layout is made anew only when the structure differs, not at each change of state.
  const structure = useMemo(() => JSON.stringify(shapesOf(tree.top, folds)), [tree, folds]);
  const shapes = useMemo(() => JSON.parse(structure) as Shape[], [structure]);
  const [direction, setDirection] = useState(() =>
    directionFor(shapes, { width: innerWidth - AROUND.width, height: innerHeight - AROUND.height }),
  );
  const arrangement = useMemo(() => arrange(shapes, direction), [shapes, direction]);
  const nodes = useMemo(() => arrangement.boxes.map(flowNode), [arrangement]);
  const moved = useRef(false);
  const colour = useCallback(
    (node: Node) => {
      const step = tree.byKey.get(node.id);
      return step && node.type === "card" ? stateColour(stateOf(step)) : "transparent";
    },
    [tree],
  );

  function turn() {
    moved.current = false;
    setDirection(direction === "LR" ? "TB" : "LR");
  }

  const turning = t(direction === "LR" ? "graph.downwards" : "graph.sideways");
  return (
    <section className={styles.graph} aria-label={t("graph.label")} data-nodes={nodes.length}>
      <Canvas
        nodes={nodes}
        nodeTypes={NODE_TYPES}
        minimap={nodes.length > SMALL_GRAPH}
        minimapColour={colour}
        onlyRenderVisibleElements={nodes.length > LARGE_GRAPH}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        elementsSelectable={false}
        zoomOnDoubleClick={false}
        onMove={(event) => void (moved.current ||= Boolean(event))}
        onClickCapture={(event) =>
          void (moved.current ||=
            (event.target as Element).closest(".react-flow__controls, .react-flow__minimap") !== null)
        }
      >
        <Links routes={arrangement.routes} direction={direction} />
        <Camera arrangement={arrangement} moved={moved} />
        <Panel position="top-right">
          <Button
            aria-label={turning}
            title={turning}
            icon={<ApartmentOutlined aria-hidden rotate={direction === "LR" ? 0 : -90} />}
            onClick={turn}
          />
        </Panel>
      </Canvas>
    </section>
  );
}

/** With its size given, React Flow draws it without measuring first. */
function flowNode({ id, x, y, width, height, open, depth }: Placed): Node {
  const [type, zIndex] = open ? ["frame", FRAME_LAYER + depth] : ["card", 1];
  return { id, type, zIndex, position: { x, y }, data: {}, width, height, measured: { width, height }, handles: [] };
}

/** All links as two paths. As React Flow's edges, a thousand would be a thousand components and pictures. */
const Links = memo(function Links({ routes, direction }: { routes: Route[]; direction: Direction }) {
  const drawn = (toHandlers: boolean) =>
    routes
      .filter(({ target }) => target.endsWith(".onExit") === toHandlers)
      .map(({ points }) => pathOf(points, direction))
      .join("");
  return (
    <ViewportPortal>
      <svg aria-hidden className={styles.links}>
        <path d={drawn(false)} />
        <path d={drawn(true)} strokeDasharray="4 4" />
      </svg>
    </ViewportPortal>
  );
});
