import { useNavigate } from "react-router";
import { paths } from "@/app/paths";
import type { Workload } from "./queries";

/**
 * Opens a workload's program in a new tab, by way of its page while it is not ready. Where the browser blocks the tab,
 * since the click lies too far back, this tab goes there.
 */
export function useOpenProgram(): (workload: Workload) => void {
  const navigate = useNavigate();
  return ({ project, id, url }) => {
    const page = paths.workload(project, id, { open: 1 });
    const tab = window.open(url ?? page);
    if (tab) tab.opener = null;
    else void navigate(page);
  };
}
