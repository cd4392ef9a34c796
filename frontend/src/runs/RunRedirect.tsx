import { Navigate, useLocation, useParams } from "react-router";
import { paths } from "@/app/paths";
import { Loaded } from "@/ui/states";
import { useRun } from "./queries";

/** From any way of naming a run to its lasting address. */
export function RunRedirect() {
  const { search } = useLocation();
  const query = useRun(useParams().run ?? "");
  return <Loaded query={query}>{(run) => <Navigate replace to={paths.run(run.project, run.id) + search} />}</Loaded>;
}
