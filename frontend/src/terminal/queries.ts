import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "react-router";
import { api, type Schemas, unwrap } from "@/api/client";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";

export type TerminalRequest = Schemas["TerminalInput"];

/** Starts a debug shell and goes to its page. */
export function useOpenShell() {
  const project = useProject().name;
  const navigate = useNavigate();
  return useMutation({
    mutationFn: (body: TerminalRequest) =>
      unwrap(api.POST("/api/v1/projects/{project}/terminals", { params: { path: { project } }, body })),
    onSuccess: ({ id }) => void navigate(paths.workload(project, id)),
  });
}
