import { useEffect, useState } from "react";
import { apiUrl } from "@/api/client";
import { applyUpdates, type LiveRun, nothingYet } from "./model/live";
import type { RunUpdate } from "./model/types";
import { listen } from "./streams";

/** The tree is rebuilt at each drawing, so a large run is drawn less often. */
const NODES_PER_MILLISECOND = 25;
const LEAST_PAUSE = 60;

/** Follows the run to its end, and again when `attempt` says that it was retried. */
export function useLiveRun(id: string, attempt: number): { live: LiveRun; connected: boolean } {
  const [live, setLive] = useState(nothingYet);
  const [connected, setConnected] = useState(true);

  useEffect(() => {
    const waiting: RunUpdate[] = [];
    let timer: ReturnType<typeof setTimeout> | undefined;
    function draw() {
      clearTimeout(timer);
      timer = undefined;
      const updates = waiting.splice(0);
      if (updates.length) setLive((before) => applyUpdates(before, updates));
    }
    const stop = listen<{ update: RunUpdate }>({
      address: () => apiUrl("/api/v1/runs/{run}/stream", { run: id }),
      on: {
        update(update) {
          waiting.push(update);
          timer ??= setTimeout(draw, LEAST_PAUSE + update.run.progress.total / NODES_PER_MILLISECOND);
        },
      },
      onEnd: draw,
      onConnection: setConnected,
    });
    return () => {
      stop();
      clearTimeout(timer);
    };
  }, [id, attempt]);

  return { live, connected };
}
