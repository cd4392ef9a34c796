import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useEffectEvent } from "react";
import { api, ApiError, unwrap, type Schemas } from "@/api/client";
import { useReportError } from "@/ui/errors";

export type Operation = Schemas["OperationView"];
export type OperationSummary = Schemas["OperationSummary"];
export type OperationResult = NonNullable<Operation["result"]>;

const ALL = "/api/v1/projects/{project}/operations";
const ONE = `${ALL}/{operation}` as const;
const LONGEST_PAUSE_MS = 1000;

const isRefusal = (error: unknown) => error instanceof ApiError && error.status >= 400 && error.status < 500;

export interface Endings {
  onSucceeded?: (result: OperationResult, operation: Operation) => void;
  /** However it ended. */
  onEnded?: (operation: Operation) => void;
}

/** Follows an operation to its end: often at first, since most queries take a moment only. */
export function useOperation(project: string, id: string | undefined, { onSucceeded, onEnded }: Endings = {}) {
  const [client, report] = [useQueryClient(), useReportError()];
  const [queryKey, path] = [["operations", project, id], { project, operation: id ?? "" }];
  const { data: operation, error } = useQuery({
    queryKey,
    queryFn: () => unwrap(api.GET(ONE, { params: { path } })),
    enabled: (query) => Boolean(id) && !query.state.data?.finished_at,
    refetchInterval: ({ state }) =>
      !isRefusal(state.error) &&
      Math.min(60 * 1.3 ** (state.dataUpdateCount + state.errorUpdateCount), LONGEST_PAUSE_MS),
    refetchIntervalInBackground: true,
    gcTime: 0,
  });
  const { mutate } = useMutation({
    mutationFn: () => unwrap(api.POST(`${ONE}/cancel`, { params: { path } })),
    onSuccess: async (ended) => {
      const own = ["operations", project, ended.id];
      await client.cancelQueries({ queryKey: own }); // an older answer must not come after this one
      client.setQueryData(own, ended);
    },
    onError: report,
  });
  const tell = useEffectEvent(() => {
    if (operation?.result) onSucceeded?.(operation.result, operation);
    if (operation) onEnded?.(operation);
  });
  const ended = operation?.finished_at ? operation.id : undefined;
  useEffect(() => {
    if (ended) tell();
  }, [ended]);
  return { operation, error, busy: Boolean(id) && !ended && !isRefusal(error), cancel: () => mutate() };
}

export function useUnfinished(project: string, target: string) {
  return useQuery({
    queryKey: ["operations", project, "unfinished", target],
    queryFn: () => unwrap(api.GET(ALL, { params: { path: { project }, query: { target, unfinished: true } } })),
    refetchInterval: 5000,
    gcTime: 0,
  });
}
