import { createContext, useCallback, useContext, useMemo, useState } from "react";
import { useAddress } from "@/ui/address";
import { type Folds, noFolds, revealing, toggled, turnedTo } from "./model/folding";
import type { LiveRun } from "./model/live";
import type { PlannedTask } from "./model/plan";
import { buildTree, findStep, type RunTree, type Step } from "./model/tree";
import type { RunSummary } from "./model/types";

/** What the parts of the run page share. */
export interface RunPageState extends Pick<LiveRun, "nodes" | "events"> {
  run: RunSummary;
  /** Its values are JSON, and some are a compiler's own. */
  fromCode: boolean;
  tree: RunTree;
  folds: Folds;
  selected: Step | undefined;
  /** The step that was last selected, folded or unfolded. */
  focus: string | null;
  /** Opens the task's panel, at one of its attempts if that node's number is given. Null closes it. */
  select: (reference: string | null, number?: number) => void;
  toggle: (step: Step) => void;
  turn: (step: Step, page: number) => void;
}

export const RunPageContext = createContext<RunPageState | null>(null);

export function useRunPage(): RunPageState {
  const state = useContext(RunPageContext);
  if (!state) throw new Error("useRunPage is for the parts of the run page.");
  return state;
}

export function useRunPageState(
  run: RunSummary,
  live: LiveRun,
  plan: readonly PlannedTask[],
  fromCode: boolean,
): RunPageState {
  const [search, change] = useAddress();
  const { nodes, events } = live;
  const tree = useMemo(() => buildTree(nodes.values(), plan), [nodes, plan]);
  const selected = findStep(tree, search.get("task"));
  const [folds, setFolds] = useState(noFolds);
  const [focus, setFocus] = useState<string | null>(null);

  // A step may be selected by a link or by the Back button too, so this follows the address.
  const [revealed, setRevealed] = useState<string>();
  if (selected?.key !== revealed) {
    setRevealed(selected?.key);
    if (selected) setFolds(revealing(folds, selected));
    if (selected) setFocus(selected.key);
  }

  const select = useCallback(
    (task: string | null, number?: number) =>
      change({ task, node: number?.toString(), ...(!task && { view: null, member: null }) }),
    [change],
  );
  const toggle = useCallback((step: Step) => {
    setFolds((before) => toggled(before, step));
    setFocus(step.key);
  }, []);
  const turn = useCallback((step: Step, page: number) => {
    setFolds((before) => turnedTo(before, step, page));
    setFocus(step.key);
  }, []);

  return useMemo(
    () => ({ run, fromCode, nodes, events, tree, folds, selected, focus, select, toggle, turn }),
    [run, fromCode, nodes, events, tree, folds, selected, focus, select, toggle, turn],
  );
}
