import { keepPreviousData, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { allPages, api, unwrap, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { usePlaces, useWorkloadChange } from "@/workloads/queries";

export type Program = Schemas["ProgramView"];
export type LogFolder = Schemas["TaskLogFolder"];

const PROGRAMS = ["programs"];
const INSTALLING_MS = 1000;
const LIVE_MS = 5000;

export const isInstalling = (program: Program) => program.installation?.state === "running";

/** With `awaited`, it notices when somebody else installs the program. */
export function useProgram(name: string, { awaited = false } = {}): Program | undefined {
  const named = (programs?: Program[]) => programs?.find((program) => program.name === name);
  const { data } = useQuery({
    queryKey: PROGRAMS,
    queryFn: async () => (await unwrap(api.GET("/api/v1/programs"))).items,
    refetchInterval: ({ state }) =>
      state.data?.some(isInstalling) ? INSTALLING_MS : awaited && named(state.data)?.installed === false && LIVE_MS,
  });
  return named(data);
}

/** Whether a start in the default place would fail for lack of it. */
export function useIsMissing(name: string): boolean {
  const isLacking = useProgram(name)?.installed === false;
  return usePlaces().data?.[0]?.way === "process" && isLacking;
}

export function useInstall(program: string) {
  const client = useQueryClient();
  return useMutation({
    mutationFn: () => unwrap(api.POST("/api/v1/programs/{program}/install", { params: { path: { program } } })),
    onSettled: () => client.invalidateQueries({ queryKey: PROGRAMS }),
  });
}

export function useCreateNotebook() {
  const params = { path: { project: useProject().name } };
  return useWorkloadChange((body: Schemas["NotebookInput"]) =>
    unwrap(api.POST("/api/v1/projects/{project}/notebooks", { params, body })),
  );
}

export function useOpenTensorBoard() {
  const params = { path: { project: useProject().name } };
  return useWorkloadChange((body: Schemas["TensorboardInput"]) =>
    unwrap(api.POST("/api/v1/projects/{project}/tensorboards", { params, body })),
  );
}

interface LogFoldersOf {
  runId: string;
  nodeId?: string;
  attempt?: number;
  /** A task may yet name one. */
  live?: boolean;
}

export function useLogFolders({ runId, nodeId, attempt, live }: LogFoldersOf) {
  return useQuery({
    queryKey: ["tensorboards", runId, nodeId, attempt, live],
    queryFn: () =>
      allPages((page) => {
        const params = { path: { run: runId }, query: { ...page, node: nodeId, attempt } };
        return unwrap(api.GET("/api/v1/runs/{run}/tensorboards", { params }));
      }),
    placeholderData: keepPreviousData,
    refetchInterval: live && LIVE_MS,
  });
}
