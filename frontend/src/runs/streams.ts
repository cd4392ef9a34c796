interface Listener<Events> {
  /** Asked again whenever the stream has to be opened anew. */
  address: () => string;
  /** By the name of the event. */
  on: { [Name in keyof Events]: (data: Events[Name]) => void };
  onEnd?: () => void;
  onConnection: (connected: boolean) => void;
}

const FIRST_DELAY = 1000;
const LONGEST_DELAY = 15_000;

/**
 * Listens to server-sent events until `end`, and gives the function that stops it. The browser reconnects by itself
 * after a cut, but not after an error status. A hidden tab lets go, because six open streams block a whole host.
 */
export function listen<Events>({ address, on, onEnd, onConnection }: Listener<Events>): () => void {
  let source: EventSource | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let delay = FIRST_DELAY;

  function close() {
    clearTimeout(timer);
    source?.close();
  }

  function open() {
    close();
    if (document.hidden) return;
    source = new EventSource(address());
    source.addEventListener("open", () => {
      delay = FIRST_DELAY;
      onConnection(true);
    });
    for (const name in on) {
      source.addEventListener(name, ({ data }: MessageEvent<string>) => on[name](JSON.parse(data) as never));
    }
    source.addEventListener("end", () => {
      stop();
      onEnd?.();
    });
    source.addEventListener("error", () => {
      onConnection(false);
      if (source?.readyState !== EventSource.CLOSED) return;
      timer = setTimeout(open, delay);
      delay = Math.min(2 * delay, LONGEST_DELAY);
    });
  }

  function stop() {
    document.removeEventListener("visibilitychange", open);
    close();
  }

  document.addEventListener("visibilitychange", open);
  open();
  return stop;
}
