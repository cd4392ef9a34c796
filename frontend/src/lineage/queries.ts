import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, unwrap, type Schemas } from "@/api/client";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";

export type Graph = Schemas["LineageGraph"];
export type Thing = Schemas["LineageNode"];
export type Start = Pick<Thing, "kind" | "name">;

/** It is read again whenever `moment` changes. */
export function useLineage(query: Start & { depth?: number }, moment?: unknown) {
  const path = { project: useProject().name };
  return useQuery({
    queryKey: ["lineage", path, query, moment],
    queryFn: () => unwrap(api.GET("/api/v1/projects/{project}/lineage", { params: { path, query } })),
    placeholderData: moment === undefined ? undefined : keepPreviousData,
    gcTime: 0,
  });
}

export function useModelsOfView(view: string) {
  const path = { project: useProject().name, view };
  return useQuery({
    queryKey: ["lineage", path, "models"],
    queryFn: () => unwrap(api.GET("/api/v1/projects/{project}/feature-views/{view}/models", { params: { path } })),
  });
}

export function addressOf(project: string, { kind, name }: Start): string {
  const [owner = "", number = ""] = name.split("@");
  if (kind === "dataset") return paths.datasetVersion(project, owner, number);
  if (kind === "model") return paths.modelVersion(project, owner, number);
  const { source, labellingProject, featureView, run, service } = paths;
  return { source, labelling_project: labellingProject, feature_view: featureView, run, service }[kind](project, name);
}
