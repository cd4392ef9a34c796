import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { allPages, api, unwrap, type Schemas } from "@/api/client";

export type Profile = Schemas["ProfileView"];
export type Token = Schemas["TokenView"];

export function useProfile() {
  return useQuery({ queryKey: ["profile"], queryFn: () => unwrap(api.GET("/api/v1/me/profile")) });
}

export function useUpdateProfile() {
  const queries = useQueryClient();
  return useMutation({
    mutationFn: (body: Schemas["ProfileInput"]) => unwrap(api.PUT("/api/v1/me/profile", { body })),
    onSuccess: (profile) => queries.setQueryData(["profile"], profile),
  });
}

export function useChangePassword() {
  return useMutation({
    mutationFn: (body: Schemas["PasswordInput"]) => unwrap(api.PUT("/api/v1/me/password", { body })),
    gcTime: 0,
  });
}

export function useTokens() {
  return useQuery({
    queryKey: ["tokens"],
    queryFn: () => allPages((query) => unwrap(api.GET("/api/v1/tokens", { params: { query } }))),
  });
}

export function useCreateToken() {
  const queries = useQueryClient();
  return useMutation({
    mutationFn: ({ name, days }: { name: string; days: number }) => {
      const expires_at = days ? new Date(Date.now() + days * 86_400_000).toISOString() : null;
      return unwrap(api.POST("/api/v1/tokens", { body: { name, expires_at } }));
    },
    onSuccess: () => queries.invalidateQueries({ queryKey: ["tokens"] }),
    gcTime: 0, // the token leaves memory with its dialog
  });
}

export function useRevokeToken() {
  const queries = useQueryClient();
  return useMutation({
    mutationFn: (token_id: number) =>
      unwrap(api.DELETE("/api/v1/tokens/{token_id}", { params: { path: { token_id } } })),
    onSuccess: () => queries.invalidateQueries({ queryKey: ["tokens"] }),
  });
}
