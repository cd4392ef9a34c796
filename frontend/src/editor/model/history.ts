export interface History<T> {
  past: readonly T[];
  present: T;
  future: readonly T[];
  /** What the last step changed and when, so that more typing there joins it. */
  burst?: { key: string; at: number };
}

export const UNDO_STEPS = 200;
const PAUSE_MS = 1000;

export function startHistory<T>(present: T): History<T> {
  return { past: [], present, future: [] };
}

export function record<T>(history: History<T>, present: T, burst?: History<T>["burst"]): History<T> {
  if (present === history.present) return history;
  const joins = burst && burst.key === history.burst?.key && burst.at - history.burst.at < PAUSE_MS;
  const past = joins ? history.past : [...history.past, history.present].slice(-UNDO_STEPS);
  return { past, present, future: [], burst };
}

export function undo<T>(history: History<T>): History<T> {
  const present = history.past.at(-1);
  if (present === undefined) return history;
  return { past: history.past.slice(0, -1), present, future: [history.present, ...history.future] };
}

export function redo<T>(history: History<T>): History<T> {
  const [present, ...future] = history.future;
  if (present === undefined) return history;
  return { past: [...history.past, history.present], present, future };
}
