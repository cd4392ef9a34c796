import { keepPreviousData, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { allPages, api, apiUrl, fileBody, unwrap } from "@/api/client";
import type { JobTemplate, Scope, TemplateSpec } from "./spec";

export { localizeSpec, useLocalizedSpec } from "./localizing";
export type { JobTemplate } from "./spec";

const ALL = "/api/v1/projects/{project}/job-templates";
const FRESH_MS = 30_000;
export type OwnScope = Exclude<Scope, "builtin">;

/** The newest version of each template, with its spec. */
export function useJobTemplates(project: string, { archived = false } = {}) {
  return useQuery({
    queryKey: ["job-templates", project, { archived }],
    queryFn: async () => (await unwrap(api.GET(ALL, { params: { path: { project }, query: { archived } } }))).items,
    staleTime: FRESH_MS,
  });
}

export function jobTemplateVersionsQuery(project: string, scope: Scope, name: string) {
  const path = { project, scope, name };
  return {
    queryKey: ["job-templates", project, scope, name],
    queryFn: () => allPages((query) => unwrap(api.GET(`${ALL}/{scope}/{name}/versions`, { params: { path, query } }))),
  };
}

/** Newest first, each with its spec. */
export function useJobTemplateVersions(project: string, scope: Scope, name: string) {
  return useQuery(jobTemplateVersionsQuery(project, scope, name));
}

export function componentUrl(project: string, { scope, name, version }: JobTemplate): string {
  return apiUrl(`${ALL}/{scope}/{name}/versions/{version}/component`, { project, scope, name, version });
}

function useRefresh() {
  const client = useQueryClient();
  // Every project's, since a shared template is in all of them.
  return () => client.invalidateQueries({ queryKey: ["job-templates"], refetchType: "all" });
}

export function useSpecProblems(project: string, spec: TemplateSpec) {
  return useQuery({
    queryKey: ["job-template-check", project, spec],
    queryFn: async ({ signal }) =>
      (await unwrap(api.POST(`${ALL}/check`, { params: { path: { project } }, body: { spec }, signal }))).problems,
    placeholderData: keepPreviousData,
    staleTime: Infinity,
    gcTime: FRESH_MS,
  });
}

/** Without `baseVersion` it makes a template. With null it adds a version after whichever is the newest. */
export function useSaveTemplate(project: string) {
  return useMutation({
    mutationFn: ({ scope, spec, baseVersion }: { scope: OwnScope; spec: TemplateSpec; baseVersion?: number | null }) =>
      unwrap(
        baseVersion === undefined
          ? api.POST(ALL, { params: { path: { project } }, body: { scope, spec } })
          : api.POST(`${ALL}/{scope}/{name}/versions`, {
              params: { path: { project, scope, name: spec.name } },
              body: { spec, base_version: baseVersion },
            }),
      ),
    onSuccess: useRefresh(),
  });
}

export function useArchiveTemplate(project: string, { scope, name }: JobTemplate) {
  return useMutation({
    mutationFn: (archived: boolean) =>
      unwrap(api.PUT(`${ALL}/{scope}/{name}`, { params: { path: { project, scope, name } }, body: { archived } })),
    onSuccess: useRefresh(),
  });
}

export interface ComponentImport {
  text: string;
  scope: OwnScope;
  name: string;
}

function sendComponent(project: string, { text, scope, name }: ComponentImport, dryRun: boolean) {
  const query = { scope, name: name || undefined, dry_run: dryRun };
  return unwrap(api.POST(`${ALL}/import`, { params: { path: { project }, query }, ...fileBody(text) }));
}

export function useImportPreview(project: string, component: ComponentImport) {
  return useQuery({
    queryKey: ["job-template-import", project, component],
    queryFn: () => sendComponent(project, component, true),
    enabled: component.text.trim() !== "",
    placeholderData: keepPreviousData,
    retry: false,
    gcTime: 0,
  });
}

export function useImportComponent(project: string) {
  return useMutation({
    mutationFn: (component: ComponentImport) => sendComponent(project, component, false),
    onSuccess: useRefresh(),
  });
}
