export interface Call {
  method: string;
  /** Below the service's address, with any query. */
  path: string;
  body?: string;
  /** The answer is read as it comes. */
  streams?: boolean;
}

export function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** What is meant as JSON is sent as JSON also with a mistake in it, so that the server names the mistake. */
export function contentTypeOf(body: string): string {
  return /^\s*[[{]/.test(body) || isJson(body) ? "application/json" : "text/plain; charset=utf-8";
}

/** Undefined if the path leads out of the service, as `../` does. */
export function urlOf(address: string, path: string): string | undefined {
  const base = new URL(address.replace(/\/?$/, "/")).href;
  const url = new URL(base + path.trim().replace(/^\/+/, ""));
  url.hash = "";
  return url.href.startsWith(base) ? url.href : undefined;
}
