import { createContext, useContext } from "react";
import { createStore, type StoreApi, useStore } from "zustand";
import { alike } from "./model/difference";
import { type History, record, redo, startHistory, undo } from "./model/history";
import { linkId, linksInto } from "./model/links";
import type { Graph, Problem } from "./model/types";
import type { Field } from "./model/values";

export interface PipelineIdentity {
  id: number;
  name: string;
  created_at: string;
}

export interface Opened {
  /** Null until the first save. */
  pipeline: PipelineIdentity | null;
  /** The version that the work started from, and 0 before the first. */
  base: number;
  saved: Graph;
  problems: Problem[];
  readOnly: boolean;
}

export interface EditorState extends Opened {
  /** The number of `saved`. It is ahead of `base` while a draft of an older version is continued. */
  version: number;
  history: History<Graph>;
  dirty: boolean;
  /** The ids of tasks and of edges. */
  selection: ReadonlySet<string>;
  /** A field that the side panel should bring into view. */
  sought: { field: Field } | null;
  listingProblems: boolean;
  /** Changes with the same `burst` in quick succession are one step to undo. */
  edit: (change: (graph: Graph) => Graph, burst?: string) => void;
  undo: () => void;
  redo: () => void;
  select: (ids: Iterable<string>, field?: Field) => void;
  /** Edits made while the request was under way stay unsaved. */
  markSaved: (base: number, saved: Graph) => void;
}

export type EditorStore = StoreApi<EditorState>;

function stillThere(selection: ReadonlySet<string>, { tasks }: Graph): ReadonlySet<string> {
  const ids = new Set(selection.size ? tasks.flatMap((task) => [task.id, ...linksInto(task).map(linkId)]) : []);
  const kept = [...selection].filter((id) => ids.has(id));
  return kept.length === selection.size ? selection : new Set(kept);
}

export function createEditorStore(opened: Opened): EditorStore {
  return createStore<EditorState>((set, get) => {
    function travel(step: (history: History<Graph>) => History<Graph>) {
      const { readOnly, saved, selection, history: before } = get();
      const history = readOnly ? before : step(before);
      if (history === before) return;
      set({ history, dirty: !alike(history.present, saved), selection: stillThere(selection, history.present) });
    }
    return {
      ...opened,
      version: opened.base,
      history: startHistory(opened.saved),
      dirty: false,
      selection: new Set(),
      sought: null,
      listingProblems: false,
      edit: (change, key) =>
        travel((history) => record(history, change(history.present), key ? { key, at: performance.now() } : undefined)),
      undo: () => travel(undo),
      redo: () => travel(redo),
      select: (ids, field) => set({ selection: new Set(ids), sought: field === undefined ? null : { field } }),
      markSaved: (base, saved) => set({ base, version: base, saved, dirty: !alike(get().history.present, saved) }),
    };
  });
}

export const EditorContext = createContext<EditorStore | null>(null);

export function useEditorStore(): EditorStore {
  const store = useContext(EditorContext);
  if (!store) throw new Error("useEditorStore is for parts of the editor.");
  return store;
}

export function useEditor<Slice>(selector: (state: EditorState) => Slice): Slice {
  return useStore(useEditorStore(), selector);
}

export const graphOf = (state: EditorState): Graph => state.history.present;
