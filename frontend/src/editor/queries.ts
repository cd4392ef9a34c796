import { api, apiUrl, unwrap } from "@/api/client";
import type { Graph } from "./model/types";

const ALL = "/api/v1/projects/{project}/pipelines";
const VERSIONS = `${ALL}/{pipeline}/versions` as const;

export function readVersion(project: string, pipeline: number, version: number) {
  return unwrap(api.GET(`${VERSIONS}/{version}`, { params: { path: { project, pipeline, version } } }));
}

export async function readNewest(project: string, id: number) {
  const pipeline = await unwrap(api.GET(`${ALL}/{pipeline}`, { params: { path: { project, pipeline: id } } }));
  return { pipeline, version: await readVersion(project, id, pipeline.latest.number) };
}

export function checkGraph(project: string, graph: Graph, signal: AbortSignal) {
  return unwrap(api.POST(`${ALL}/check`, { params: { path: { project } }, body: { graph }, signal }));
}

export function createPipeline(project: string, body: { name: string; note: string; graph: Graph }) {
  return unwrap(api.POST(ALL, { params: { path: { project } }, body }));
}

export function saveVersion(
  project: string,
  pipeline: number,
  body: { base_version: number; note: string; graph: Graph },
) {
  return unwrap(api.POST(VERSIONS, { params: { path: { project, pipeline } }, body }));
}

export function exportUrl(project: string, pipeline: number, version: number): string {
  return apiUrl(`${VERSIONS}/{version}/export`, { project, pipeline, version });
}
