import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, unwrap, type Schemas } from "@/api/client";

export type Task = Schemas["TaskUsageView"];
export type TaskDetails = Schemas["TaskUsageDetails"];
export type Member = Schemas["MemberUsageView"];
export type Sample = Schemas["SampleView"];
export type Report = Schemas["UsageReport"];
export type Total = Schemas["UsageTotal"];

const TASKS_A_PAGE = 25;
const liveUnless = (ended: boolean) => ({ refetchInterval: !ended && 3000, placeholderData: keepPreviousData });

export function useRunUsage(run: string, ended: boolean, cursor: string | undefined) {
  const params = { path: { run }, query: { cursor, limit: TASKS_A_PAGE, include_replaced: true } };
  return useQuery({
    queryKey: ["usage", "run", params, ended],
    queryFn: () => unwrap(api.GET("/api/v1/runs/{run}/usage", { params })),
    ...liveUnless(ended),
  });
}

export interface TaskReference {
  runId: string;
  nodeId: string;
  attempt: number;
  ended: boolean;
}

export function useTaskUsage({ runId, nodeId, attempt, ended }: TaskReference, member?: string) {
  const params = { path: { run: runId, node: nodeId }, query: { attempt, member } };
  return useQuery({
    queryKey: ["usage", "task", params, ended],
    queryFn: () => unwrap(api.GET("/api/v1/runs/{run}/nodes/{node}/usage", { params })),
    ...liveUnless(ended),
  });
}

export interface ReportQuery {
  by: Report["by"];
  project: string | undefined;
  since: string;
  until: string;
}

export function useReport(query: ReportQuery) {
  return useQuery({
    queryKey: ["usage", "report", query],
    queryFn: () => unwrap(api.GET("/api/v1/usage", { params: { query } })),
    refetchInterval: 30_000,
    placeholderData: keepPreviousData,
  });
}

export function readReportCsv(query: ReportQuery): Promise<Blob> {
  return unwrap(api.GET("/api/v1/usage.csv", { params: { query }, parseAs: "blob" }));
}
