import { useEffect, useRef, useState } from "react";
import { api, ApiError, unwrap } from "@/api/client";
import { ONE, pathOf, type Revision, type Service } from "../queries";
import { addressOf } from "../wording";
import { type Call, contentTypeOf, urlOf } from "./calls";

export const REVISION_HEADER = "x-cubeyard-revision";

export interface Target {
  service: Service;
  /** The one whose signature and protocol count. */
  revision: Revision;
  /** It is asked, whatever the traffic split says. */
  isPinned: boolean;
}

export const needsTicket = ({ service, isPinned }: Target) => service.needs_key || isPinned;

/** A page may call only its own origin, which has a gateway also where callers use another. */
function ownAddress(service: Service): string {
  return location.origin + (/\/serve\/[^/]+\/[^/]+\/$/.exec(addressOf(service))?.[0] ?? "/serve/");
}

/** Sends one call at a time through the gateway. It is given up by `stop`, and when the page is left. */
export function useSending(target: Target) {
  const ticket = useRef<string>(undefined);
  const underWay = useRef<AbortController>(undefined);
  const [isBusy, setBusy] = useState(false);
  const [error, setError] = useState<unknown>();
  const stop = () => underWay.current?.abort();
  useEffect(() => () => underWay.current?.abort(), []);

  async function attempt({ method, path, body }: Call, signal: AbortSignal) {
    const { service, revision, isPinned } = target;
    const headers = new Headers(body ? { "Content-Type": contentTypeOf(body) } : {});
    if (isPinned) headers.set(REVISION_HEADER, String(revision.number));
    if (needsTicket(target)) {
      ticket.current ??= (await unwrap(api.POST(`${ONE}/tickets`, { params: { path: pathOf(service) }, signal }))).key;
      headers.set("Authorization", `Bearer ${ticket.current}`);
    }
    const url = urlOf(ownAddress(service), path) as string;
    const began = performance.now();
    // A redirect that was followed would take the ticket along, to wherever the service points.
    const options = {
      method,
      headers,
      body,
      signal,
      credentials: "omit",
      cache: "no-store",
      redirect: "manual",
    } as const;
    const response = await fetch(url, options).catch((cause: unknown) => {
      throw new ApiError(0, "unreachable", String(cause));
    });
    return { response, began };
  }

  async function send(call: Call, read: (response: Response, began: number) => Promise<void>) {
    const { signal } = (underWay.current = new AbortController());
    const hadTicket = Boolean(ticket.current);
    setBusy(true);
    setError(undefined);
    try {
      let sent = await attempt(call, signal);
      // The gateway's own 401 names no revision. So the ticket has expired, and no replica saw the call.
      if (hadTicket && sent.response.status === 401 && !sent.response.headers.has(REVISION_HEADER)) {
        ticket.current = undefined;
        sent = await attempt(call, signal);
      }
      await read(sent.response, sent.began);
    } catch (failure) {
      if (!signal.aborted) setError(failure);
    } finally {
      setBusy(false);
    }
  }
  return { send, stop, isBusy, error, forget: () => setError(undefined) };
}
