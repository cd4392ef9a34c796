import { useEffect } from "react";
import { Navigate, Outlet, useParams } from "react-router";
import { Failure, Loading } from "@/ui/states";
import { paths } from "./paths";
import { NotFound } from "./RouteFailure";
import { ProjectContext, useProjects, type Project } from "./session";
import { useText } from "./text";

const LAST_PROJECT = "cubeyard.project";

/** The project in the address, or outside one, the one last visited. */
export function useShownProject(): Project | undefined {
  const projects = useProjects().data ?? [];
  const name = useParams().project ?? localStorage.getItem(LAST_PROJECT);
  return projects.find((project) => project.name === name) ?? projects[0];
}

export function LastProject() {
  const projects = useProjects();
  const project = useShownProject();
  if (!projects.data) return projects.error ? <Failure error={projects.error} /> : <Loading />;
  return <Navigate replace to={project ? paths.home(project.name) : paths.projects()} />;
}

export function ProjectScope() {
  const t = useText();
  const name = useParams().project;
  const projects = useProjects();
  const project = projects.data?.find((each) => each.name === name);

  useEffect(() => {
    try {
      if (project) localStorage.setItem(LAST_PROJECT, project.name);
    } catch {
      // The browser's storage is full, and only a convenience is lost.
    }
  }, [project]);

  if (project) {
    return (
      <ProjectContext value={project} key={project.id}>
        <Outlet />
      </ProjectContext>
    );
  }
  if (projects.isFetching) return <Loading />;
  if (projects.error) return <Failure error={projects.error} onRetry={projects.refetch} />;
  return <NotFound title={t("noProject", { name })} />;
}
