import { create } from "zustand";
import { ApiError, apiUrl, csrfHeader } from "@/api/client";
import { route, type Place } from "./places";

const AT_ONCE = 3;

export interface UploadRequest {
  place: Place;
  path: string;
  file: File;
  /** The name is known to be taken, so the user is asked before anything is sent. */
  taken: boolean;
  onStored: () => void;
}

export interface Upload extends UploadRequest {
  id: number;
  state: "waiting" | "sending" | "done" | "taken" | "failed";
  sent: number;
  overwrite: boolean;
  error?: ApiError;
}

/** Outside React, so that uploads go on while the user is on another page. */
export const useUploads = create<{ uploads: Upload[] }>(() => ({ uploads: [] }));
const requests = new Map<number, XMLHttpRequest>();
let lastId = 0;

export function isUnderWay({ state }: Upload): boolean {
  return state === "waiting" || state === "sending";
}

export function startUploads(wanted: UploadRequest[]): void {
  const added = wanted.map((each): Upload => ({
    ...each,
    id: ++lastId,
    state: each.taken ? "taken" : "waiting",
    sent: 0,
    overwrite: false,
  }));
  useUploads.setState(({ uploads }) => ({ uploads: [...uploads.filter(({ state }) => state !== "done"), ...added] }));
  advance();
}

export function sendAgain(ids: number[], overwrite: boolean): void {
  change(ids, { state: "waiting", sent: 0, overwrite, error: undefined });
  advance();
}

/** Cancels those that are under way. The server keeps nothing of them. */
export function dismissUploads(ids: number[]): void {
  const gone = new Set(ids);
  useUploads.setState(({ uploads }) => ({ uploads: uploads.filter(({ id }) => !gone.has(id)) }));
  for (const id of ids) requests.get(id)?.abort();
}

function change(ids: number[], fields: Partial<Upload>): void {
  const chosen = new Set(ids);
  useUploads.setState(({ uploads }) => ({
    uploads: uploads.map((each) => (chosen.has(each.id) ? { ...each, ...fields } : each)),
  }));
}

function advance(): void {
  const waiting = useUploads.getState().uploads.filter(({ state }) => state === "waiting");
  waiting.slice(0, AT_ONCE - requests.size).forEach(send);
  if (requests.size) window.addEventListener("beforeunload", askBeforeLeaving);
  else window.removeEventListener("beforeunload", askBeforeLeaving);
}

function askBeforeLeaving(event: BeforeUnloadEvent): void {
  event.preventDefault();
}

/** `fetch` cannot report an upload's progress. */
function send({ id, place, path, file, overwrite, onStored }: Upload): void {
  const request = new XMLHttpRequest();
  requests.set(id, request);
  change([id], { state: "sending" });
  request.open("PUT", apiUrl(route(place, "/content"), { project: place.project }, { path, overwrite }));
  request.responseType = "json";
  const headers = { ...csrfHeader(), "Content-Type": "application/octet-stream" };
  for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
  request.upload.onprogress = ({ loaded }) => change([id], { sent: loaded });
  request.onloadend = () => {
    requests.delete(id);
    if (request.status === 200) {
      change([id], { state: "done", sent: file.size });
      onStored();
    } else {
      const error = ApiError.fromBody(request.status, request.response);
      change([id], { state: error.code === "conflict" && !overwrite ? "taken" : "failed", error });
    }
    advance();
  };
  request.send(file);
}
