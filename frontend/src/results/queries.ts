import { keepPreviousData, useInfiniteQuery, useQueries, useQuery } from "@tanstack/react-query";
import { api, unwrap, type Schemas } from "@/api/client";

export type Metric = Schemas["MetricView"];
export type TaskVisualizations = Schemas["TaskVisualizations"];
export type Visualization = Schemas["Visualization"];
export type Comparison = Schemas["RunComparison"];

export const MOST_COMPARED = 20;
const REFRESH_MS = 2000;

export interface ResultsOf {
  runId: string;
  nodeId?: string;
  attempt?: number;
  /** When it changes, the results are read again. */
  refreshKey?: unknown;
}

// Each change of `refreshKey` leaves an entry behind, and one may hold megabytes.
const REFRESHING = { placeholderData: keepPreviousData, gcTime: 0, refetchOnWindowFocus: false };

export function useMetrics({ runId, nodeId, attempt, refreshKey }: ResultsOf) {
  const params = { path: { run: runId }, query: { node: nodeId, attempt } };
  return useQuery({
    queryKey: ["results", "metrics", params, refreshKey],
    queryFn: () => unwrap(api.GET("/api/v1/runs/{run}/metrics", { params })),
    ...REFRESHING,
  });
}

export function useVisualizations({ runId, nodeId, attempt, refreshKey }: ResultsOf) {
  return useInfiniteQuery({
    queryKey: ["results", "visualizations", runId, nodeId, attempt, refreshKey],
    queryFn: ({ pageParam }) => {
      const params = { path: { run: runId }, query: { node: nodeId, attempt, cursor: pageParam } };
      return unwrap(api.GET("/api/v1/runs/{run}/visualizations", { params }));
    },
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next_cursor,
    ...REFRESHING,
  });
}

export function useComparison(runs: string[]) {
  return useQuery({
    queryKey: ["results", "comparison", runs],
    queryFn: () => unwrap(api.GET("/api/v1/comparison", { params: { query: { run: runs } } })),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => (state.data?.runs.some((run) => !run.finished_at) ? REFRESH_MS : false),
  });
}

function tasksOfEach(answers: { data?: { items: TaskVisualizations[] } }[]): TaskVisualizations[][] {
  return answers.map(({ data }) => data?.items ?? []);
}

export function useRocCurves(runs: Comparison["runs"]): TaskVisualizations[][] {
  return useQueries({
    queries: runs.map(({ id, attempt, progress }) => ({
      queryKey: ["results", "roc", id, attempt, progress.ended],
      queryFn: () => {
        const params = { path: { run: id }, query: { type: "roc" as const, limit: 50 } };
        return unwrap(api.GET("/api/v1/runs/{run}/visualizations", { params }));
      },
      staleTime: Infinity,
    })),
    combine: tasksOfEach,
  });
}

export function useRunsNamed(project: string, name: string, enabled: boolean) {
  return useQuery({
    queryKey: ["results", "candidates", project, name],
    queryFn: () => unwrap(api.GET("/api/v1/runs", { params: { query: { project, name, limit: 2 * MOST_COMPARED } } })),
    placeholderData: keepPreviousData,
    enabled,
  });
}

export interface ArtifactOf {
  runId: string;
  nodeId: string;
  name: string;
  direction: "inputs" | "outputs";
  attempt?: number;
}

export function useArtifactPreview({ runId, nodeId, name, direction, attempt }: ArtifactOf, member?: string) {
  const params = { path: { run: runId, node: nodeId, name }, query: { direction, attempt, member } };
  return useQuery({
    queryKey: ["results", "artifact", params],
    queryFn: () => unwrap(api.GET("/api/v1/runs/{run}/nodes/{node}/artifacts/{name}/preview", { params })),
    refetchOnWindowFocus: false,
  });
}
