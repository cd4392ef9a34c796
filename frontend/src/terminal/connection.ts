import type { Terminal } from "@xterm/xterm";

export type Ending =
  | { kind: "exited"; code: number }
  | { kind: "refused"; message: string; passing: boolean }
  | { kind: "lost" | "unreachable" };
export type ConnectionState = { kind: "connecting" | "reconnecting" | "open" } | Ending;

type Control =
  { type: "ready" | "alive" } | { type: "exit"; code: number } | { type: "error"; code: string; message: string };

const PAUSES_MS = [250, 500, 1000, 2000];
const LONGEST_PAUSE_MS = 4000;
const SILENCE_MS = 40_000; // the server says that it is alive every 15 s

/** Joins a screen to a WebSocket that speaks the terminal protocol of docs/api.md. Gives the way to part them. */
export function connect(address: string, screen: Terminal, report: (state: ConnectionState) => void): () => void {
  const socket = new WebSocket(new URL(address, location.href).href.replace(/^http/, "ws"));
  socket.binaryType = "arraybuffer";
  let ending: Ending = { kind: "unreachable" };
  // A network that has gone does not close the socket.
  let silence = setTimeout(end, SILENCE_MS);
  const typedAhead: (Uint8Array<ArrayBuffer> | string)[] = [];

  function send(message: Uint8Array<ArrayBuffer> | string) {
    if (socket.readyState === WebSocket.CONNECTING) typedAhead.push(message);
    else if (socket.readyState === WebSocket.OPEN) socket.send(message);
  }
  const sendSize = () => send(JSON.stringify({ type: "resize", columns: screen.cols, rows: screen.rows }));
  const listeners = [
    screen.onData((text) => send(new TextEncoder().encode(text))),
    screen.onBinary((text) => send(Uint8Array.from(text, (each) => each.charCodeAt(0)))),
    screen.onResize(sendSize),
  ];
  sendSize();

  socket.onopen = () => {
    ending = { kind: "lost" };
    typedAhead.splice(0).forEach(send);
  };
  socket.onmessage = ({ data }: MessageEvent<ArrayBuffer | string>) => {
    clearTimeout(silence);
    silence = setTimeout(end, SILENCE_MS);
    if (typeof data !== "string") return screen.write(new Uint8Array(data, 1));
    const control = JSON.parse(data) as Control;
    if (control.type === "ready") report({ kind: "open" });
    if (control.type === "exit") ending = { kind: "exited", code: control.code };
    if (control.type === "error") {
      ending = { kind: "refused", message: control.message, passing: control.code === "unavailable" };
    }
  };
  socket.onclose = end;

  function end() {
    part();
    report(ending);
  }
  function part() {
    clearTimeout(silence);
    listeners.forEach((each) => each.dispose());
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
  }
  return part;
}

/** As `connect`, for a shell that outlives its connection and sends its recent screen to each new one. */
export function stayConnected(address: string, screen: Terminal, report: (state: ConnectionState) => void): () => void {
  let failures = 0;
  let hasOpened = false;
  let retry: ReturnType<typeof setTimeout> | undefined;

  function hear(state: ConnectionState) {
    if (state.kind === "open") {
      [failures, hasOpened] = [0, true];
      screen.write("\x1bc"); // unlike `reset`, it waits for the output that is still being drawn
    }
    if (state.kind === "open" || state.kind === "exited" || (state.kind === "refused" && !state.passing)) {
      return report(state);
    }
    const pause = PAUSES_MS[failures++];
    // Trying goes on, but a cause that stays is worth reading.
    const explains = pause === undefined && (state.kind === "refused" || !hasOpened);
    report(explains ? state : { kind: hasOpened ? "reconnecting" : "connecting" });
    retry = setTimeout(() => (part = connect(address, screen, hear)), pause ?? LONGEST_PAUSE_MS);
  }

  let part = connect(address, screen, hear);
  return () => {
    clearTimeout(retry);
    part();
  };
}
