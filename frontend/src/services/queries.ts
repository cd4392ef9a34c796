import { keepPreviousData, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { allPages, api, apiUrl, unwrap, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { listen } from "@/runs/streams";

export type Service = Schemas["ServiceView"];
export type ServiceSummary = Schemas["ServiceSummary"];
export type Revision = Schemas["RevisionView"];
export type Replica = Schemas["ReplicaView"];
export type ServiceEvent = Schemas["ServiceEventView"];
export type ServiceKey = Schemas["ServiceKeyView"];
type Named = Pick<Service, "project" | "name">;

const ALL = "/api/v1/projects/{project}/services";
export const ONE = `${ALL}/{service}` as const;
const [CHANGING_MS, WATCHED_MS, SETTLED_MS] = [1500, 3000, 10_000];
/** A chart is read again about as often as it gains a point. */
const POINTS = 180;

export const pathOf = ({ project, name }: Named) => ({ project, service: name });
const keyOf = ({ project, name }: Named, ...part: unknown[]) => ["services", project, "of", name, ...part];
const liveKey = ({ project, name }: Named) => ["service", project, name];

function listInterval(services: ServiceSummary[] = []): number {
  return services.some(({ state }) => state === "RollingOut" || state === "Waiting") ? CHANGING_MS : SETTLED_MS;
}

export function useServices(query: { search?: string; cursor?: string }) {
  const project = useProject().name;
  return useQuery({
    queryKey: ["services", project, "page", query],
    queryFn: () => unwrap(api.GET(ALL, { params: { path: { project }, query } })),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => listInterval(state.data?.items),
  });
}

/** All of the project's, or those that serve a model or one version of it. */
export function useAllServices(filter: { model?: string; version?: number } = {}) {
  const project = useProject().name;
  return useQuery({
    queryKey: ["services", project, "all", filter],
    queryFn: () =>
      allPages((page) => unwrap(api.GET(ALL, { params: { path: { project }, query: { ...page, ...filter } } }))),
    refetchInterval: ({ state }) => Boolean(filter.model) && listInterval(state.data),
    gcTime: 0,
  });
}

/** Read once: `useLiveService` keeps it fresh. */
export function useService(name: string) {
  const named = { project: useProject().name, name };
  return useQuery({
    queryKey: liveKey(named),
    queryFn: () => unwrap(api.GET(ONE, { params: { path: pathOf(named) } })),
    staleTime: Infinity,
    gcTime: 0,
  });
}

export function useLiveService({ project, name }: Named) {
  const client = useQueryClient();
  const [events, setEvents] = useState<ServiceEvent[]>([]);
  const [connected, setConnected] = useState(true);
  const [deleted, setDeleted] = useState(false);
  useEffect(() => {
    const named = { project, name };
    return listen<{ service: Service; event: ServiceEvent }>({
      address: () => apiUrl(`${ONE}/stream`, pathOf(named)),
      on: {
        service: (view) => {
          client.setQueryData(liveKey(named), view);
          for (const part of ["revisions", "replicas"]) void client.invalidateQueries({ queryKey: keyOf(named, part) });
        },
        // A stream that is opened anew begins with the first line again.
        event: (event) => setEvents((known) => (event.id > (known.at(-1)?.id ?? 0) ? [...known, event] : known)),
      },
      onEnd: () => setDeleted(true),
      onConnection: setConnected,
    });
  }, [client, project, name]);
  return { events, connected, deleted };
}

export function useRevisions(service: Named, cursor: string | undefined) {
  return useQuery({
    queryKey: keyOf(service, "revisions", cursor),
    queryFn: () => unwrap(api.GET(`${ONE}/revisions`, { params: { path: pathOf(service), query: { cursor } } })),
    placeholderData: keepPreviousData,
  });
}

export function useReplicas(service: Named, revision: number | undefined) {
  const path = pathOf(service);
  return useQuery({
    queryKey: keyOf(service, "replicas", revision),
    queryFn: () =>
      allPages((page) => unwrap(api.GET(`${ONE}/replicas`, { params: { path, query: { ...page, revision } } }))),
    placeholderData: keepPreviousData,
    refetchInterval: WATCHED_MS, // the stream says nothing of what they use
  });
}

export function useReplicaLog(service: Named, { id, phase, ended_at }: Replica) {
  const params = { path: { ...pathOf(service), replica: id } };
  return useQuery({
    queryKey: keyOf(service, "log", id, phase),
    queryFn: async () => (await unwrap(api.GET(`${ONE}/replicas/{replica}/log`, { params }))).text,
    placeholderData: keepPreviousData,
    gcTime: 0,
    refetchInterval: !ended_at && WATCHED_MS,
  });
}

export function useTraffic(service: Named, seconds: number) {
  return useQuery({
    queryKey: keyOf(service, "traffic", seconds),
    queryFn: () => unwrap(api.GET(`${ONE}/traffic`, { params: { path: pathOf(service), query: { seconds } } })),
    placeholderData: keepPreviousData,
    refetchInterval: Math.max((1000 * seconds) / POINTS, CHANGING_MS),
  });
}

export function useKeys(service: Named) {
  return useQuery({
    queryKey: keyOf(service, "keys"),
    queryFn: () => allPages((query) => unwrap(api.GET(`${ONE}/keys`, { params: { path: pathOf(service), query } }))),
  });
}

/** A request after which the lists are read again. Its answer is not kept, since it may hold a key. */
export function useServiceChange<Input = void, Output = unknown>(change: (input: Input) => Promise<Output>) {
  const client = useQueryClient();
  return useMutation({
    mutationFn: change,
    gcTime: 0,
    onSettled: () => void client.invalidateQueries({ queryKey: ["services"] }),
  });
}

export function useCreateService() {
  const params = { path: { project: useProject().name } };
  return useServiceChange((body: Schemas["NewService"]) => unwrap(api.POST(ALL, { params, body })));
}

export function useDeploy() {
  return useServiceChange(({ service, body }: { service: Named; body: Schemas["Deployment"] }) =>
    unwrap(api.POST(`${ONE}/revisions`, { params: { path: pathOf(service) }, body })),
  );
}

export function useEditService(service: Named) {
  return useServiceChange((body: Schemas["ServiceChange"]) =>
    unwrap(api.PATCH(ONE, { params: { path: pathOf(service) }, body })),
  );
}

export function useRollback(service: Named) {
  return useServiceChange((body: Schemas["Rollback"]) =>
    unwrap(api.POST(`${ONE}/rollback`, { params: { path: pathOf(service) }, body })),
  );
}

export function useVerb(service: Named, verb: "start" | "stop" | "restart") {
  return useServiceChange(() => unwrap(api.POST(`${ONE}/${verb}`, { params: { path: pathOf(service) } })));
}

/** Nothing is read again after it, since there is nothing left to read. */
export function useDeleteService(service: Named) {
  return useMutation({ mutationFn: () => unwrap(api.DELETE(ONE, { params: { path: pathOf(service) } })) });
}

export function useSteering(service: Named, number: number) {
  const [route, params] = [`${ONE}/revisions/{number}` as const, { path: { ...pathOf(service), number } }];
  return {
    adjusting: useServiceChange((body: Schemas["Rollout"]) => unwrap(api.PATCH(route, { params, body }))),
    promotion: useServiceChange(() => unwrap(api.POST(`${route}/promote`, { params }))),
    withdrawal: useServiceChange(() => unwrap(api.DELETE(route, { params }))),
  };
}

export function useCreateKey(service: Named) {
  return useServiceChange((body: Schemas["NewServiceKey"]) =>
    unwrap(api.POST(`${ONE}/keys`, { params: { path: pathOf(service) }, body })),
  );
}

export function useRevokeKey(service: Named) {
  return useServiceChange((key: string) =>
    unwrap(api.DELETE(`${ONE}/keys/{key}`, { params: { path: { ...pathOf(service), key } } })),
  );
}
