import { keepPreviousData, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { api, ApiError, unwrap } from "@/api/client";
import { type LogAddress, readTail } from "./log/reading";
import { planOf } from "./model/plan";
import type { RunNode, RunSummary, RunView } from "./model/types";

const runKey = (run: string) => ["run-page", run];
/** An ended run has no stream, and someone else may retry it. */
const RETRY_POLL = 10_000;
const POD_POLL = 2000;
/** Many more lines than are shown, since most may be points of metrics. */
const LAST_LINES = { bytes: 32_768, lines: 1000 };

const isGone = (error: unknown) => error instanceof ApiError && error.status === 404;

function nullIfGone(error: unknown): null {
  if (isGone(error)) return null;
  throw error;
}

export function useRun(run: string) {
  return useQuery({
    queryKey: [...runKey(run), "run"],
    queryFn: () => unwrap(api.GET("/api/v1/runs/{run}", { params: { path: { run } } })),
    refetchInterval: ({ state }) => (isGone(state.error) || state.data?.phase === "Succeeded" ? false : RETRY_POLL),
    gcTime: 0,
  });
}

export function usePlan(run: string) {
  return useQuery({
    queryKey: [...runKey(run), "plan"],
    queryFn: async () => planOf(await unwrap(api.GET("/api/v1/runs/{run}/outline", { params: { path: { run } } }))),
    staleTime: Infinity,
    retry: false,
  });
}

/** Changes whenever a task or the run has ended. */
export function progressKey(run: RunSummary): string {
  return `${run.attempt}.${run.progress.ended}.${run.finished_at}`;
}

/** Of an ended run, as far as the first page of tasks goes. */
export function useVisualizationCount(run: RunSummary): { count: number; more: boolean } {
  const query = useQuery({
    queryKey: [...runKey(run.id), "visualizations", run.finished_at],
    queryFn: async () => {
      const page = await unwrap(api.GET("/api/v1/runs/{run}/visualizations", { params: { path: { run: run.id } } }));
      return { count: page.items.flatMap((task) => task.visualizations).length, more: page.next_cursor !== null };
    },
    enabled: run.finished_at !== null,
    staleTime: Infinity,
  });
  return query.data ?? { count: 0, more: false };
}

export function useWorkflowText(run: RunSummary) {
  return useQuery({
    queryKey: [...runKey(run.id), "workflow", run.attempt, run.phase],
    queryFn: () =>
      unwrap(api.GET("/api/v1/runs/{run}/workflow.yaml", { params: { path: { run: run.id } }, parseAs: "text" })),
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
  });
}

function nodeParams(run: string, node: RunNode) {
  return { path: { run, node: node.id }, query: { attempt: node.attempt } };
}

export function useNode(run: string, node: RunNode) {
  return useQuery({
    queryKey: [...runKey(run), "node", node.number, node.phase],
    queryFn: () => unwrap(api.GET("/api/v1/runs/{run}/nodes/{node}", { params: nodeParams(run, node) })),
    placeholderData: (before) => (before?.number === node.number ? before : undefined),
  });
}

export function useManifest(run: string, node: RunNode) {
  return useQuery({
    queryKey: [...runKey(run), "manifest", node.number, node.phase],
    queryFn: () =>
      unwrap(api.GET("/api/v1/runs/{run}/nodes/{node}/manifest", { params: nodeParams(run, node), parseAs: "text" })),
  });
}

export const isLocal = (run: RunSummary) => run.cluster === "local";

/** Null while the task has none. The run's stream does not carry pods. */
export function usePod(run: RunSummary, node: RunNode) {
  const params = nodeParams(run.id, node);
  return useQuery({
    queryKey: [...runKey(run.id), "pod", node.number, node.phase, run.finished_at],
    queryFn: () => unwrap(api.GET("/api/v1/runs/{run}/nodes/{node}/pod", { params })).catch(nullIfGone),
    enabled: !isLocal(run),
    placeholderData: keepPreviousData,
    refetchInterval: node.finished_at ? false : POD_POLL,
  });
}

export function useLastLines(log: LogAddress) {
  return useQuery({
    queryKey: [...runKey(log.run), "last-lines", log],
    queryFn: async ({ signal }) => (await readTail(log, signal, LAST_LINES)).chunk.text,
    staleTime: Infinity,
  });
}

export interface PipelineOrigin {
  id: number;
  version: number;
  /** Set if only a part of it was run. */
  part?: string;
  /** The run that gave that part its inputs. */
  sourceRun?: string;
}

export function originOf({ labels }: RunSummary): PipelineOrigin | undefined {
  const [id, version] = [Number(labels["cubeyard/pipeline"]), Number(labels["cubeyard/pipeline-version"])];
  return id > 0 && version > 0
    ? { id, version, part: labels["cubeyard/part"], sourceRun: labels["cubeyard/source-run"] }
    : undefined;
}

/** The pipeline that the run is of, or null once that is deleted. */
export function usePipelineOf(run: RunSummary) {
  const pipeline = originOf(run)?.id ?? 0;
  const path = { project: run.project, pipeline };
  return useQuery({
    queryKey: ["run-page", "pipeline", pipeline],
    queryFn: () =>
      unwrap(api.GET("/api/v1/projects/{project}/pipelines/{pipeline}", { params: { path } })).catch(nullIfGone),
    enabled: pipeline > 0,
    staleTime: 30_000,
  });
}

export function useDeclaredParameters(run: RunSummary) {
  const origin = originOf(run);
  const path = { project: run.project, pipeline: origin?.id ?? 0, version: origin?.version ?? 0 };
  return useQuery({
    queryKey: ["run-page", "parameters", path],
    queryFn: () =>
      unwrap(api.GET("/api/v1/projects/{project}/pipelines/{pipeline}/versions/{version}", { params: { path } })),
    select: (version) => version.parameters,
    enabled: Boolean(usePipelineOf(run).data),
    staleTime: Infinity,
  });
}

export type Wish =
  | { verb: "stop" | "terminate" | "suspend" | "retry" }
  | { verb: "resume"; task?: string; parameters?: Record<string, string> };

export function useSteering(run: string) {
  const client = useQueryClient();
  const params = { path: { run } };
  return useMutation({
    mutationFn: (wish: Wish): Promise<RunView> => {
      if (wish.verb !== "resume") return unwrap(api.POST(`/api/v1/runs/{run}/${wish.verb}`, { params }));
      const body = { task: wish.task ?? null, parameters: wish.parameters ?? {} };
      return unwrap(api.POST("/api/v1/runs/{run}/resume", { params, body }));
    },
    onSuccess: (steered) => client.setQueryData([...runKey(run), "run"], steered),
  });
}

export function useRemoval(run: string) {
  const client = useQueryClient();
  return useMutation({
    mutationFn: () => unwrap(api.DELETE("/api/v1/runs/{run}", { params: { path: { run } } })),
    onSuccess: () => client.removeQueries({ queryKey: ["runlist"] }),
  });
}

export function useClone(run: string) {
  return useMutation({
    mutationFn: (parameters: Record<string, string>) =>
      unwrap(api.POST("/api/v1/runs/{run}/resubmit", { params: { path: { run } }, body: { parameters } })),
  });
}

/** The newest runs of the same pipeline, or of the project if the run has none or a name is sought. */
export function useOtherRuns(run: RunSummary, name: string) {
  const origin = originOf(run);
  const label = origin && !name ? [`cubeyard/pipeline=${origin.id}`] : [];
  const query = { project: run.project, name, label, limit: 30 };
  return useQuery({
    queryKey: ["run-page", "others", query],
    queryFn: () => unwrap(api.GET("/api/v1/runs", { params: { query } })),
    select: (page) => page.items.filter((other) => other.id !== run.id),
    placeholderData: keepPreviousData,
  });
}
