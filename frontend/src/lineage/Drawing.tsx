import {
  ApiOutlined,
  DatabaseOutlined,
  DeploymentUnitOutlined,
  FunctionOutlined,
  PlayCircleOutlined,
  TableOutlined,
  TagsOutlined,
} from "@ant-design/icons";
import { useId, useLayoutEffect, useMemo, useRef } from "react";
import { Link } from "react-router";
import { SERIES } from "@/app/palette";
import { useProject } from "@/app/session";
import { layOut, type Point } from "@/graph/layout";
import styles from "./lineage.module.css";
import { addressOf, type Graph, type Thing } from "./queries";
import { useText } from "./text";

const [WIDTH, HEIGHT] = [156, 52];
const [BLUE, ORANGE, GREEN, PINK, VIOLET, CYAN, , GREY] = SERIES;
const LOOKS = {
  source: [DatabaseOutlined, GREY],
  dataset: [TableOutlined, CYAN],
  labelling_project: [TagsOutlined, PINK],
  feature_view: [FunctionOutlined, ORANGE],
  run: [PlayCircleOutlined, BLUE],
  model: [DeploymentUnitOutlined, VIOLET],
  service: [ApiOutlined, GREEN],
} as const;

/** Data flows from left to right. */
export default function Drawing({ graph: { nodes, edges, truncated } }: { graph: Graph }) {
  const [t, arrow] = [useText(), useId()];
  const places = useMemo(() => {
    const boxes = nodes.map(({ id }) => ({ id, width: WIDTH, height: HEIGHT }));
    return layOut(boxes, edges, { rankGap: 32, nodeGap: 16 });
  }, [nodes, edges]);
  const at = (id: string) => places.get(id) ?? { x: 0, y: 0 };
  const size = {
    width: Math.max(...nodes.map(({ id }) => at(id).x)) + WIDTH,
    height: Math.max(...nodes.map(({ id }) => at(id).y)) + HEIGHT,
  };
  const viewport = useRef<HTMLDivElement>(null);
  const { x, y } = at(nodes[0]?.id ?? "");
  useLayoutEffect(() => {
    const box = viewport.current; // a large graph opens at the thing that the page is about
    box?.scrollTo(x + WIDTH - box.clientWidth / 2, y + (HEIGHT - box.clientHeight) / 2);
  }, [x, y]);
  const inReadingOrder = nodes.toSorted((a, b) => at(a.id).x - at(b.id).x || at(a.id).y - at(b.id).y);
  return (
    <>
      <div ref={viewport} className={styles.viewport}>
        <div className={styles.sheet} style={size}>
          <svg aria-hidden {...size} fill="none" stroke="currentColor" strokeWidth={1.25}>
            <marker id={arrow} markerWidth={7} markerHeight={8} refX={5} refY={4} orient="auto">
              <path d="M1 1 5 4 1 7" strokeWidth={1} />
            </marker>
            {edges.map(({ source, target }, place) => (
              <path key={place} d={curve(at(source), at(target))} markerEnd={`url(#${arrow})`} />
            ))}
          </svg>
          <ol aria-label={t("title")}>
            {inReadingOrder.map((thing) => (
              <li key={thing.id} style={{ left: at(thing.id).x, top: at(thing.id).y, width: WIDTH, height: HEIGHT }}>
                <Card thing={thing} />
              </li>
            ))}
          </ol>
        </div>
      </div>
      {truncated && <p className={styles.note}>{t("truncated")}</p>}
    </>
  );
}

function curve(source: Point, target: Point): string {
  const [x1, y1, x2, y2] = [source.x + WIDTH, source.y + HEIGHT / 2, target.x - 2, target.y + HEIGHT / 2];
  const pull = Math.max(Math.abs(x2 - x1) / 2, 24);
  return `M${x1} ${y1} C${x1 + pull} ${y1} ${x2 - pull} ${y2} ${x2} ${y2}`;
}

function Card({ thing }: { thing: Thing }) {
  const [t, project] = [useText(), useProject().name];
  const [Icon, color] = LOOKS[thing.kind];
  const isStart = thing.side === "start";
  const common = { className: styles.thing, title: thing.title };
  const content = (
    <>
      <Icon aria-hidden style={{ color }} />
      <small className="truncate">{[t(thing.kind), !thing.exists && t("deleted")].filter(Boolean).join(" · ")}</small>
      <strong className="truncate">{thing.title}</strong>
    </>
  );
  return thing.exists && !isStart ? (
    <Link {...common} to={addressOf(project, thing)}>
      {content}
    </Link>
  ) : (
    <div {...common} aria-current={isStart || undefined} data-gone={!thing.exists || undefined}>
      {content}
    </div>
  );
}
