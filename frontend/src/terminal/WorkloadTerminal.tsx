import { apiUrl } from "@/api/client";
import Terminal from "./Terminal";

/** The console of a running workload. It fills a flex column. Import it lazily: it brings xterm.js. */
export default function WorkloadTerminal({ id }: { id: string }) {
  return <Terminal key={id} lasting address={apiUrl("/api/v1/workloads/{workload}/terminal", { workload: id })} />;
}
