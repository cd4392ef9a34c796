import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { allPages, api, unwrap, type Schemas } from "@/api/client";

export type Secret = Schemas["SecretView"];
const ONE = "/api/v1/projects/{project}/secrets/{name}";

export function useSecrets(project: string) {
  const read = (query: { limit: number; cursor?: string }) =>
    unwrap(api.GET("/api/v1/projects/{project}/secrets", { params: { path: { project }, query } }));
  return useQuery({
    queryKey: ["secrets", project],
    queryFn: async () => (await allPages(read)).sort((a, b) => a.name.localeCompare(b.name)),
  });
}

export function useSetSecret(project: string) {
  const queries = useQueryClient();
  return useMutation({
    mutationFn: ({ name, value }: { name: string; value: string }) =>
      unwrap(api.PUT(ONE, { params: { path: { project, name } }, body: { value } })),
    onSuccess: () => queries.invalidateQueries({ queryKey: ["secrets", project] }),
    gcTime: 0, // or the value would stay in the cache after the dialog has closed
  });
}

export function useDeleteSecret(project: string) {
  const queries = useQueryClient();
  return useMutation({
    mutationFn: (name: string) => unwrap(api.DELETE(ONE, { params: { path: { project, name } } })),
    onSettled: () => queries.invalidateQueries({ queryKey: ["secrets", project] }),
  });
}
