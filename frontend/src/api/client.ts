import createClient from "openapi-fetch";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];
export type Problem = Schemas["ProblemView"];

/** A refusal by the server, or with status 0, no answer at all. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly problems: Problem[] = [],
  ) {
    super(message);
  }

  static fromBody(status: number, body: unknown): ApiError {
    const error = (body as Partial<Schemas["Failure"]> | null | undefined)?.error;
    return error
      ? new ApiError(status, error.code, error.message, error.problems)
      : new ApiError(status, "internal", `HTTP ${status}`);
  }
}

const csrfTag = (page: Document) => page.querySelector<HTMLMetaElement>('meta[name="csrf-token"]');

/** Takes the token of a session that began in another tab. False while there is none. */
export async function renewCsrfToken(): Promise<boolean> {
  const response = await fetch("/account", { redirect: "manual" }).catch(() => undefined);
  if (!response?.ok) return false;
  const token = csrfTag(new DOMParser().parseFromString(await response.text(), "text/html"))?.content;
  csrfTag(document)?.setAttribute("content", token ?? "");
  return true;
}

/** For requests that are made by hand, such as an upload that reports its progress. */
export function csrfHeader(): Record<string, string> {
  return { "X-CSRFToken": csrfTag(document)?.content ?? "" };
}

export const api = createClient<paths>({
  fetch: (request) => {
    for (const [name, value] of Object.entries(csrfHeader())) request.headers.set(name, value);
    return fetch(request).catch((error: unknown) => {
      throw request.signal.aborted ? error : new ApiError(0, "unreachable", String(error));
    });
  },
});

/** `await unwrap(api.GET("/api/v1/me"))` gives the data, or throws an ApiError. */
export async function unwrap<Data>(
  request: Promise<{ data?: Data; error?: unknown; response: Response }>,
): Promise<Data> {
  const { data, error, response } = await request;
  if (!response.ok) throw ApiError.fromBody(response.status, error);
  return data as Data;
}

/** Spread into the options of a route whose body is a file. */
export function fileBody(content: Blob | string) {
  return { body: "", bodySerializer: () => content, headers: { "Content-Type": "application/octet-stream" } };
}

type Query = Record<string, string | number | boolean | null | undefined | readonly string[]>;

/** The address of a route, for links, streams and frames. */
export function apiUrl(route: keyof paths, path: Record<string, string | number> = {}, query: Query = {}): string {
  const search = new URLSearchParams();
  for (const [name, given] of Object.entries(query)) {
    for (const value of [given].flat()) if (value != null) search.append(name, String(value));
  }
  const address = route.replace(/\{(\w+)\}/g, (_, name: string) => encodeURIComponent(path[name] ?? ""));
  return search.size ? `${address}?${search}` : address;
}

export interface Page<Item> {
  items: Item[];
  next_cursor: string | null;
}

/** Every item of a list that is known to stay short. */
export async function allPages<Item>(read: (query: { limit: number; cursor?: string }) => Promise<Page<Item>>) {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await read({ limit: 1000, cursor });
    items.push(...page.items);
    cursor = page.next_cursor ?? undefined;
  } while (cursor);
  return items;
}
