import { keepPreviousData, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { allPages, api, unwrap, type Schemas } from "@/api/client";

export type Run = Schemas["ListedRun"];
export type Experiment = Schemas["ExperimentView"];

export interface RunFilter {
  project: string;
  name?: string;
  phase?: Run["phase"][];
  creator?: string;
  experiment?: string;
  /** Each is NAME=VALUE. */
  label?: string | string[];
  /** Also the runs of studies' trials. */
  trials?: boolean;
  created_after?: string;
  created_before?: string;
}

export const PHASES = ["Pending", "Running", "Succeeded", "Failed", "Error"] as const;
const LIVE_MS = 1500;
/** Someone else may start a run at any time. */
const IDLE_MS = 8000;

export function asQuery({ label = [], ...rest }: RunFilter) {
  return { ...rest, label: [label].flat() };
}

export function useRuns(filter: RunFilter, cursor: string | undefined, limit: number) {
  const query = { ...asQuery(filter), cursor, limit };
  return useQuery({
    queryKey: ["runlist", "runs", query],
    queryFn: () => unwrap(api.GET("/api/v1/runs", { params: { query } })),
    placeholderData: keepPreviousData,
    staleTime: 0,
    refetchInterval: ({ state }) => (state.data?.items.some((run) => !run.finished_at) ? LIVE_MS : IDLE_MS),
  });
}

export function useExperiments(project: string, { live = false } = {}) {
  return useQuery({
    queryKey: ["runlist", "experiments", project],
    queryFn: () =>
      allPages((query) =>
        unwrap(api.GET("/api/v1/projects/{project}/experiments", { params: { path: { project }, query } })),
      ),
    staleTime: 0,
    refetchInterval: live && IDLE_MS,
  });
}

export function useProjectGroups(project: string, enabled: boolean) {
  const route = "/api/v1/projects/{project}/resource-groups";
  return useQuery({
    queryKey: ["runlist", "groups", project],
    queryFn: () => allPages((query) => unwrap(api.GET(route, { params: { path: { project }, query } }))),
    staleTime: 0,
    enabled,
  });
}

export function useMemberNames(project: string, enabled: boolean) {
  return useQuery({
    queryKey: ["runlist", "members", project],
    queryFn: () =>
      allPages((query) =>
        unwrap(api.GET("/api/v1/projects/{project}/members", { params: { path: { project }, query } })),
      ),
    select: (members) => members.map((member) => member.username),
    enabled,
  });
}

/** By id. A run's own name has only ASCII letters, so it may say little of its pipeline's. */
export function usePipelineNames(project: string, enabled: boolean) {
  return useQuery({
    queryKey: ["runlist", "pipelines", project],
    queryFn: async () => {
      const route = "/api/v1/projects/{project}/pipelines";
      const all = await allPages((query) => unwrap(api.GET(route, { params: { path: { project }, query } })));
      return new Map(all.map(({ id, name }) => [String(id), name]));
    },
    staleTime: IDLE_MS,
    enabled,
  });
}

/** A change after which the lists are read again, also if it failed halfway. */
export function useChange<Input, Output>(change: (input: Input) => Promise<Output>) {
  const client = useQueryClient();
  return useMutation({ mutationFn: change, onSettled: () => client.invalidateQueries({ queryKey: ["runlist"] }) });
}
