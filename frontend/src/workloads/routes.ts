import type { Routes } from "@/app/routing";

export const routes: Routes = {
  inProject: [
    { path: "workloads/:workload", lazy: async () => ({ Component: (await import("./WorkloadPage")).WorkloadPage }) },
  ],
};
