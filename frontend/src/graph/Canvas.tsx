import { Background, Controls, MiniMap, ReactFlow, type Edge, type Node, type ReactFlowProps } from "@xyflow/react";
import "@xyflow/react/dist/style.css";
import { useMemo } from "react";
import { defineText } from "@/app/i18n";
import { useDark } from "@/app/preferences";
import styles from "./Canvas.module.css";

const useText = defineText(
  "graph",
  { zoomIn: "Zoom in", zoomOut: "Zoom out", fit: "Show everything", minimap: "Minimap", controls: "View controls" },
  { zoomIn: "放大", zoomOut: "缩小", fit: "显示全部", minimap: "缩略图", controls: "视图控制" },
);

export const FIT = { padding: 40, maxZoom: 1 };

type CanvasProps<N extends Node, E extends Edge> = ReactFlowProps<N, E> & {
  minimap?: boolean;
  /** Keep it stable between renders. */
  minimapColour?: (node: N) => string;
};

/** React Flow in the studio's colours and language. It fills its parent. */
export function Canvas<N extends Node, E extends Edge>(props: CanvasProps<N, E>) {
  const { minimap = true, minimapColour, children, className = "", ...flow } = props;
  const t = useText();
  const labels = useMemo(
    () => ({
      "controls.ariaLabel": t("controls"),
      "controls.zoomIn.ariaLabel": t("zoomIn"),
      "controls.zoomOut.ariaLabel": t("zoomOut"),
      "controls.fitView.ariaLabel": t("fit"),
      "minimap.ariaLabel": t("minimap"),
    }),
    [t],
  );
  return (
    <ReactFlow<N, E>
      minZoom={0.03}
      maxZoom={1.75}
      fitViewOptions={FIT}
      forceColorMode={useDark() ? "dark" : "light"}
      ariaLabelConfig={labels}
      attributionPosition="bottom-center"
      className={`${styles.canvas} ${className}`}
      {...flow}
    >
      <Background gap={20} size={1.2} />
      <Controls showInteractive={false} fitViewOptions={FIT} />
      {minimap && <MiniMap<N> pannable zoomable nodeColor={minimapColour} style={{ width: 160, height: 104 }} />}
      {children}
    </ReactFlow>
  );
}
