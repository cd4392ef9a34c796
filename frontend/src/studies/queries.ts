import { keepPreviousData, skipToken, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { allPages, api, ApiError, unwrap, type Problem, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { parseExact } from "./exactJson";
import { hasEnded, withChanges, type Study, type StudySummary, type Trial } from "./model";

const LIST = "/api/v1/projects/{project}/studies";
const ONE = "/api/v1/studies/{study}";
const PAGE_SIZE = 25;
const TRIALS_AT_ONCE = 10_000;
const IDLE_MS = 10_000;

const isBusy = (study: StudySummary) =>
  !hasEnded(study) && (study.state !== "paused" || study.counts.running + study.counts.pending > 0);
const pathOf = (study: number) => ({ params: { path: { study } } });

export function useStudies(filter: { search: string; state: Study["state"][]; cursor?: string }) {
  const params = { path: { project: useProject().name }, query: { ...filter, limit: PAGE_SIZE } };
  return useQuery({
    queryKey: ["studies", "list", params],
    queryFn: () => unwrap(api.GET(LIST, { params })),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => (state.data?.items.some(isBusy) ? 2000 : IDLE_MS),
  });
}

/** Those that the run's tasks have started. */
export function useStudiesOfRun(run: string, live: boolean) {
  const params = { path: { project: useProject().name }, query: { run, limit: 1000 } };
  return useQuery({
    queryKey: ["studies", "list", params, live],
    queryFn: () => unwrap(api.GET(LIST, { params })),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => (live || state.data?.items.some(isBusy)) && 2000,
  });
}

/** Its document as JSON text, in which numbers keep their spelling. */
export function useDefinition(study: number) {
  return useQuery({
    queryKey: ["studies", "definition", study],
    async queryFn() {
      const answer = await unwrap(api.GET(ONE, { ...pathOf(study), parseAs: "text" }));
      return `${JSON.stringify((parseExact(answer) as Study).spec, null, 2)}\n`;
    },
    gcTime: 0,
  });
}

export interface LiveStudy {
  study: Study;
  /** They are read after the study, so none is older than its revision. */
  trials: Trial[];
}

/** With all its trials, of which only those that have changed are read again. A large study is read less often. */
export function useLiveStudy(id: number) {
  return useQuery({
    queryKey: ["studies", "live", id],
    async queryFn({ client, queryKey }): Promise<LiveStudy> {
      const known = client.getQueryData<LiveStudy>(queryKey);
      const study = await unwrap(api.GET(ONE, pathOf(id)));
      if (known?.study.revision === study.revision) return { ...known, study };
      const changed = await allPages(({ cursor }) => {
        const query = { since: known?.study.revision, limit: TRIALS_AT_ONCE, cursor };
        return unwrap(api.GET(`${ONE}/trials`, { params: { path: { study: id }, query } }));
      });
      return { study, trials: withChanges(known?.trials ?? [], changed) };
    },
    refetchInterval: ({ state: { data, error } }) => {
      if (!data || (error instanceof ApiError && error.status === 404)) return false;
      return isBusy(data.study) ? 1000 + data.trials.length / 2 : IDLE_MS;
    },
  });
}

/** These three are read again whenever `version` changes. */
const following = { placeholderData: keepPreviousData, staleTime: Infinity, gcTime: 0 };

export function useCoordinates(study: number, version: number) {
  return useQuery({
    queryKey: ["study-charts", "coordinates", study, version],
    queryFn: () => unwrap(api.GET(`${ONE}/coordinates`, pathOf(study))),
    ...following,
  });
}

export function useImportance(study: number, version: number) {
  return useQuery({
    queryKey: ["study-charts", "importance", study, version],
    queryFn: () => unwrap(api.GET(`${ONE}/importance`, pathOf(study))),
    ...following,
    refetchInterval: IDLE_MS, // it is worked out after the trials that it rests on
  });
}

export function useCurves(study: number, version: number, query: { metric?: string; trial?: number[] }) {
  return useQuery({
    queryKey: ["study-charts", "curves", study, version, query],
    queryFn: () => unwrap(api.GET(`${ONE}/curves`, { params: { path: { study }, query } })),
    ...following,
  });
}

export function readTrialsCsv(study: number): Promise<Blob> {
  return unwrap(api.GET(`${ONE}/trials.csv`, { ...pathOf(study), parseAs: "blob" }));
}

function useChange<Input, Output>(change: (input: Input) => Promise<Output>) {
  const client = useQueryClient();
  return useMutation({ mutationFn: change, onSettled: () => client.invalidateQueries({ queryKey: ["studies"] }) });
}

export function useSteering(study: number) {
  return useChange((verb: "pause" | "resume" | "stop") => unwrap(api.POST(`${ONE}/${verb}`, pathOf(study))));
}

export function useExtend(study: number) {
  return useChange((body: Schemas["StudyExtension"]) => unwrap(api.POST(`${ONE}/extend`, { ...pathOf(study), body })));
}

export function useRerun(study: number) {
  return useMutation({
    mutationFn: (trial: number) =>
      unwrap(api.POST(`${ONE}/trials/{trial}/rerun`, { params: { path: { study, trial } } })),
  });
}

export function useDelete(study: number, runs: "keep" | "delete") {
  const client = useQueryClient();
  return useMutation({
    mutationFn: () => unwrap(api.DELETE(ONE, { params: { path: { study }, query: { runs } } })),
    onSuccess: () => client.invalidateQueries({ queryKey: ["studies", "list"] }),
  });
}

const bodyOf = (text: string) => ({ study: parseExact(text) as Study["spec"] });

/** These two take the document as JSON text. */
export function useCreate() {
  const path = { project: useProject().name };
  return useChange((study: string) => unwrap(api.POST(LIST, { params: { path }, body: bodyOf(study) })));
}

export function useCheck(study: string | undefined) {
  const path = { project: useProject().name };
  return useQuery({
    queryKey: ["study-check", path, study],
    queryFn: study ? () => unwrap(api.POST(`${LIST}/check`, { params: { path }, body: bodyOf(study) })) : skipToken,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}

export interface Imported {
  format: "study" | "katib" | "nni" | null;
  /** As JSON text, in which numbers keep their spelling. */
  document: string | undefined;
  problems: Problem[];
}

export function useImport(text: string) {
  const path = { project: useProject().name };
  async function read(): Promise<Imported> {
    const answer = await unwrap(api.POST(`${LIST}/import`, { params: { path }, body: { text }, parseAs: "text" }));
    const { document, ...rest } = parseExact(answer) as Omit<Imported, "document"> & { document: object | null };
    return { ...rest, document: document ? JSON.stringify(document) : undefined };
  }
  return useQuery({
    queryKey: ["study-import", path, text],
    queryFn: text.trim() ? read : skipToken,
    placeholderData: text.trim() ? keepPreviousData : undefined,
    gcTime: 0,
  });
}
