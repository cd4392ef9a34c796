import { type RefObject, useEffect, useEffectEvent, useRef, useState } from "react";
import { listen } from "../streams";
import type { Chunk } from "./buffer";
import { LogScreen, type LogStatus } from "./LogScreen";
import { type LogAddress, readBefore, readTail, streamUrl } from "./reading";

/** Shows the end of a log in `place`, and follows it while its task runs. */
export function useLog(place: RefObject<HTMLElement | null>, log: LogAddress, label: string) {
  const [screen, setScreen] = useState<LogScreen>();
  const [status, setStatus] = useState<LogStatus>();
  const [complete, setComplete] = useState(false);
  const [connected, setConnected] = useState(true);
  const [error, setError] = useState<unknown>();
  const [tries, setTries] = useState(0);
  const leaving = useRef<AbortSignal>(undefined);
  const makeScreen = useEffectEvent(() => new LogScreen(place.current as HTMLElement, label, setStatus));
  const { run, node, attempt, container } = log;

  useEffect(() => {
    const address = { run, node, attempt, container };
    const made = makeScreen();
    const controller = new AbortController();
    const { signal } = controller;
    leaving.current = signal;
    setScreen(made);
    let stop: (() => void) | undefined;
    readTail(address, signal).then(
      ({ chunk, complete }) => {
        if (signal.aborted) return;
        made.append(chunk);
        setComplete(complete);
        if (complete) return;
        stop = listen<{ log: Chunk }>({
          address: () => streamUrl(address, made.buffer.end),
          on: { log: (more) => made.append(more) },
          onEnd: () => setComplete(true),
          onConnection: setConnected,
        });
      },
      (failure: unknown) => signal.aborted || setError(failure),
    );
    return () => {
      controller.abort();
      stop?.();
      made.destroy();
    };
  }, [run, node, attempt, container, tries]);

  async function loadEarlier() {
    const signal = leaving.current;
    if (!screen || !signal) return;
    const chunk = await readBefore(log, screen.buffer.start, screen.buffer.room, signal);
    if (!signal.aborted) screen.prepend(chunk);
  }

  function retry() {
    setError(undefined);
    setTries(tries + 1);
  }

  return { screen, status, complete, connected, error, loadEarlier, retry };
}
