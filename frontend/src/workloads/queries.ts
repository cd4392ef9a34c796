import { keepPreviousData, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { allPages, api, apiUrl, unwrap, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { listen } from "@/runs/streams";

export type Workload = Schemas["WorkloadView"];
export type WorkloadEvent = Schemas["WorkloadEventView"];
export type Place = Schemas["PlaceView"];

const CHANGING_MS = 1000;
const SETTLED_MS = 8000;
const LOG_MS = 3000;

export const isAtRest = ({ phase }: Workload) => phase === "Stopped" || phase === "Failed";
export const isChanging = (workload: Workload) => !isAtRest(workload) && workload.phase !== "Running";
const paramsOf = (workload: string) => ({ params: { path: { workload } } });
const keyOf = (id: string) => ["workloads", "one", id];

export function useWorkloads(kind: string[], everyone = false) {
  const project = useProject().name;
  return useQuery({
    queryKey: ["workloads", "list", project, kind, everyone],
    queryFn: () =>
      allPages((page) => {
        const params = { path: { project }, query: { ...page, kind, everyone } };
        return unwrap(api.GET("/api/v1/projects/{project}/workloads", { params }));
      }),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => (state.data?.some(isChanging) ? CHANGING_MS : SETTLED_MS),
  });
}

/** The default comes first. */
export function usePlaces() {
  const project = useProject().name;
  return useQuery({
    queryKey: ["workloads", "places", project],
    queryFn: () => unwrap(api.GET("/api/v1/projects/{project}/workload-places", { params: { path: { project } } })),
    select: ({ items }) => items,
  });
}

/** Read once: `useLiveWorkload` keeps it fresh. */
export function useWorkload(id: string) {
  return useQuery({
    queryKey: keyOf(id),
    queryFn: () => unwrap(api.GET("/api/v1/workloads/{workload}", paramsOf(id))),
    staleTime: Infinity,
    gcTime: 0,
  });
}

export function useLiveWorkload(id: string) {
  const client = useQueryClient();
  const [events, setEvents] = useState<WorkloadEvent[]>([]);
  const [connected, setConnected] = useState(true);
  const [deleted, setDeleted] = useState(false);
  useEffect(
    () =>
      listen<{ workload: Workload; event: WorkloadEvent }>({
        address: () => apiUrl("/api/v1/workloads/{workload}/stream", { workload: id }),
        on: {
          workload: (view) => client.setQueryData(keyOf(id), view),
          // A stream that is opened anew begins with the first line again.
          event: (event) => setEvents((known) => (event.id > (known.at(-1)?.id ?? 0) ? [...known, event] : known)),
        },
        onEnd: () => setDeleted(true),
        onConnection: setConnected,
      }),
    [client, id],
  );
  return { events, connected, deleted };
}

export function useWorkloadLog(workload: Workload) {
  const { id, start, phase } = workload;
  return useQuery({
    queryKey: ["workloads", "log", id, start, phase],
    queryFn: async () => (await unwrap(api.GET("/api/v1/workloads/{workload}/log", paramsOf(id)))).text,
    placeholderData: keepPreviousData,
    gcTime: 0,
    refetchInterval: isAtRest(workload) ? false : isChanging(workload) ? CHANGING_MS : LOG_MS,
  });
}

/** A request after which the lists are read again. */
export function useWorkloadChange<Input, Output>(change: (input: Input) => Promise<Output>) {
  const client = useQueryClient();
  return useMutation({
    mutationFn: change,
    onSettled: () => void client.invalidateQueries({ queryKey: ["workloads", "list"] }),
  });
}

export type Verb = "start" | "stop" | "restart" | "delete";

export function useVerb(id: string) {
  return useWorkloadChange<Verb, unknown>((verb) =>
    verb === "delete"
      ? unwrap(api.DELETE("/api/v1/workloads/{workload}", paramsOf(id)))
      : unwrap(api.POST(`/api/v1/workloads/{workload}/${verb}`, paramsOf(id))),
  );
}

export function useRenewal(id: string) {
  return useWorkloadChange((seconds: number | null) =>
    unwrap(api.POST("/api/v1/workloads/{workload}/renew", { ...paramsOf(id), body: { seconds } })),
  );
}

export function useEditWorkload(id: string) {
  return useWorkloadChange((body: Schemas["WorkloadChange"]) =>
    unwrap(api.PATCH("/api/v1/workloads/{workload}", { ...paramsOf(id), body })),
  );
}
