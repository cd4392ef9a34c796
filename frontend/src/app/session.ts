import { useQuery, useSuspenseQuery } from "@tanstack/react-query";
import { createContext, useContext } from "react";
import { allPages, api, unwrap, type Schemas } from "@/api/client";

export type Project = Schemas["ProjectView"];
const RANKS = ["viewer", "developer", "owner"] as const;

export const meQuery = { queryKey: ["me"], queryFn: () => unwrap(api.GET("/api/v1/me")), staleTime: 60_000 };
export const projectsQuery = {
  queryKey: ["projects"],
  queryFn: () => allPages((query) => unwrap(api.GET("/api/v1/projects", { params: { query } }))),
  staleTime: 30_000,
};

export function useMe() {
  return useSuspenseQuery(meQuery).data;
}

export function useProjects() {
  return useQuery(projectsQuery);
}

export const ProjectContext = createContext<Project | null>(null);

/** The project in the address. */
export function useProject(): Project {
  const project = useContext(ProjectContext);
  if (!project) throw new Error("useProject is for pages inside a project.");
  return project;
}

/** Whether the user has at least this role in the project in the address. */
export function useCan(role: Project["role"]): boolean {
  return RANKS.indexOf(useProject().role) >= RANKS.indexOf(role);
}
