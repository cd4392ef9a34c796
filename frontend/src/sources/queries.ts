import { keepPreviousData, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { allPages, api, unwrap, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";

export type Source = Schemas["SourceView"];
export type Kind = Source["kind"];
export type Address = Schemas["NewSource"]["address"];
export type TableSummary = Schemas["SourceTableSummary"];
export type Table = Schemas["SourceTableView"];
export type Query = Schemas["SourceQuery"];
export type ReadOptions = Query["options"];

/** What a query's operation ends with. */
export interface Result {
  columns: { name: string; type: string }[];
  rows: (string | null)[][];
  is_complete: boolean;
  notes: string[];
  seconds: number;
}

const ALL = "/api/v1/projects/{project}/sources";
const SOURCE = `${ALL}/{source}` as const;
/** Each of these connects to the source's server. */
const SPARINGLY = { retry: false, refetchOnWindowFocus: false } as const;

function usePath(source: string) {
  return { project: useProject().name, source };
}

export function useSources() {
  const project = useProject().name;
  return useQuery({
    queryKey: ["sources", project],
    queryFn: () => allPages((query) => unwrap(api.GET(ALL, { params: { path: { project }, query } }))),
  });
}

export function useSource(source: string) {
  const path = usePath(source);
  return useQuery({
    queryKey: ["sources", path],
    queryFn: () => unwrap(api.GET(SOURCE, { params: { path } })),
    gcTime: 0,
  });
}

export function useTables(source: string, search: string) {
  const path = usePath(source);
  return useQuery({
    queryKey: ["sources", path, "tables", search],
    queryFn: () => unwrap(api.GET(`${SOURCE}/tables`, { params: { path, query: { search } } })),
    placeholderData: keepPreviousData,
    gcTime: 0,
    ...SPARINGLY,
  });
}

export function useTable(source: string, table: string) {
  const path = usePath(source);
  return useQuery({
    queryKey: ["sources", path, "table", table],
    queryFn: () => unwrap(api.GET(`${SOURCE}/table`, { params: { path, query: { table } } })),
    gcTime: 0,
    ...SPARINGLY,
  });
}

/** What is shown of sources is read again, but nobody waits for a server that may be slow. */
function useSourceChange<Input, Output>(change: (input: Input) => Promise<Output>) {
  const client = useQueryClient();
  return useMutation({
    mutationFn: change,
    onSuccess: () => void client.invalidateQueries({ queryKey: ["sources"] }),
    gcTime: 0, // it may hold a password
  });
}

export interface Saving {
  name: string;
  description: string;
  address: Address;
  /** Without it, the stored one stays. */
  password?: string;
}

export function useSave(isNew: boolean) {
  const project = useProject().name;
  return useSourceChange(({ name, ...body }: Saving) =>
    isNew
      ? unwrap(api.POST(ALL, { params: { path: { project } }, body: { name, ...body } }))
      : unwrap(api.PATCH(SOURCE, { params: { path: { project, source: name } }, body })),
  );
}

export function useTrial() {
  const path = { project: useProject().name };
  return useMutation({
    mutationFn: (body: Schemas["SourceTrial"]) =>
      unwrap(api.POST("/api/v1/projects/{project}/source-checks", { params: { path }, body })),
    gcTime: 0,
  });
}

export function useCheck(source: string) {
  const path = usePath(source);
  return useMutation({ mutationFn: () => unwrap(api.POST(`${SOURCE}/check`, { params: { path } })) });
}

export function useDelete(source: string) {
  const [client, path] = [useQueryClient(), usePath(source)];
  return useMutation({
    mutationFn: () => unwrap(api.DELETE(SOURCE, { params: { path } })),
    onSuccess: () => client.invalidateQueries({ queryKey: ["sources"], refetchType: "none" }),
  });
}

export function useDescribe(source: string) {
  const path = usePath(source);
  return useSourceChange((body: Schemas["SourceTableNotes"]) =>
    unwrap(api.PATCH(`${SOURCE}/table`, { params: { path }, body })),
  );
}

export function useStartQuery(source: string) {
  const path = usePath(source);
  return useMutation({
    mutationFn: (body: Query) => unwrap(api.POST(`${SOURCE}/queries`, { params: { path }, body })),
  });
}

export function useStartCopy(source: string) {
  const path = usePath(source);
  return useMutation({
    mutationFn: (body: Schemas["SourceCopy"]) => unwrap(api.POST(`${SOURCE}/copies`, { params: { path }, body })),
  });
}
