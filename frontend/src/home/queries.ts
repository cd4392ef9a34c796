import { useMutation, useQuery } from "@tanstack/react-query";
import { api, unwrap, type Schemas } from "@/api/client";

export type Run = Schemas["RunSummary"];
const SHOWN = 6;
const REFRESH_MS = 3000;

export function useNewestRuns(project: string, phase: Run["phase"][]) {
  return useQuery({
    queryKey: ["home", project, "runs", phase],
    queryFn: () => unwrap(api.GET("/api/v1/runs", { params: { query: { project, phase, limit: SHOWN } } })),
    refetchInterval: REFRESH_MS,
  });
}

export function useNewestPipelines(project: string) {
  const params = { path: { project }, query: { limit: SHOWN } };
  return useQuery({
    queryKey: ["home", project, "pipelines"],
    queryFn: () => unwrap(api.GET("/api/v1/projects/{project}/pipelines", { params })),
    refetchInterval: REFRESH_MS * 3,
  });
}

export function useRunSample(project: string) {
  return useMutation({
    mutationFn: () =>
      unwrap(api.POST("/api/v1/projects/{project}/pipelines/sample/runs", { params: { path: { project } } })),
  });
}
