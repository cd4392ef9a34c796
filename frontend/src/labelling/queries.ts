import { keepPreviousData, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { allPages, api, unwrap, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";

export type Labelling = Schemas["LabellingProjectView"];
export type Label = Schemas["LabelView"];
export type Item = Schemas["ItemView"];
export type Annotation = Schemas["AnnotationView"];
export type Counts = Schemas["ItemCounts"];
export type Progress = Schemas["LabellingProgress"];
export type State = Item["state"];
export type Format = Labelling["formats"][number];
export type Queue = "label" | "review";
export type Path = { project: string; labelling: string };
export type ItemFilter = { state?: State; label?: number; labeller?: string; prelabelled?: boolean; cursor?: string };

/** From the furthest on. */
export const STATES = ["accepted", "labelled", "returned", "skipped", "open"] as const satisfies State[];
const ALL = "/api/v1/projects/{project}/labelling-projects";
export const ONE = `${ALL}/{labelling}` as const;
/** Others work on the same items. */
const REFRESH_MS = 10_000;
const ITEMS_A_PAGE = 25;

export const usePath = (labelling: string): Path => ({ project: useProject().name, labelling });

/** Reads again all that is shown of labelling. */
export function useRefresh() {
  const client = useQueryClient();
  return () => client.invalidateQueries({ queryKey: ["labelling"] });
}

export function useLabellings(query: { search?: string; cursor?: string }) {
  const project = useProject().name;
  return useQuery({
    queryKey: ["labelling", project, query],
    queryFn: () => unwrap(api.GET(ALL, { params: { path: { project }, query } })),
    placeholderData: keepPreviousData,
    refetchInterval: REFRESH_MS,
  });
}

export function useLabelling(name: string) {
  const path = usePath(name);
  return useQuery({
    queryKey: ["labelling", path],
    queryFn: () => unwrap(api.GET(ONE, { params: { path } })),
    refetchInterval: REFRESH_MS,
    gcTime: 0,
  });
}

export function useProgress(name: string) {
  const path = usePath(name);
  return useQuery({
    queryKey: ["labelling", path, "progress"],
    queryFn: () => unwrap(api.GET(`${ONE}/progress`, { params: { path } })),
    refetchInterval: REFRESH_MS,
    gcTime: 0,
  });
}

export function useItems(name: string, filter: ItemFilter) {
  const [path, query] = [usePath(name), { ...filter, limit: ITEMS_A_PAGE }];
  return useQuery({
    queryKey: ["labelling", path, "items", query],
    queryFn: () => unwrap(api.GET(`${ONE}/items`, { params: { path, query } })),
    placeholderData: keepPreviousData,
    refetchInterval: REFRESH_MS,
    gcTime: 0,
  });
}

/** All the project's datasets, and the versions of one, newest first. */
export function useDatasetChoices(dataset: string) {
  const [project, route] = [useProject().name, "/api/v1/projects/{project}/datasets" as const];
  const datasets = useQuery({
    queryKey: ["datasets", project, "choices"],
    queryFn: () => allPages((query) => unwrap(api.GET(route, { params: { path: { project }, query } }))),
  });
  const versions = useQuery({
    queryKey: ["datasets", project, "choices", dataset],
    queryFn: () =>
      allPages((query) =>
        unwrap(api.GET(`${route}/{dataset}/versions`, { params: { path: { project, dataset }, query } })),
      ),
    enabled: Boolean(dataset),
  });
  return { datasets, versions };
}

function useChange<Input = void, Output = unknown>(
  name: string,
  change: (path: Path, input: Input) => Promise<Output>,
) {
  const [path, refresh] = [usePath(name), useRefresh()];
  return useMutation({ mutationFn: (input: Input) => change(path, input), onSettled: refresh });
}

export const useCreate = () =>
  useChange("", ({ project }, body: Schemas["LabellingProjectInput"]) =>
    unwrap(api.POST(ALL, { params: { path: { project } }, body })),
  );

export const useInstruct = (name: string) =>
  useChange(name, (path, instructions: string) => unwrap(api.PATCH(ONE, { params: { path }, body: { instructions } })));

export const useSaveLabel = (name: string, label?: number) =>
  useChange(name, (path, body: Schemas["LabelInput"]) =>
    label === undefined
      ? unwrap(api.POST(`${ONE}/labels`, { params: { path }, body }))
      : unwrap(api.PATCH(`${ONE}/labels/{label}`, { params: { path: { ...path, label } }, body })),
  );

export const useRemoveLabel = (name: string) =>
  useChange(name, (path, label: number) =>
    unwrap(api.DELETE(`${ONE}/labels/{label}`, { params: { path: { ...path, label } } })),
  );

export const useReopen = (name: string) =>
  useChange(name, (path) => unwrap(api.POST(`${ONE}/reopening`, { params: { path } })));

export const useListAgain = (name: string) =>
  useChange(name, (path) => unwrap(api.POST(`${ONE}/listing`, { params: { path } })));

export const usePrelabel = (name: string) =>
  useChange(name, (path, body: Schemas["PrelabelInput"]) =>
    unwrap(api.POST(`${ONE}/prelabels`, { params: { path }, body })),
  );

export const useExport = (name: string) =>
  useChange(name, (path, body: Schemas["LabelExportInput"]) =>
    unwrap(api.POST(`${ONE}/exports`, { params: { path }, body })),
  );

export const useImport = (name: string) =>
  useChange(name, (path, body: Schemas["LabelImportInput"]) =>
    unwrap(api.POST(`${ONE}/imports`, { params: { path }, body })),
  );

/** What is on the page is not read again, since it has gone. */
export function useDelete(name: string) {
  const path = usePath(name);
  return useMutation({ mutationFn: () => unwrap(api.DELETE(ONE, { params: { path } })) });
}
