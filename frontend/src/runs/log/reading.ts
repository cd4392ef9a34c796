import { api, apiUrl, unwrap } from "@/api/client";
import { type Chunk, lastLines, PORTION, type Size, wholeCharacters } from "./buffer";

export interface LogAddress {
  run: string;
  node: string;
  attempt: number;
  container?: string;
}

async function read({ run, node, attempt, container }: LogAddress, offset: number, limit: number, signal: AbortSignal) {
  const request = api.GET("/api/v1/runs/{run}/nodes/{node}/log", {
    params: { path: { run, node }, query: { attempt, container, offset, limit } },
    parseAs: "stream",
    signal,
  });
  const body = await unwrap(request);
  const { headers } = (await request).response;
  return {
    bytes: new Uint8Array(await new Response(body).arrayBuffer()),
    size: Number(headers.get("X-Log-Size")),
    complete: headers.get("X-Log-Complete") === "true",
  };
}

/** The end of the log as it is now, and whether the task will add to it. */
export async function readTail(log: LogAddress, signal: AbortSignal, most: Size = PORTION) {
  const { size, complete } = await read(log, 0, 0, signal);
  const offset = Math.max(0, size - most.bytes);
  const { bytes } = size ? await read(log, offset, size - offset, signal) : { bytes: new Uint8Array() };
  return { chunk: lastLines(complete ? bytes : wholeCharacters(bytes), offset, most.lines), complete };
}

export async function readBefore(log: LogAddress, end: number, room: Size, signal: AbortSignal): Promise<Chunk> {
  const offset = Math.max(0, end - Math.min(PORTION.bytes, room.bytes));
  const { bytes } = await read(log, offset, end - offset, signal);
  return lastLines(bytes, offset, Math.min(PORTION.lines, room.lines));
}

export function streamUrl({ run, node, attempt, container }: LogAddress, offset: number): string {
  return apiUrl("/api/v1/runs/{run}/nodes/{node}/log/stream", { run, node }, { attempt, container, offset });
}

export function downloadUrl({ run, node, attempt, container }: LogAddress): string {
  return apiUrl("/api/v1/runs/{run}/nodes/{node}/log", { run, node }, { attempt, container });
}
