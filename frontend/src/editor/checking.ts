import { useCallback, useEffect, useState } from "react";
import { useProject } from "@/app/session";
import { alike, alikeButForLayout } from "./model/difference";
import type { Graph } from "./model/types";
import { checkGraph } from "./queries";
import { graphOf, useEditorStore } from "./store";

const PAUSE_MS = 350;

/** Asks the server for the graph's problems whenever editing pauses. Moving nodes asks nothing. */
export function useChecking() {
  const project = useProject().name;
  const store = useEditorStore();
  const [status, setStatus] = useState<{ busy: boolean; failure?: unknown }>({ busy: false });
  const [attempt, setAttempt] = useState(0);

  useEffect(() => {
    if (store.getState().readOnly) return;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let request = new AbortController();

    async function check(graph: Graph, signal: AbortSignal) {
      try {
        const { problems } = await checkGraph(project, graph, signal);
        if (signal.aborted) return;
        if (!alike(problems, store.getState().problems)) store.setState({ problems });
        setStatus({ busy: false });
      } catch (failure) {
        if (!signal.aborted) setStatus({ busy: false, failure });
      }
    }
    function cancel() {
      clearTimeout(timer);
      request.abort();
    }
    function schedule(graph: Graph) {
      cancel();
      const { signal } = (request = new AbortController());
      setStatus((now) => (now.busy ? now : { ...now, busy: true }));
      timer = setTimeout(() => void check(graph, signal), PAUSE_MS);
    }

    // Also on opening: a secret or a file that it needs may have come or gone since it was saved.
    schedule(graphOf(store.getState()));
    const unsubscribe = store.subscribe((now, before) => {
      if (graphOf(now) !== graphOf(before) && !alikeButForLayout(graphOf(now), graphOf(before))) schedule(graphOf(now));
    });
    return () => {
      unsubscribe();
      cancel();
    };
  }, [project, store, attempt]);

  return { ...status, retry: useCallback(() => setAttempt((count) => count + 1), []) };
}
