import { keepPreviousData, skipToken, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { allPages, api, unwrap, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { useOperation } from "@/operations/queries";
import { parseExact } from "@/studies/exactJson";

export type Entity = Schemas["EntityView"];
export type FeatureView = Schemas["FeatureViewView"];
export type FeatureType = Schemas["FeatureField"]["type"];
export type Materialization = Schemas["MaterializationView"];
export type Data = Schemas["FeatureDataInput"];
export type Settings = Schemas["FeatureViewSettings"];
/** Without a type, it cannot be a feature. */
export type Column = { name: string; type: FeatureType | null };

const PROJECT = "/api/v1/projects/{project}";
const ENTITIES = `${PROJECT}/entities` as const;
const VIEWS = `${PROJECT}/feature-views` as const;
const VIEW = `${VIEWS}/{view}` as const;
const POLL_MS = 10_000; // a schedule may materialise a view at any time

function useProjectPath() {
  return { project: useProject().name };
}

function useViewPath(view: string) {
  return { ...useProjectPath(), view };
}

export function useRefresh() {
  const client = useQueryClient();
  return () => client.invalidateQueries({ queryKey: ["features"] });
}

function useChange<Given, Answer>(mutationFn: (given: Given) => Promise<Answer>) {
  return useMutation({ mutationFn, onSuccess: useRefresh() });
}

export function useEntities() {
  const path = useProjectPath();
  return useQuery({
    queryKey: ["features", path, "entities"],
    queryFn: () => allPages((query) => unwrap(api.GET(ENTITIES, { params: { path, query } }))),
  });
}

export function useCreateEntity() {
  const path = useProjectPath();
  return useChange((body: Schemas["EntityInput"]) => unwrap(api.POST(ENTITIES, { params: { path }, body })));
}

export function useDeleteEntity(entity: string) {
  const path = { ...useProjectPath(), entity };
  return useMutation({
    mutationFn: () => unwrap(api.DELETE(`${ENTITIES}/{entity}`, { params: { path } })),
    onSuccess: useRefresh(),
  });
}

export function useViews(query: { search?: string; cursor?: string }) {
  const path = useProjectPath();
  return useQuery({
    queryKey: ["features", path, "page", query],
    queryFn: () => unwrap(api.GET(VIEWS, { params: { path, query } })),
    placeholderData: keepPreviousData,
  });
}

export function useAllViews() {
  const path = useProjectPath();
  return useQuery({
    queryKey: ["features", path, "all"],
    queryFn: () => allPages((query) => unwrap(api.GET(VIEWS, { params: { path, query } }))),
  });
}

export function useView(view: string) {
  const path = useViewPath(view);
  return useQuery({
    queryKey: ["features", path],
    queryFn: () => unwrap(api.GET(VIEW, { params: { path } })),
    refetchInterval: ({ state }) => state.data !== undefined && POLL_MS,
    gcTime: 0,
  });
}

/** Counting its keys takes long, so it is asked again only when its freshness has changed. */
export function useOnlineState({ name, freshness }: FeatureView) {
  const path = useViewPath(name);
  return useQuery({
    queryKey: ["features", path, "online", freshness.reason, freshness.last_success_at],
    queryFn: () => unwrap(api.GET(`${VIEW}/online`, { params: { path } })),
    placeholderData: keepPreviousData,
  });
}

export function useMaterializations(view: string, cursor?: string) {
  const path = useViewPath(view);
  return useQuery({
    queryKey: ["features", path, "materializations", cursor],
    queryFn: () => unwrap(api.GET(`${VIEW}/materializations`, { params: { path, query: { cursor, limit: 10 } } })),
    placeholderData: keepPreviousData,
    refetchInterval: POLL_MS,
  });
}

/** An operation reads them, once for each choice of data. */
export function useColumns(body: Data | undefined) {
  const path = useProjectPath();
  const started = useQuery({
    queryKey: ["feature-columns", path, body],
    queryFn: body ? () => unwrap(api.POST(`${PROJECT}/feature-columns`, { params: { path }, body })) : skipToken,
    staleTime: Infinity,
    gcTime: 0,
  });
  const { operation, error, busy } = useOperation(path.project, started.data?.id);
  const columns = operation?.result?.columns as Column[] | undefined;
  return { columns, operation, error: started.error ?? error, isReading: started.isFetching || busy };
}

/** It gives the operation that checks and saves the view. */
export function useDefine(isNew: boolean) {
  const path = useProjectPath();
  return useMutation({
    mutationFn: ({ name, ...body }: Schemas["FeatureViewInput"]) =>
      isNew
        ? unwrap(api.POST(VIEWS, { params: { path }, body: { name, ...body } }))
        : unwrap(api.PUT(VIEW, { params: { path: { ...path, view: name } }, body })),
  });
}

export function useAdjust(view: string) {
  const path = useViewPath(view);
  return useChange((body: Settings) => unwrap(api.PATCH(VIEW, { params: { path }, body })));
}

/** What is on the page is not read again, since it has gone. */
export function useDeleteView(view: string) {
  const [path, client] = [useViewPath(view), useQueryClient()];
  return useMutation({
    mutationFn: () => unwrap(api.DELETE(VIEW, { params: { path } })),
    onSuccess: () => client.invalidateQueries({ queryKey: ["features"], refetchType: "none" }),
  });
}

export function useMaterialize(view: string) {
  const path = useViewPath(view);
  return useMutation({
    mutationFn: (full: boolean) => unwrap(api.POST(`${VIEW}/materializations`, { params: { path }, body: { full } })),
  });
}

export function useRunUntilEnded(run: string) {
  return useQuery({
    queryKey: ["feature-run", run],
    queryFn: () => unwrap(api.GET("/api/v1/runs/{run}", { params: { path: { run } } })),
    refetchInterval: ({ state }) => !state.data?.finished_at && 500,
  });
}

/** Keys are sent as text, and the answer's numbers keep their spelling. */
export function useLookUp(view: string) {
  const path = useProjectPath();
  return useMutation({
    mutationFn: async (entity: Record<string, string>) => {
      const body = { features: [view], entities: [entity] };
      const text = await unwrap(api.POST(`${PROJECT}/online-features`, { params: { path }, body, parseAs: "text" }));
      return (parseExact(text) as Schemas["FeatureLookup"]).rows[0];
    },
  });
}

export function useStartTrainingSet() {
  const path = useProjectPath();
  return useMutation({
    mutationFn: (body: Schemas["TrainingSetInput"]) =>
      unwrap(api.POST(`${PROJECT}/training-sets`, { params: { path }, body })),
  });
}
