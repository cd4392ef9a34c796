import type { Connection, OnConnectEnd } from "@xyflow/react";
import { App } from "antd";
import { useMemo } from "react";
import { useCatalog } from "../catalog";
import { outputPorts } from "../model/geometry";
import { addLink, cycleClosedBy, fieldsFitting, type Link, obviousInput } from "../model/links";
import { tasksById } from "../model/tasks";
import type { Point } from "../model/types";
import type { Field } from "../model/values";
import { useFieldName } from "../naming";
import { graphOf, useEditorStore } from "../store";
import { useText } from "../text";
import { portOf } from "./flow";
import type { MenuAtPoint } from "./PointMenu";

/** A drawn edge. A port is absent where the edge ends on a header's handle or on a node's body. */
interface Gesture {
  source: string;
  target: string;
  output?: string;
  field?: Field;
}

function pointOf(event: MouseEvent | TouchEvent): Point {
  const place = "changedTouches" in event ? event.changedTouches[0] : event;
  return { x: place?.clientX ?? 0, y: place?.clientY ?? 0 };
}

function taskAt({ x, y }: Point): string | undefined {
  return document.elementFromPoint(x, y)?.closest<HTMLElement>(".react-flow__node")?.dataset.id;
}

/** Makes edges of what the user draws, asks where several are possible, and explains each refusal. */
export function useConnecting(ask: (menu: MenuAtPoint) => void) {
  const t = useText();
  const fieldName = useFieldName();
  const store = useEditorStore();
  const { specOf } = useCatalog();
  const { message } = App.useApp();

  return useMemo(() => {
    const refuse = (content: string) => void message.warning({ key: "edge", content, duration: 6 });
    function add(link: Link) {
      const { edit, select } = store.getState();
      edit((graph) => addLink(graph, link));
      // A condition is half made until it has something to compare with.
      if (link.wire?.field === "condition.left") select([link.target], "condition.right");
    }

    function connect({ output, field, ...ends }: Gesture, at: Point) {
      const graph = graphOf(store.getState());
      const [from, to] = [ends.source, ends.target].map((id) => tasksById(graph).get(id));
      if (!from || !to || from === to) return;
      const cycle = cycleClosedBy(graph, ends);
      if (cycle) return refuse(t("cycle", { path: cycle.join(" → ") }));
      const [fromSpec, toSpec] = [specOf(from.template), specOf(to.template)];
      const offer = (label: string, options: { label: string; wire: Link["wire"] }[]) => {
        const children = options.map(({ label, wire }, key) => ({ key, label, onClick: () => add({ ...ends, wire }) }));
        ask({ at, items: [{ type: "group", label, children }] });
      };

      if (output !== undefined) {
        const { kind, label } = outputPorts(fromSpec, [output]).find(({ name }) => name === output) ?? {};
        const fitting = kind && toSpec ? fieldsFitting(kind, to, toSpec) : [];
        if (!kind || !toSpec || !fitting.length) {
          return refuse(t("takesNoFile", { name: to.name }));
        }
        const obvious = kind === "file" ? obviousInput(output, to, toSpec) : undefined;
        const meant = field && fitting.includes(field) ? field : obvious;
        if (meant) return add({ ...ends, wire: { output, field: meant } });
        const options = fitting.map((field) => {
          const name = fieldName(field, toSpec);
          const asFile = kind === "value" && field.startsWith("inputs.");
          return { label: asFile ? t("asFile", { name }) : name, wire: { output, field } };
        });
        return offer(t("useAs", { output: label }), options);
      }
      if (field === undefined) return add(ends);
      const ports = outputPorts(fromSpec);
      const files = ports.filter((port) => port.kind === "file");
      const values = ports.filter((port) => port.kind === "value");
      const options = (field.startsWith("inputs.") && files.length ? files : values).map(({ name, label }) => ({
        label,
        wire: { output: name, field },
      }));
      if (options.length > 1) return offer(t("takeFrom", { field: fieldName(field, toSpec) }), options);
      return options[0] ? add({ ...ends, wire: options[0].wire }) : refuse(t("givesNothing", { name: from.name }));
    }

    const onConnectEnd: OnConnectEnd = (event, { fromHandle, toHandle, isValid }) => {
      const at = pointOf(event);
      const snapped = isValid ? toHandle : null;
      const other = snapped?.nodeId ?? taskAt(at);
      if (!fromHandle || !other) return;
      const start = portOf(fromHandle.id);
      // What starts at a header only orders, wherever it lands.
      const end = start === undefined ? undefined : portOf(snapped?.id);
      if (fromHandle.type === "source")
        connect({ source: fromHandle.nodeId, target: other, output: start, field: end }, at);
      else connect({ source: other, target: fromHandle.nodeId, output: end, field: start }, at);
    };
    const isValidConnection = ({ source, target }: Pick<Connection, "source" | "target">) =>
      !cycleClosedBy(graphOf(store.getState()), { source, target });
    return { onConnectEnd, isValidConnection };
  }, [t, fieldName, store, specOf, message, ask]);
}
