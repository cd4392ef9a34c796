import { useReactFlow } from "@xyflow/react";
import { useMemo } from "react";
import { copyText } from "@/ui/clipboard";
import { FIT } from "./canvas/viewport";
import { useCatalog } from "./catalog";
import { fragmentOf, insertFragment } from "./model/fragments";
import { arrange, boundsOf, boxesOf, freePlace, HEADER_HEIGHT, NODE_WIDTH, overlap } from "./model/geometry";
import type { Rectangle } from "./model/geometry";
import { removeLinks } from "./model/links";
import { writeEnvelope } from "./model/reading";
import { addTasks, newTask, removeTasks } from "./model/tasks";
import type { Graph, Point, Spec, TemplateRef } from "./model/types";
import type { Field } from "./model/values";
import { graphOf, useEditorStore } from "./store";

export const canvasElement = () => document.querySelector("[data-canvas]");

/** What buttons, menus and keys do to the graph and the view. */
export function useCommands() {
  const store = useEditorStore();
  const flow = useReactFlow();
  const { specOf } = useCatalog();

  return useMemo(() => {
    const { edit, select, undo, redo } = store.getState();
    const graph = () => graphOf(store.getState());
    const boxes = () => boxesOf(graph().tasks, specOf);
    const selected = () => fragmentOf(graph(), store.getState().selection);
    const fit = () => void flow.fitView({ ...FIT, duration: 200 });

    function view(): Rectangle {
      const { width = 0, height = 0 } = canvasElement()?.getBoundingClientRect() ?? {};
      const { x, y, zoom } = flow.getViewport();
      return { x: -x / zoom, y: -y / zoom, width: width / zoom, height: height / zoom };
    }

    function inMiddle(box: Rectangle): Rectangle {
      const { x, y, width, height } = view();
      return { ...box, x: x + (width - box.width) / 2, y: y + (height - box.height) / 2 };
    }

    /** Selects tasks, and moves the view only if they are not wholly in it. */
    function show(ids: string[], field?: Field, leastZoom = 0) {
      select(ids, field);
      const shown = boxes().filter(({ id }) => ids.includes(id));
      if (!shown.length) return;
      const [box, seen] = [boundsOf(shown), view()];
      const both = boundsOf([box, seen]);
      const zoom = Math.max(flow.getZoom(), leastZoom);
      if (both.width < seen.width + 1 && both.height < seen.height + 1 && zoom === flow.getZoom()) return;
      void flow.setCenter(box.x + box.width / 2, box.y + box.height / 2, { zoom, duration: 200 });
    }

    /** At a point of the window, or else to the right of the selected task, or in the middle. */
    function add(template: TemplateRef, spec: Spec, dropped?: Point) {
      const task = newTask(graph(), template, spec, { x: 0, y: 0 });
      const size = boundsOf(boxesOf([task], specOf));
      const last = boxes().findLast(({ id }) => store.getState().selection.has(id));
      const point = dropped && flow.screenToFlowPosition(dropped);
      const { x, y } = point
        ? { x: point.x - NODE_WIDTH / 2, y: point.y - HEADER_HEIGHT / 2 }
        : freePlace(last ? { ...size, x: last.x + NODE_WIDTH + 64, y: last.y } : inMiddle(size), boxes());
      edit((now) => addTasks(now, [{ ...task, position: { x: Math.round(x), y: Math.round(y) } }]));
      (dropped ? select : show)([task.id]);
    }

    function insert(fragment: Graph) {
      if (!fragment.tasks.length || store.getState().readOnly) return;
      const box = boundsOf(boxesOf(fragment.tasks, specOf));
      const place = freePlace(overlap(box, view()) ? box : inMiddle(box), boxes());
      const inserted = insertFragment(graph(), fragment, { x: place.x - box.x, y: place.y - box.y });
      edit(() => inserted.graph);
      show(inserted.added.map(({ id }) => id));
    }

    function selectionAsText(): string | undefined {
      const fragment = selected();
      return fragment.tasks.length ? writeEnvelope(fragment) : undefined;
    }

    return {
      add,
      insert,
      show,
      undo,
      redo,
      fit,
      selectionAsText,
      copy: () => void copyText(selectionAsText() ?? ""),
      duplicate: () => insert(selected()),
      selectAll: () => select(graph().tasks.map(({ id }) => id)),
      deselect: () => select([]),
      remove() {
        const { selection } = store.getState();
        edit((now) => removeTasks(removeLinks(now, selection), selection));
      },
      arrange() {
        edit((now) => arrange(now, specOf));
        requestAnimationFrame(fit);
      },
    };
  }, [store, flow, specOf]);
}
