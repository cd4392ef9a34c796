import { keepPreviousData, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { api, apiUrl, unwrap, type Schemas } from "@/api/client";
import { useCan, useProject } from "@/app/session";
import { parseExact } from "@/studies/exactJson";

export type Dataset = Schemas["DatasetView"];
export type Version = Schemas["DatasetVersionView"];
export type VersionSummary = Schemas["DatasetVersionSummary"];
export type DatasetFile = Schemas["DatasetFileView"];
export type Statistics = Schemas["ColumnStatistics"];
export type Upload = Schemas["UploadView"];
export type ReadOptions = Schemas["ReadOptions"];
export type NewVersion = Schemas["DatasetVersionInput"];

/** A dataset, or with `number` one of its versions. */
export type Target = { dataset: string; number?: number };

const ALL = "/api/v1/projects/{project}/datasets";
const DATASET = `${ALL}/{dataset}` as const;
const VERSION = `${DATASET}/versions/{version}` as const;
export const UPLOADS = "/api/v1/projects/{project}/uploads";
export const UPLOAD = `${UPLOADS}/{upload}` as const;

function useVersionPath({ dataset, number }: Target) {
  return { project: useProject().name, dataset, version: String(number) };
}

/** Gives the addresses of what a version holds. */
export function useContentUrl(version: VersionSummary) {
  const path = useVersionPath(version);
  return (what: "file" | "thumbnail" | "table" | "archive", query?: Record<string, string>) =>
    apiUrl(`${VERSION}/${what}`, path, query);
}

export function useDatasets(query: { search?: string; kind?: Dataset["kind"]; cursor?: string; limit?: number }) {
  const project = useProject().name;
  return useQuery({
    queryKey: ["datasets", project, "page", query],
    queryFn: () => unwrap(api.GET(ALL, { params: { path: { project }, query } })),
    placeholderData: keepPreviousData,
  });
}

export function useDataset(dataset: string) {
  const path = { project: useProject().name, dataset };
  return useQuery({
    queryKey: ["datasets", path],
    queryFn: () => unwrap(api.GET(DATASET, { params: { path } })),
    gcTime: 0,
  });
}

export function useVersions(dataset: string, cursor?: string) {
  const path = { project: useProject().name, dataset };
  return useQuery({
    queryKey: ["datasets", path, "versions", cursor],
    queryFn: () => unwrap(api.GET(`${DATASET}/versions`, { params: { path, query: { cursor } } })),
    placeholderData: keepPreviousData,
  });
}

/** The numbers in its rows and statistics keep their spelling, so read them with `values.ts`. */
export function useVersion(dataset: string, version: string) {
  const path = { project: useProject().name, dataset, version };
  return useQuery({
    queryKey: ["datasets", path],
    queryFn: async () => parseExact(await unwrap(api.GET(VERSION, { params: { path }, parseAs: "text" }))) as Version,
    structuralSharing: false,
    gcTime: 0,
  });
}

export function useFiles(
  version: VersionSummary,
  query: { search?: string; kind?: DatasetFile["kind"]; cursor?: string; limit: number },
) {
  const path = useVersionPath(version);
  return useQuery({
    queryKey: ["datasets", path, "files", query],
    queryFn: () => unwrap(api.GET(`${VERSION}/files`, { params: { path, query } })),
    placeholderData: keepPreviousData,
  });
}

export function useFileText(version: VersionSummary, file: DatasetFile, bytes: number) {
  const path = useVersionPath(version);
  return useQuery({
    queryKey: ["dataset-text", file.sha256, bytes],
    queryFn: () => unwrap(api.GET(`${VERSION}/text`, { params: { path, query: { path: file.path, bytes } } })),
    staleTime: Infinity,
  });
}

export function useUnfinishedUploads() {
  const project = useProject().name;
  return useQuery({
    queryKey: ["datasets", project, "uploads"],
    queryFn: () => unwrap(api.GET(UPLOADS, { params: { path: { project } } })),
    enabled: useCan("developer"),
    gcTime: 0,
  });
}

export function useRefresh() {
  const client = useQueryClient();
  return () => void client.invalidateQueries({ queryKey: ["datasets"] });
}

export function addVersion(project: string, dataset: string, body: NewVersion) {
  return unwrap(api.POST(`${DATASET}/versions`, { params: { path: { project, dataset } }, body }));
}

export function useVersionWithout({ dataset, reference: base }: VersionSummary) {
  const project = useProject().name;
  return useMutation({ mutationFn: (remove: string[]) => addVersion(project, dataset, { base, remove }) });
}

export function usePrepareCsv(version: VersionSummary) {
  const path = useVersionPath(version);
  return useMutation({ mutationFn: () => unwrap(api.POST(`${VERSION}/csv`, { params: { path } })) });
}

export function useDiscardUpload() {
  const project = useProject().name;
  return useMutation({
    mutationFn: (upload: string) => unwrap(api.DELETE(UPLOAD, { params: { path: { project, upload } } })),
    onSettled: useRefresh(),
  });
}

export function useDescribe(target: Target) {
  const params = { path: useVersionPath(target) };
  return useMutation({
    mutationFn: async (description: string) => {
      const request = { params, body: { description } };
      await (target.number ? unwrap(api.PATCH(VERSION, request)) : unwrap(api.PATCH(DATASET, request)));
    },
    onSettled: useRefresh(),
  });
}

/** The caller refreshes, once nothing on the page asks for what has gone. */
export function useDelete(target: Target) {
  const params = { path: useVersionPath(target) };
  return useMutation({ mutationFn: () => unwrap(api.DELETE(target.number ? VERSION : DATASET, { params })) });
}
