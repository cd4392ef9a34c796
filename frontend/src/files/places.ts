import { apiUrl, type Schemas } from "@/api/client";

export const AREAS = ["private", "shared", "storage"] as const;
export type Area = (typeof AREAS)[number];
export type Entry = Schemas["FileEntry"];

export interface Place {
  area: Area;
  project: string;
}

const SHARED = "/api/v1/projects/{project}/files";
const ROUTES = { private: "/api/v1/me/files", shared: SHARED, storage: "/api/v1/projects/{project}/storage" };
const MOUNTED = /^\/workspaces\/(private|shared)(?:\/(.*))?$/s;

/** The routes of all areas have one shape, so the shared workspace's types stand for them. */
export function route<Part extends "" | "/content" | "/archive" | "/preview" | "/folders" | "/move">(
  place: Place,
  part: Part,
) {
  return (ROUTES[place.area] + part) as `${typeof SHARED}${Part}`;
}

export function downloadUrl(place: Place, { path, kind }: Pick<Entry, "path" | "kind">): string {
  return apiUrl(route(place, kind === "folder" ? "/archive" : "/content"), { project: place.project }, { path });
}

export function namesOf(path: string): string[] {
  return path.split("/").filter((name) => name && name !== ".");
}

export function joinPath(...parts: string[]): string {
  return parts.flatMap(namesOf).join("/");
}

export function parentOf(path: string): string {
  return namesOf(path).slice(0, -1).join("/");
}

/** What a task or a Workflow calls it: a path in a workspace, or an artifact's key. Logs have no such name. */
export function nameForTasks(area: Area, path: string): string | undefined {
  if (area !== "storage") return `/${joinPath("workspaces", area, path)}`;
  return path.startsWith("artifacts/") ? path.slice("artifacts/".length) : undefined;
}

export function fromTaskPath(taskPath: string): { area: Area; path: string } | undefined {
  const match = MOUNTED.exec(taskPath);
  return match ? { area: match[1] as Area, path: joinPath(match[2] ?? "") } : undefined;
}
