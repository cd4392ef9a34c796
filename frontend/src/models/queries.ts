import { keepPreviousData, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { allPages, api, fileBody, unwrap, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";

export type Model = Schemas["ModelView"];
export type Version = Schemas["ModelVersionView"];
export type VersionSummary = Schemas["ModelVersionSummary"];
export type Comparison = Schemas["ModelComparison"];
export type Tensor = Schemas["ModelTensor"];

/** A model, or with `number` one of its versions. */
export type Target = { model: string; number?: number };
export type Source =
  { file: File } | Pick<Schemas["ModelVersionInput"], "run" | "task" | "artifact" | "path" | "workspace">;

export const MOST_COMPARED = 20;
const ALL = "/api/v1/projects/{project}/models";
const MODEL = `${ALL}/{model}` as const;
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
  return useQuery({
    queryKey: ["models", path],
    queryFn: () => unwrap(api.GET(MODEL, { params: { path } })),
    gcTime: 0,
  });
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
  return useQuery({
    queryKey: ["models", path],
    queryFn: () => unwrap(api.GET(VERSION, { params: { path } })),
    gcTime: 0,
  });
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
function useModelChange<Input = void, Output = unknown>(change: (input: Input) => Promise<Output>) {
  const client = useQueryClient();
  return useMutation({ mutationFn: change, onSettled: () => client.invalidateQueries({ queryKey: ["models"] }) });
}

interface Registration {
  model: string;
  source: Source;
  description: string;
  aliases: string[];
  signal: AbortSignal;
}

export function useRegister() {
  const project = useProject().name;
  return useModelChange(({ model, source, description, aliases, signal }: Registration) => {
    const path = { project, model };
    if ("file" in source) {
      const query = { file_name: source.file.name, description, alias: aliases };
      return unwrap(api.POST(`${MODEL}/uploads`, { params: { path, query }, signal, ...fileBody(source.file) }));
    }
    return unwrap(
      api.POST(`${MODEL}/versions`, { params: { path }, signal, body: { ...source, description, aliases } }),
    );
  });
}

export function useDescribe({ model, number }: Target) {
  const path = { project: useProject().name, model };
  return useModelChange(async (description: string) => {
    const body = { description };
    if (number === undefined) await unwrap(api.PATCH(MODEL, { params: { path }, body }));
    else await unwrap(api.PATCH(VERSION, { params: { path: { ...path, version: String(number) } }, body }));
  });
}

/** Gives a version exactly these aliases. */
export function useSetAliases({ model, number, aliases: before }: VersionSummary) {
  const project = useProject().name;
  const route = `${MODEL}/aliases/{alias}` as const;
  return useModelChange(async (wanted: string[]) => {
    for (const alias of wanted.filter((each) => !before.includes(each))) {
      await unwrap(api.PUT(route, { params: { path: { project, model, alias } }, body: { version: number } }));
    }
    for (const alias of before.filter((each) => !wanted.includes(each))) {
      await unwrap(api.DELETE(route, { params: { path: { project, model, alias } } }));
    }
  });
}

/** What is on the page is not read again, since it has gone. */
export function useDelete({ model, number }: Target) {
  const [client, path] = [useQueryClient(), { project: useProject().name, model }];
  return useMutation({
    mutationFn: () =>
      number === undefined
        ? unwrap(api.DELETE(MODEL, { params: { path } }))
        : unwrap(api.DELETE(VERSION, { params: { path: { ...path, version: String(number) } } })),
    onSuccess: () => client.invalidateQueries({ queryKey: ["models"], refetchType: "none" }),
  });
}
