import {
  keepPreviousData,
  skipToken,
  useInfiniteQuery,
  useMutation,
  useQuery,
  useQueryClient,
} from "@tanstack/react-query";
import { api, apiUrl, fileBody, unwrap, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { hasEnded } from "@/ui/Phase";

export type Pipeline = Schemas["PipelineView"];
export type Version = Schemas["PipelineVersionView"];
export type VersionSummary = Schemas["PipelineVersionSummary"];
export type Parameter = Schemas["Argument"];

const LIST = "/api/v1/projects/{project}/pipelines";
const ONE = `${LIST}/{pipeline}` as const;
const VERSION = `${ONE}/versions/{version}` as const;
const PAGE_SIZE = 25;
const BUSY_REFRESH_MS = 2000;
const IDLE_REFRESH_MS = 15_000;

function useVersionPath(pipeline: number, version: number) {
  return { project: useProject().name, pipeline, version };
}

export function usePipelines(search: string, cursor: string | undefined) {
  const params = { path: { project: useProject().name }, query: { search, cursor, limit: PAGE_SIZE } };
  return useQuery({
    queryKey: ["pipelines", "list", params],
    queryFn: () => unwrap(api.GET(LIST, { params })),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) =>
      state.data?.items.some((each) => each.recent_runs.some((run) => !hasEnded(run.phase)))
        ? BUSY_REFRESH_MS
        : IDLE_REFRESH_MS,
  });
}

export function usePipeline(pipeline: number) {
  const path = { project: useProject().name, pipeline };
  return useQuery({
    queryKey: ["pipelines", "one", path],
    queryFn: () => unwrap(api.GET(ONE, { params: { path } })),
  });
}

export function useVersions(pipeline: number) {
  const path = { project: useProject().name, pipeline };
  return useInfiniteQuery({
    queryKey: ["pipelines", "history", path],
    queryFn: ({ pageParam }) =>
      unwrap(api.GET(`${ONE}/versions`, { params: { path, query: { cursor: pageParam, limit: 100 } } })),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next_cursor,
    select: (data) => data.pages.flatMap((page) => page.items),
  });
}

// What follows is of versions, which never change.

export function useVersion(pipeline: number, version: number) {
  const path = useVersionPath(pipeline, version);
  return useQuery({
    queryKey: ["pipeline-versions", "one", path],
    queryFn: () => unwrap(api.GET(VERSION, { params: { path } })),
    staleTime: Infinity,
  });
}

export function useDiff(pipeline: number, base: number, version: number) {
  const params = { path: useVersionPath(pipeline, version), query: { base } };
  return useQuery({
    queryKey: ["pipeline-versions", "diff", params],
    queryFn: () => unwrap(api.GET(`${VERSION}/diff`, { params })),
    staleTime: Infinity,
  });
}

export function useYaml(pipeline: number, version: number) {
  const path = useVersionPath(pipeline, version);
  return useQuery({
    queryKey: ["pipeline-versions", "yaml", path],
    queryFn: () => unwrap(api.GET(`${VERSION}/export`, { params: { path }, parseAs: "text" })),
    staleTime: Infinity,
  });
}

export function useExportUrl(pipeline: number, version: number): string {
  return apiUrl(`${VERSION}/export`, useVersionPath(pipeline, version));
}

export function useSourceRuns(pipeline: number, version: number, task: string, mode: "only" | "from") {
  const params = { path: useVersionPath(pipeline, version), query: { task, mode } };
  return useQuery({
    queryKey: ["pipelines", "source-runs", params],
    queryFn: () => unwrap(api.GET(`${VERSION}/source-runs`, { params })),
    gcTime: 0, // the form starts on the newest run, so it must not open on an old answer
  });
}

export function useRunParameters(run: string | undefined) {
  return useQuery({
    queryKey: ["pipeline-run-parameters", run],
    queryFn: run ? () => unwrap(api.GET("/api/v1/runs/{run}", { params: { path: { run } } })) : skipToken,
    select: ({ parameters }) => new Map(Object.entries(parameters)),
    staleTime: Infinity,
  });
}

export function useStartRun(pipeline: number, version: number) {
  const path = useVersionPath(pipeline, version);
  return useMutation({
    mutationFn: ({ body, key }: { body: Schemas["PipelineRunInput"]; key: string }) =>
      unwrap(api.POST(`${VERSION}/runs`, { params: { path }, body, headers: { "Idempotency-Key": key } })),
  });
}

export function useRunSample() {
  const path = { project: useProject().name };
  return useMutation({
    mutationFn: () => unwrap(api.POST("/api/v1/projects/{project}/pipelines/sample/runs", { params: { path } })),
  });
}

/** Also after a refusal, which may mean that someone else has changed the pipeline. */
function useChange<Input, Result>(change: (project: string, input: Input) => Promise<Result>) {
  const project = useProject().name;
  const client = useQueryClient();
  return useMutation({
    mutationFn: (input: Input) => change(project, input),
    onSettled: () => client.invalidateQueries({ queryKey: ["pipelines"] }),
  });
}

export function useRestore(pipeline: number) {
  return useChange((project, { version, newest }: { version: number; newest: number }) =>
    unwrap(
      api.POST(`${VERSION}/restore`, {
        params: { path: { project, pipeline, version } },
        body: { base_version: newest },
      }),
    ),
  );
}

export function useRename(pipeline: number) {
  return useChange((project, body: Schemas["PipelineInput"]) =>
    unwrap(api.PUT(ONE, { params: { path: { project, pipeline } }, body })),
  );
}

export function useDelete(pipeline: number) {
  const path = { project: useProject().name, pipeline };
  const client = useQueryClient();
  return useMutation({
    mutationFn: () => unwrap(api.DELETE(ONE, { params: { path } })),
    // Only the lists: the pipeline's own page, which is about to close, would ask for what is gone.
    onSuccess: () => void client.invalidateQueries({ queryKey: ["pipelines", "list"] }),
  });
}

interface Upload {
  file: File;
  name: string;
  /** A new pipeline's description, or a new version's note. */
  words: string;
}

export function useUpload(onto: Pipeline | undefined) {
  return useChange(async (project, { file, name, words }: Upload) => {
    if (!onto) {
      const params = { path: { project }, query: { name, description: words, file: file.name } };
      return { id: (await unwrap(api.POST(`${LIST}/upload`, { params, ...fileBody(file) }))).id, created: true };
    }
    const query = { note: words, file: file.name, base_version: onto.latest.number };
    const params = { path: { project, pipeline: onto.id }, query };
    const saved = await unwrap(api.POST(`${ONE}/versions/upload`, { params, ...fileBody(file) }));
    return { id: onto.id, created: saved.created };
  });
}
