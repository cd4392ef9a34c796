import { api, ApiError, apiUrl, csrfHeader, unwrap } from "@/api/client";
import type { ChosenFile } from "@/files/dropping";
import { cut, fingerprintOf } from "./parts";
import { UPLOAD, UPLOADS, type Upload } from "./queries";

const AT_ONCE = 3;
const LONGEST_PAUSE_MS = 8000;
const SILENCE_MS = 90_000;
const PASSING_STATUSES = [0, 408, 502, 503, 504];

export interface SendingProgress {
  sent: number;
  size: number;
  /** The server is out of reach, and is tried again until it answers. */
  isCut: boolean;
}

interface Sending {
  /** Of their folder, if their paths leave it out. */
  name?: string;
  onProgress?: (progress: SendingProgress) => void;
  signal?: AbortSignal;
}

/** Sends what the server does not have of these files yet. */
export async function sendFiles(project: string, chosen: ChosenFile[], sending: Sending = {}): Promise<Upload> {
  const files = chosen.map(({ file }) => file);
  const body = {
    name: sending.name,
    files: chosen.map(({ path, file }) => ({ path, size: file.size })),
    fingerprint: await fingerprintOf(files),
  };
  const upload = await unwrap(api.POST(UPLOADS, { params: { path: { project } }, body, signal: sending.signal }));
  const failure = new AbortController();
  const signal = AbortSignal.any([failure.signal, ...(sending.signal ? [sending.signal] : [])]);
  const there = new Set(upload.parts);
  const parts = cut(files, upload.part_size).map((pieces, number) => ({ pieces, number }));
  const waiting = parts.filter(({ number }) => !there.has(number)).reverse();
  const underWay = new Map<number, number>();
  let stored = waiting.reduce((sum, { pieces }) => pieces.reduce((rest, { size }) => rest - size, sum), upload.size);

  function report(isCut = false) {
    const sent = [...underWay.values()].reduce((sum, loaded) => sum + loaded, stored);
    sending.onProgress?.({ sent, size: upload.size, isCut });
  }

  async function send(number: number, content: ArrayBuffer) {
    const query = { sha256: await digestOf(content) };
    const address = apiUrl(`${UPLOAD}/parts/{part}`, { project, upload: upload.id, part: number }, query);
    for (let pause = 250; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      const error = await put(address, content, signal, (loaded) => {
        underWay.set(number, loaded);
        report();
      });
      underWay.delete(number);
      if (!error) return;
      if (!PASSING_STATUSES.includes(error.status)) throw error;
      signal.throwIfAborted();
      report(true);
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }

  async function work() {
    for (let part = waiting.pop(); part; part = waiting.pop()) {
      const content = await new Blob(part.pieces).arrayBuffer();
      await send(part.number, content);
      stored += content.byteLength;
      report();
    }
  }

  report();
  try {
    await Promise.all(Array.from({ length: AT_ONCE }, work));
  } finally {
    failure.abort(); // one part's refusal ends the others
  }
  return upload;
}

async function digestOf(content: ArrayBuffer): Promise<string | undefined> {
  if (!isSecureContext) return undefined;
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", content));
  return [...digest].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Gives the failure, if there is one. `fetch` cannot report an upload's progress. */
function put(address: string, content: ArrayBuffer, signal: AbortSignal, onSent: (bytes: number) => void) {
  signal.throwIfAborted();
  return new Promise<ApiError | undefined>((resolve) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    const abort = () => request.abort();
    let silence = setTimeout(abort, SILENCE_MS); // a connection can be lost without a word
    signal.addEventListener("abort", abort);
    request.open("PUT", address);
    Object.entries(csrfHeader()).forEach(([name, value]) => request.setRequestHeader(name, value));
    request.upload.onprogress = ({ loaded }) => {
      clearTimeout(silence);
      silence = setTimeout(abort, SILENCE_MS);
      onSent(loaded);
    };
    request.onloadend = () => {
      clearTimeout(silence);
      signal.removeEventListener("abort", abort);
      resolve(request.status === 204 ? undefined : ApiError.fromBody(request.status, request.response));
    };
    request.send(content);
  });
}
