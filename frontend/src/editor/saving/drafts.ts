import { readEnvelope, writeEnvelope } from "../model/reading";
import type { Graph } from "../model/types";
import { type EditorStore, graphOf, type PipelineIdentity } from "../store";

export interface Draft {
  graph: Graph;
  /** The version that it was made from. */
  base: number;
  at: number;
}

type DraftStorage = Pick<Storage, "getItem" | "setItem" | "removeItem">;
export type DraftOwner = { user: string; project: string };

const PAUSE_MS = 400;

/** With the time of creation, since another installation at this address has the same ids. */
export function draftKey({ user, project }: DraftOwner, pipeline: PipelineIdentity | null): string {
  return `cubeyard.draft.${JSON.stringify([user, project, pipeline?.id, pipeline?.created_at])}`;
}

/** A browser that forbids storage throws at the first touch, and a full one on writing. */
function attempt<Result>(act: () => Result): Result | undefined {
  try {
    return act();
  } catch (error) {
    if (error instanceof DOMException) return undefined;
    throw error;
  }
}

export function readDraft(storage: () => DraftStorage, key: string): Draft | undefined {
  const { graph, fields } = readEnvelope(attempt(() => storage().getItem(key)) ?? "") ?? {};
  const { base, at } = fields ?? {};
  return graph && typeof base === "number" && typeof at === "number" ? { graph, base, at } : undefined;
}

export function removeDraft(storage: () => DraftStorage, key: string): void {
  attempt(() => storage().removeItem(key));
}

/** Keeps unsaved work in storage whenever editing pauses, and tells `report` whether that worked. */
export function keepDrafts(
  store: EditorStore,
  storage: () => DraftStorage,
  owner: DraftOwner,
  report: (kept: boolean) => void,
) {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let written: { key: string; text: string } | undefined;
  let kept = true;

  function write() {
    timer = undefined;
    const state = store.getState();
    const key = draftKey(owner, state.pipeline);
    const mine = written;
    // Only its own: what lies there now may be another tab's work.
    if (mine && (!state.dirty || mine.key !== key) && attempt(() => storage().getItem(mine.key)) === mine.text) {
      removeDraft(storage, mine.key);
    }
    const keep = () => {
      const text = writeEnvelope(graphOf(state), { base: state.base, at: Date.now() });
      storage().setItem(key, text);
      return (written = { key, text });
    };
    kept = !state.dirty || attempt(keep) !== undefined;
    report(kept);
  }
  /** Writes at once, and says whether the work is safe. */
  function flush(): boolean {
    clearTimeout(timer);
    if (timer !== undefined || !kept) write();
    return kept;
  }

  const unsubscribe = store.subscribe((now, before) => {
    if (graphOf(now) === graphOf(before) && now.saved === before.saved && now.base === before.base) return;
    clearTimeout(timer);
    if (now.dirty) timer = setTimeout(write, PAUSE_MS);
    else write();
  });
  if (store.getState().dirty) write();
  return {
    flush,
    stop() {
      flush();
      unsubscribe();
    },
  };
}
