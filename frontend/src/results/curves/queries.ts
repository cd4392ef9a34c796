import { keepPreviousData, useQueries, useQuery } from "@tanstack/react-query";
import { api, unwrap, type Schemas } from "@/api/client";

export type TaskSeries = Schemas["TaskSeries"];
export type Series = Schemas["MetricSeries"];

export interface SeriesOf {
  runId: string;
  nodeId?: string;
  attempt?: number;
  /** More points may come. */
  live: boolean;
}

export interface Logged {
  tasks: TaskSeries[];
  /** There may be further tasks with points. */
  more: boolean;
}

export const TASKS_AT_ONCE = 20;
export const TASKS_OF_A_COMPARED_RUN = 8;
const POINTS = 800;
const FEWEST_POINTS = 5;
/** Tasks write their logs without waking anyone. */
const REFRESH_MS = 1500;
const MS_A_POINT = 0.05;
const PROBE_MS = 4000;

function readPage({ runId, nodeId, attempt }: SeriesOf, query: { limit: number; points: number; cursor?: string }) {
  const params = { path: { run: runId }, query: { node: nodeId, attempt, ...query } };
  return unwrap(api.GET("/api/v1/runs/{run}/series", { params }));
}

/** Hundreds of long lines are drawn less often. */
function pauseAfter(logged: Logged | undefined): number {
  const series = logged?.tasks.flatMap((task) => task.series) ?? [];
  return Math.max(REFRESH_MS, MS_A_POINT * series.reduce((sum, { steps }) => sum + steps.length, 0));
}

function seriesQuery(of: SeriesOf, most: number) {
  return {
    queryKey: ["results", "series", of.runId, of.nodeId, of.attempt, of.live, most],
    queryFn: async (): Promise<Logged> => {
      const tasks: TaskSeries[] = [];
      let cursor: string | undefined;
      do {
        const page = await readPage(of, {
          limit: Math.min(TASKS_AT_ONCE, most - tasks.length),
          points: POINTS,
          cursor,
        });
        tasks.push(...page.items);
        cursor = page.next_cursor ?? undefined;
      } while (cursor && tasks.length < most);
      return { tasks, more: cursor !== undefined };
    },
    refetchInterval: ({ state }: { state: { data?: Logged } }) => of.live && pauseAfter(state.data),
    refetchOnWindowFocus: of.live,
    gcTime: 0,
  };
}

export function useSeries(of: SeriesOf, most: number) {
  return useQuery({ ...seriesQuery(of, most), placeholderData: keepPreviousData });
}

export function useSeriesOfRuns(runs: { id: string; finished_at: string | null }[]) {
  return useQueries({
    queries: runs.map((run) => seriesQuery({ runId: run.id, live: !run.finished_at }, TASKS_OF_A_COMPARED_RUN)),
    combine: gathered,
  });
}

function gathered(answers: { data?: Logged; error: Error | null; refetch: () => unknown }[]) {
  return { logged: answers.map(({ data }) => data), failed: answers.find(({ data, error }) => error && !data) };
}

/** How many metrics have points, as far as the first page of tasks goes. */
export function useCurveCount(of: SeriesOf, enabled = true): number {
  const query = useQuery({
    queryKey: ["results", "curve-count", of.runId, of.nodeId, of.attempt, of.live],
    queryFn: async () => {
      const { items } = await readPage(of, { limit: TASKS_AT_ONCE, points: FEWEST_POINTS });
      return new Set(items.flatMap((task) => task.series.map(({ name }) => name))).size;
    },
    refetchInterval: of.live && PROBE_MS,
    refetchOnWindowFocus: false,
    placeholderData: (before, asked) => (asked?.queryKey[3] === of.nodeId ? before : undefined),
    gcTime: 0,
    enabled,
  });
  return (enabled && query.data) || 0;
}
