import type { Routes } from "@/app/routing";

export const routes: Routes = {
  inProject: [
    { path: "runs", lazy: async () => ({ Component: (await import("./RunsPage")).RunsPage }) },
    { path: "experiments", lazy: async () => ({ Component: (await import("./ExperimentsPage")).ExperimentsPage }) },
  ],
};
