import { keepPreviousData, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { allPages, api, apiUrl, unwrap, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { listen } from "@/runs/streams";
import { useWorkloadChange } from "@/workloads/queries";

export type Image = Schemas["ImageView"];
export type Build = Schemas["BuildView"];
export type Registry = Schemas["ProjectRegistryView"];

const LIVE_MS = 1500;
const IDLE_MS = 8000;
const BUILDS_A_PAGE = 25;

export const isUnderWay = ({ phase }: Build) => phase === "Pending" || phase === "Running";
const buildKey = (id: number) => ["image-build", id];

export function useCatalogue({ live = false } = {}) {
  const project = useProject().name;
  return useQuery({
    queryKey: ["images", "catalogue", project],
    queryFn: () =>
      allPages((query) =>
        unwrap(api.GET("/api/v1/projects/{project}/images", { params: { path: { project }, query } })),
      ),
    refetchInterval: live && IDLE_MS,
  });
}

export function useImage(image: number) {
  const params = { path: { image } };
  return useQuery({
    queryKey: ["images", "one", image],
    queryFn: () => unwrap(api.GET("/api/v1/images/{image}", { params })),
  });
}

export function useHistory(image: number) {
  const params = { path: { image } };
  return useQuery({
    queryKey: ["images", "history", image],
    queryFn: () => unwrap(api.GET("/api/v1/images/{image}/history", { params })),
  });
}

/** Those that the project can push to. The default comes first. */
export function useRegistries() {
  const project = useProject().name;
  const route = "/api/v1/projects/{project}/registries";
  return useQuery({
    queryKey: ["registries", project],
    queryFn: () => allPages((query) => unwrap(api.GET(route, { params: { path: { project }, query } }))),
    select: (all) => all.filter(({ writable }) => writable),
  });
}

export function useBuilds(cursor: string | undefined) {
  const params = { path: { project: useProject().name }, query: { cursor, limit: BUILDS_A_PAGE } };
  return useQuery({
    queryKey: ["images", "builds", params],
    queryFn: () => unwrap(api.GET("/api/v1/projects/{project}/image-builds", { params })),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => (state.data?.items.some(isUnderWay) ? LIVE_MS : IDLE_MS),
  });
}

export function useBuild(build: number) {
  return useQuery({
    queryKey: buildKey(build),
    queryFn: () => unwrap(api.GET("/api/v1/image-builds/{build}", { params: { path: { build } } })),
    staleTime: Infinity,
    gcTime: 0,
  });
}

/** The build as it goes on, and its log, which is undefined until the stream has answered. */
export function useLiveBuild(known: Build) {
  const client = useQueryClient();
  const [build, setBuild] = useState<Build>();
  const [log, setLog] = useState<string>();
  const [connected, setConnected] = useState(true);
  const { id } = known;
  useEffect(() => {
    let text = "";
    const stop = listen<{ build: Build; log: { text: string } }>({
      address() {
        text = ""; // a stream that is opened anew sends the whole log again
        return apiUrl("/api/v1/image-builds/{build}/stream", { build: id });
      },
      on: {
        log: (piece) => setLog((text += piece.text)),
        build(view) {
          setBuild(view);
          setLog(text);
          if (isUnderWay(view)) return;
          stop();
          void client.invalidateQueries({ queryKey: ["images"] });
        },
      },
      onConnection: setConnected,
    });
    return stop;
  }, [client, id]);
  return { build: build ?? known, log, connected };
}

export function useShell(workload: string) {
  return useQuery({
    queryKey: ["images", "shell", workload],
    queryFn: () => unwrap(api.GET("/api/v1/image-shells/{workload}", { params: { path: { workload } } })),
  });
}

/** It looks at all the shell's files, so it is read once for each dialog. */
export function useUnsavedChanges(workload: string) {
  return useQuery({
    queryKey: ["unsaved-changes", workload],
    queryFn: () => unwrap(api.GET("/api/v1/image-shells/{workload}/changes", { params: { path: { workload } } })),
    gcTime: 0,
    retry: false,
    refetchOnWindowFocus: false,
  });
}

function useChange<Input, Output>(change: (input: Input) => Promise<Output>) {
  const client = useQueryClient();
  return useMutation({ mutationFn: change, onSuccess: () => void client.invalidateQueries({ queryKey: ["images"] }) });
}

export function useAddImage() {
  const params = { path: { project: useProject().name } };
  return useChange((body: Schemas["NewImage"]) =>
    unwrap(api.POST("/api/v1/projects/{project}/images", { params, body })),
  );
}

export function useDescribeImage(image: number) {
  return useChange((description: string) =>
    unwrap(api.PATCH("/api/v1/images/{image}", { params: { path: { image } }, body: { description } })),
  );
}

export function useRemoveImage(image: number) {
  const client = useQueryClient();
  return useMutation<unknown>({
    mutationFn: () => unwrap(api.DELETE("/api/v1/images/{image}", { params: { path: { image } } })),
    onSuccess: () => void client.invalidateQueries({ queryKey: ["images", "catalogue"] }),
  });
}

export function useCreateShell() {
  const params = { path: { project: useProject().name } };
  return useWorkloadChange((body: Schemas["NewImageShell"]) =>
    unwrap(api.POST("/api/v1/projects/{project}/image-shells", { params, body })),
  );
}

export function useSave(workload: string) {
  return useChange((body: Schemas["Save"]) =>
    unwrap(api.POST("/api/v1/image-shells/{workload}/save", { params: { path: { workload } }, body })),
  );
}

export function useCreateBuild() {
  const params = { path: { project: useProject().name } };
  return useChange((body: Schemas["NewImageBuild"]) =>
    unwrap(api.POST("/api/v1/projects/{project}/image-builds", { params, body })),
  );
}

export function useCancelBuild(build: number) {
  return useMutation({
    mutationFn: () => unwrap(api.POST("/api/v1/image-builds/{build}/cancel", { params: { path: { build } } })),
  });
}
