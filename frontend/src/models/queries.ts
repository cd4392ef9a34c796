import { keepPreviousData, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { allPages, api, unwrap, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";

export type Model = Schemas["ModelView"];
export type Version = Schemas["ModelVersionView"];
export type VersionSummary = Schemas["ModelVersionSummary"];
export type Comparison = Schemas["ModelComparison"];
export type Tensor = Schemas["ModelTensor"];

const ALL = "/api/v1/projects/{project}/models";
export const MODEL = `${ALL}/{model}` as const;
export const VERSION = `${MODEL}/versions/{version}` as const;

export function useModels(query: { search?: string; cursor?: string }) {
  const project = useProject().name;
  return useQuery({
    queryKey: ["models", project, "page", query],
    queryFn: () => unwrap(api.GET(ALL, { params: { path: { project }, query } })),
    placeholderData: keepPreviousData,
  });
}

export function useAllModels() {
  const project = useProject().name;
  return useQuery({
    queryKey: ["models", project, "all"],
    queryFn: () => allPages((query) => unwrap(api.GET(ALL, { params: { path: { project }, query } }))),
  });
}

export function useModel(model: string) {
  const path = { project: useProject().name, model };
  return useQuery({ queryKey: ["models", path], queryFn: () => unwrap(api.GET(MODEL, { params: { path } })) });
}

/** A page of them, newest first. Nothing is asked while `model` is empty. */
export function useVersions(model: string, cursor?: string) {
  const path = { project: useProject().name, model };
  return useQuery({
    queryKey: ["models", path, "versions", cursor],
    queryFn: () => unwrap(api.GET(`${MODEL}/versions`, { params: { path, query: { cursor } } })),
    placeholderData: keepPreviousData,
    enabled: Boolean(model),
  });
}

/** `version` is a number, an alias or `latest`. */
export function useVersion(model: string, version: string) {
  const path = { project: useProject().name, model, version };
  return useQuery({ queryKey: ["models", path], queryFn: () => unwrap(api.GET(VERSION, { params: { path } })) });
}

export function useComparison(model: string, version: string[]) {
  const path = { project: useProject().name, model };
  return useQuery({
    queryKey: ["models", path, "comparison", version],
    queryFn: () => unwrap(api.GET(`${MODEL}/comparison`, { params: { path, query: { version } } })),
    placeholderData: keepPreviousData,
    enabled: version.length > 0,
  });
}

/** A request after which all that is shown of models is read again. */
export function useModelChange<Input = void, Output = unknown>(change: (input: Input) => Promise<Output>) {
  const client = useQueryClient();
  return useMutation({ mutationFn: change, onSuccess: () => client.invalidateQueries({ queryKey: ["models"] }) });
}
